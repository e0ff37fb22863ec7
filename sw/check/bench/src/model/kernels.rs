//! The kernels, their data, and the check that the model and a peer compute the same.

use std::{fs, path::Path};

use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_fields::Array;
use troop_job::Source;
use troop_runtime::Variable;
use troop_spec::Mesh;

use super::players::Player;

pub struct Kernel {
    pub name: &'static str,
    /// That of its source, and what its peer calls it.
    pub key: &'static str,
    text: &'static str,
    pub meshes: [[u32; 3]; 4],
    inputs: &'static [&'static str],
    /// A stencil's peer is Devito, which has other edges. This is their reach in one turn.
    pub edge: usize,
    /// The sites that a turn updates; and for each the customary flops, and the bytes that must move.
    pub sites: u32,
    pub flops: u32,
    pub bytes: u32,
    /// Those of all its fields.
    pub footprint: u32,
    /// A round takes some hundredths of a second.
    pub turns: u32,
}

const SOLID: [[u32; 3]; 4] = [[2, 2, 2], [4, 4, 4], [8, 8, 8], [8, 16, 16]];

pub const KERNELS: [Kernel; 4] = [
    Kernel {
        name: "SU(3) products",
        key: "products",
        text: include_str!("products.tao"),
        meshes: SOLID,
        inputs: &["u", "v", "w"],
        edge: 0,
        sites: 1 << 15,
        flops: 198,
        bytes: 3 * 72,
        footprint: (3 * 72) << 15,
        turns: 60,
    },
    Kernel {
        name: "Wilson-Dirac",
        key: "wilson",
        text: include_str!("wilson.tao"),
        meshes: SOLID,
        inputs: &["u", "v", "w"],
        edge: 0,
        sites: 2 << 15,
        flops: 1320,
        bytes: 4 * 72 + 2 * 96,
        footprint: (4 * 72 + 2 * 96) << 15,
        turns: 8,
    },
    Kernel {
        name: "3-D heat",
        key: "heat",
        text: include_str!("heat.tao"),
        meshes: SOLID,
        inputs: &["v", "w"],
        edge: 2,
        sites: 2 << 21,
        flops: 8,
        bytes: 8,
        footprint: 8 << 21,
        turns: 10,
    },
    Kernel {
        name: "2-D wave",
        key: "wave",
        text: include_str!("wave.tao"),
        meshes: [[4, 2, 1], [8, 8, 1], [32, 16, 1], [64, 32, 1]],
        inputs: &["v", "w"],
        edge: 4,
        sites: 2 << 21,
        flops: 12,
        bytes: 12,
        footprint: 8 << 21,
        turns: 10,
    },
];

impl Kernel {
    pub fn source(&self, mesh: [u32; 3]) -> Result<Source> {
        let mut source = Source::new(self.key);
        (source.text, source.mesh) = (Some(self.text.into()), Some(Mesh::new(mesh)?));
        Ok(source)
    }

    /// Gives it random inputs, which are the same on every mesh.
    pub fn fill(&self, player: &mut Player) -> Result<Vec<(&'static str, Array)>> {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let fill = |&name: &&'static str| {
            let variable = Variable::find(player.0.machine.program(), name)?;
            let words = variable.kind().words() * variable.shape().iter().product::<usize>();
            let words = (0..words).map(|_| random.random_range(-1.0..1_f32).to_bits());
            let array = Array::new(variable.kind(), variable.shape(), words.collect());
            player.0.machine.write(name, &array)?;
            Ok((name, array))
        };
        self.inputs.iter().map(fill).collect()
    }

    /// Takes a first turn, after which the model must have the result that the peer has left in `folder`.
    pub fn check(&self, player: &mut Player, folder: &Path) -> Result<()> {
        player.seconds(1)?;
        let (ours, theirs) = (player.0.machine.read("w")?, fs::read(folder.join("result"))?);
        let is_inside = |mut at: usize| {
            ours.shape().iter().rev().all(|&extent| {
                let place = at % extent;
                at /= extent;
                extent == 1 || (self.edge..extent - self.edge).contains(&place)
            })
        };
        let mut pairs = theirs.as_chunks().0.iter().zip(ours.words()).enumerate();
        let agree = pairs.all(|(at, (&theirs, &ours))| {
            (f32::from_ne_bytes(theirs) - f32::from_bits(ours)).abs() < 1e-4 || !is_inside(at)
        });
        ensure!(
            agree && theirs.len() == 4 * ours.words().len(),
            "the model and its peer differ in {}",
            self.name
        );
        Ok(())
    }
}
