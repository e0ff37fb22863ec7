//! What a case needs when the hardware has caches and SDRAM, and the model has neither.

use anyhow::{Result, ensure};
use rand::Rng;
use troop_bus::Bus;
use troop_spec::{
    ApeConfig, Caches, Mesh, SdramConfig, StationConfig, cache::Layout, ecc::CHECK_BITS,
    isa::timing::FAULT_DELAY, map::ape::*, sdram::Chip,
};

use super::{
    Coverage,
    lockstep::{Lockstep, await_halt},
};
use crate::{SeededRng, pick};

const TINY: Caches = Caches {
    ways: 3,
    sets: 2,
    line_rows: 4,
    read_ahead: false,
    queue: 64,
    program_words: 128,
    program_line: 16,
    data_words: 16,
    data_line: 8,
};

/// One of three stations, whose nodes have four data pins each, two and one.
pub fn station(seed: u64, program_words: u32) -> Result<StationConfig> {
    let long_lines = Caches { ways: 1, line_rows: 16, program_line: 1, queue: 32, ..TINY };
    let short_lines = Caches { ways: 2, sets: 4, line_rows: 2, program_line: 4, queue: 16, ..TINY };
    let (mesh, node_words, chip, caches) = [
        ([2, 1, 1], 200, Chip::M12L64322, TINY),
        ([3, 2, 1], 100, Chip::IS42S16160, Caches { read_ahead: true, ..long_lines }),
        ([1, 3, 3], 50, Chip::IS42S16160, Caches { data_words: 32, data_line: 16, ..short_lines }),
    ][(seed % 3) as usize];
    let ape = ApeConfig { mesh: Mesh::new(mesh)?, node_words, program_words, data_words: 128 };
    let sdram = Some(SdramConfig { chip, caches });
    Ok(StationConfig { ape: Some(ape), sdram, memory_words: 24, ..StationConfig::EMPTY })
}

/// Whether the fault that stands is a lost word.
pub fn has_lost_word(bus: &mut impl Bus) -> Result<bool> {
    Ok(Fault::from_code(status::FAULT.get(bus.get(STATUS)?)) == Some(Fault::Memory))
}

/// Has the model run the `words` of its `budget` that the halted hardware has run.
///
/// With caches, the hardware may have run further past a lost word than the model does. The two
/// accounts of that fault are then compared here and cleared, and the answer is true.
pub fn follow(
    lockstep: &mut Lockstep,
    start: u32,
    words: u32,
    budget: u32,
    coverage: &mut Coverage,
) -> Result<bool> {
    let Lockstep { hardware, model, sdram, .. } = lockstep;
    model.set(BUDGET, words)?;
    model.set(CONTROL, start)?;
    await_halt(model)?;
    let (Some(sdram), true) = (*sdram, has_lost_word(model)?) else {
        model.set(BUDGET, budget - words)?;
        return Ok(false);
    };

    coverage.insert(Fault::Memory.name());
    ensure!(has_lost_word(hardware)?, "only the model has lost a word");
    for register in [FAULT_PC, FAULT_VALUE, FAULT_NODE] {
        let [found, expected] = [hardware.get(register)?, model.get(register)?];
        ensure!(found == expected, "{} is {found:#x}, not {expected:#x}", register.name);
    }
    let further = model.get(BUDGET)?;
    ensure!(
        FAULT_DELAY + further <= sdram.caches.fault_delay(),
        "the hardware runs {further} words further past a fault than the model"
    );
    while model.get(BUDGET)? > 0 {
        ensure!(!status::TRAPPED.is_set(model.get(STATUS)?), "the hardware runs past a trap");
        model.set(CONTROL, control::START.mask())?;
        await_halt(model)?;
    }
    let trapped = [hardware.get(STATUS)?, model.get(STATUS)?].map(|it| status::TRAPPED.is_set(it));
    ensure!(trapped[0] == trapped[1], "only one has trapped after a fault");
    model.set(BUDGET, budget - words)?;
    lockstep.set(CONTROL, control::ACKNOWLEDGE.mask())?;
    Ok(true)
}

/// Flips one or two bits of a word while it lies in SDRAM. The model is given the word with the same
/// flips. No flips may be set.
pub fn damage_sdram(lockstep: &mut Lockstep, rng: &mut SeededRng) -> Result<()> {
    let Some(sdram) = lockstep.sdram.filter(|_| !lockstep.has_failed) else { return Ok(()) };
    let core = lockstep.core;
    let Layout { wires, row_beats, .. } = Layout::new(&core, sdram.chip)?;
    let (node, row) = (rng.random_range(0..core.mesh.nodes()), rng.random_range(0..16));
    let value = rng.random_range(1.0..2.0_f32).to_bits();
    lockstep.set(NODE, node)?;
    lockstep.write(NODE_MEMORY.at(row), value)?;
    for other in 16..core.node_words {
        lockstep.read(NODE_MEMORY.at(other))?;
    }
    lockstep.hardware.simulator().tick(2000);

    let mut flips = 0_u64;
    for _ in 0..pick(rng, &[1, 1, 2]) {
        let bit = rng.random_range(0..32 + CHECK_BITS as u32);
        flips ^= 1 << bit;
        let beat = lockstep.hardware.simulator().sdrams()[0].beat(row * row_beats + bit / wires);
        *beat ^= 1 << (node * wires + bit % wires);
    }
    lockstep.model.set(FLIP_DATA, flips as u32)?;
    lockstep.model.set(FLIP_CHECK, (flips >> 32) as u32)?;
    lockstep.model.write(NODE_MEMORY.at(row), &[value])?;
    lockstep.model.set(FLIP_DATA, 0)?;
    Ok(lockstep.model.set(FLIP_CHECK, 0)?)
}
