//! Puts a program on a station, whatever the station was doing before.

use std::ops::Range;

use troop_bus::{Batch, Bus, identify};
use troop_object::{Preset, Program};
use troop_spec::{
    ApeConfig, StationConfig,
    isa::{LANES, Word},
    map::{
        Window,
        ape::*,
        sdram::{Outcome, STATE, state},
    },
};

use crate::{Error, Result, halt::await_halt};

/// Whether the seed makes any difference to `program`.
pub fn draws_random(program: &Program) -> bool {
    program.presets.iter().any(|(_, preset)| preset.is_seeded())
}

/// Checks that `program` can run on a core of these sizes.
pub(crate) fn check_fit(program: &Program, core: &ApeConfig, sdram_failed: bool) -> Result<()> {
    if program.mesh != core.mesh {
        return Err(Error::Mesh { program: program.mesh, station: core.mesh });
    }
    let check = |memory, needed, present, hint| {
        let hint =
            if sdram_failed { "its SDRAM has failed, and `troop probe` says how" } else { hint };
        if needed > present { Err(Error::TooBig { memory, needed, present, hint }) } else { Ok(()) }
    };
    let (words, sizes) = (program.words.len() as u32, program.sizes);
    check("program memory", words, core.program_words, "use loops, -O1, or a station with more")?;
    let hint = "use smaller arrays, or a station with more";
    check("memory on each node", sizes.node_words, core.node_words, hint)?;
    check("data memory", sizes.data_words, core.data_words, hint)
}

/// Gives what the station is, and whether it has SDRAM that has failed.
pub(crate) fn load(
    bus: &mut impl Bus,
    program: &Program,
    seed: u64,
) -> Result<(StationConfig, bool)> {
    let station = identify(bus)?;
    let sdram_failed =
        station.sdram.is_some() && state::OUTCOME.get(bus.get(STATE)?) != Outcome::Passed.code();
    check_fit(program, &station.ape.ok_or(Error::NoMesh)?, sdram_failed)?;
    let lanes = encode(&program.words)?;

    bus.set(CONTROL, control::HALT.mask())?;
    await_halt(bus, 0)?;

    let mut batch = Batch::default();
    batch.set(CONTROL, control::RESET.mask());
    for register in [TRAP_FLAGS, FLIP_DATA, FLIP_CHECK] {
        batch.set(register, 0);
    }
    batch.run(bus)?;
    clear(bus, DATA, 0..program.sizes.data_words)?;
    clear(bus, BROADCAST, 0..program.sizes.node_words)?;

    let mut batch = Batch::default();
    batch.write(PROGRAM.base, lanes.as_flattened());
    for segment in &program.node_data {
        batch.write(BROADCAST.at(segment.address), &segment.words[..]);
    }
    add_presets(&mut batch, program, seed, |_| true);
    batch.run(bus)?;
    Ok((station, sdram_failed))
}

pub(crate) fn encode(words: &[Word]) -> Result<Vec<[u32; LANES]>> {
    let encoded = words.iter().enumerate();
    encoded.map(|(word, it)| it.encode().map_err(|cause| Error::Encoding { word, cause })).collect()
}

/// Has the station zero some words of a memory by itself.
pub(crate) fn clear(bus: &mut impl Bus, memory: Window, words: Range<u32>) -> Result<()> {
    let (mut fill, count) = (Batch::default(), words.len() as u32);
    fill.set(FILL_ADDRESS, memory.at(words.start))
        .set(FILL_VALUE, 0)
        .set(FILL_COUNT, count)
        .run(bus)?;
    await_halt(bus, count.into())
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
