//! Puts a program on a station, whatever the station was doing before.

use troop_bus::{Batch, Bus, identify};
use troop_object::{Preset, Program};
use troop_spec::{ApeConfig, StationConfig, map::ape::*};

use crate::{Error, Result, machine::await_halt};

/// Whether the seed makes any difference to `program`.
pub fn draws_random(program: &Program) -> bool {
    program.presets.iter().any(|(_, preset)| preset.is_seeded())
}

/// Checks that `program` can run on a core of these sizes.
fn check_fit(program: &Program, core: &ApeConfig) -> Result<()> {
    if program.mesh != core.mesh {
        return Err(Error::Mesh { program: program.mesh, station: core.mesh });
    }
    let check = |memory, needed, present, hint| {
        if needed > present { Err(Error::TooBig { memory, needed, present, hint }) } else { Ok(()) }
    };
    let (words, sizes) = (program.words.len() as u32, program.sizes);
    check("program memory", words, core.program_words, "use loops, or a station with more")?;
    let hint = "use smaller arrays, or a station with more";
    check("memory on each node", sizes.node_words, core.node_words, hint)?;
    check("data memory", sizes.data_words, core.data_words, hint)
}

/// Gives what the station is.
pub(crate) fn load(bus: &mut impl Bus, program: &Program, seed: u64) -> Result<StationConfig> {
    let station = identify(bus)?;
    check_fit(program, &station.ape.ok_or(Error::NoMesh)?)?;
    let encoded = program.words.iter().enumerate();
    let lanes: Vec<_> = encoded
        .map(|(word, it)| it.encode().map_err(|cause| Error::Encoding { word, cause }))
        .collect::<Result<_>>()?;
    let mut image = vec![0; program.sizes.node_words as usize];
    for segment in &program.node_data {
        image[segment.address as usize..][..segment.words.len()].copy_from_slice(&segment.words);
    }

    bus.set(CONTROL, control::HALT.mask())?;
    await_halt(bus, 0)?;

    let mut batch = Batch::default();
    batch.set(CONTROL, control::RESET.mask());
    for register in [TRAP_FLAGS, FLIP_DATA, FLIP_CHECK] {
        batch.set(register, 0);
    }
    batch.write(PROGRAM.base, lanes.as_flattened());
    batch.write(DATA.base, vec![0; program.sizes.data_words as usize]);
    batch.write(BROADCAST.base, image);
    add_presets(&mut batch, program, seed, |_| true);
    batch.run(bus)?;
    Ok(station)
}

/// Adds the writes of the presets that are `wanted`.
pub(crate) fn add_presets(
    batch: &mut Batch,
    program: &Program,
    seed: u64,
    wanted: fn(Preset) -> bool,
) {
    for node in (0..program.mesh.nodes()).filter(|_| !program.presets.is_empty()) {
        batch.set(NODE, node);
        for &(address, preset) in program.presets.iter().filter(|it| wanted(it.1)) {
            batch.write(NODE_MEMORY.at(address), vec![preset.bits(program.mesh, node, seed)]);
        }
    }
}
