//! One kernel with its data, on the model and in C.

use std::{ffi::OsString, fs, num::NonZero, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use troop_fields::Array;
use troop_job::{Backend, Job, Request, Source};
use troop_runtime::Variable;

use crate::tao::{HOPPING, Kernel, PRODUCTS};

/// Those of one node.
pub const SITES: u32 = 16;

#[derive(Clone, Copy)]
pub struct Case {
    pub kernel: &'static Kernel,
    /// Its name in C, its two inputs and its output.
    names: [&'static str; 4],
    sizes: &'static [(&'static str, u32)],
    pub mesh: [u32; 3],
    repeats: u32,
}

/// How long a run took, and its inputs and output.
pub struct Timed {
    pub seconds: f64,
    arrays: Vec<Array>,
}

const APE100: [u32; 3] = [8, 8, 32];
pub const CASES: [Case; 2] = [
    Case {
        kernel: &PRODUCTS,
        names: ["products", "a", "b", "c"],
        sizes: &[("sites", SITES)],
        mesh: APE100,
        repeats: 400,
    },
    Case {
        kernel: &HOPPING,
        names: ["hopping", "u", "psi", "result"],
        sizes: &[("lx", 2), ("ly", 2), ("lz", 2), ("lt", 2)],
        mesh: APE100,
        repeats: 50,
    },
];

impl Case {
    pub fn gigaflops(self, seconds: f64) -> f64 {
        let sites = self.mesh.iter().product::<u32>() * SITES;
        1e-9 * f64::from(self.kernel.flops) * f64::from(sites) * f64::from(self.repeats) / seconds
    }

    pub fn on_model(self, threads: usize) -> Result<Timed> {
        let mut source = Source::new(self.kernel.name);
        (source.text, source.mesh) =
            (Some(self.kernel.source.into()), Some(troop_spec::Mesh::new(self.mesh)?));
        let constants = self.sizes.iter().copied().chain([("repeats", self.repeats)]);
        source.constants =
            constants.map(|(name, value)| (name.into(), value.to_string())).collect();
        let mut request = Request::default();
        request.model.insert(troop_backend::Settings::from_env()?).threads = NonZero::new(threads);

        let mut run = Job::new(&source, &Backend::Model, request)?.load(0)?;
        let (mut random, mut arrays) = (ChaCha8Rng::seed_from_u64(1), Vec::new());
        for name in &self.names[1..3] {
            let variable = Variable::find(run.machine.program(), name)?;
            let words = (0..2 * variable.shape().iter().product::<usize>())
                .map(|_| random.random_range(-1.0..1_f32).to_bits());
            let array = Array::new(variable.kind(), variable.shape(), words.collect());
            run.machine.write(name, &array)?;
            arrays.push(array);
        }
        run.finish(&mut Vec::new())?;
        arrays.push(run.machine.read(self.names[3])?);
        Ok(Timed { seconds: run.stats().run_seconds, arrays })
    }

    /// The seconds that `peer` takes for the same job, once its result is seen to be the model's.
    pub fn in_c(self, peer: &Path, threads: usize, model: &Timed) -> Result<f64> {
        let files = ["in1", "in2", "out"].map(|name| peer.with_file_name(name));
        for (file, array) in files.iter().zip(&model.arrays[..2]) {
            fs::write(
                file,
                Vec::from_iter(array.words().iter().flat_map(|word| word.to_ne_bytes())),
            )?;
        }
        let [x, y, z] = self.mesh.map(|nodes| 2 * nodes);
        let numbers = [x, y, z, 2, self.repeats].map(|number| OsString::from(number.to_string()));
        let seconds =
            number(Command::new(peer).arg(self.names[0]).args(numbers).args(&files), threads)?;
        let theirs = fs::read(&files[2])?;
        let mut pairs = theirs.as_chunks().0.iter().zip(model.arrays[2].words());
        let agree = pairs.all(|(&theirs, &ours)| {
            (f32::from_ne_bytes(theirs) - f32::from_bits(ours)).abs() < 1e-4
        });
        ensure!(
            agree && theirs.len() == 4 * model.arrays[2].words().len(),
            "C and the model differ in {}",
            self.kernel.name
        );
        Ok(seconds)
    }
}

/// What the peer prints.
pub fn number(peer: &mut Command, threads: usize) -> Result<f64> {
    let output = peer.env("OMP_NUM_THREADS", threads.to_string()).output()?;
    ensure!(output.status.success(), "the program in C has failed");
    String::from_utf8(output.stdout)?
        .trim()
        .parse()
        .context("the program in C has printed no number")
}
