//! A station's self-test. It stops any program, and overwrites the memories.

mod boards;
mod cable;
mod memory;
mod program;
pub mod sdram;

use anyhow::{Context, Result};
use troop_bus::{Bus, identify};
use troop_spec::{
    isa::{LANE_BITS, LANES},
    map::{ape::*, identity::SCRATCH, station::MEMORY},
};

pub use self::boards::test_boards;
use self::memory::Memory;

/// Far more clocks than a core takes to halt, or to run the test's program.
const TIMEOUT_CLOCKS: u64 = 1 << 20;
/// Starts the error of a station that answers, but works wrongly.
const FAILED: &str = "the self-test failed";

/// How much of each memory to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Enough words to try every address bit and every data bit.
    Sample,
    /// Every bit of every word on the FPGA, both ways. The SDRAM has tested its own at start-up.
    Whole,
}

/// Tests all that the station has, and tells `passed` of each part that passes.
pub fn self_test(bus: &mut impl Bus, depth: Depth, passed: &mut dyn FnMut(&str)) -> Result<()> {
    let config = identify(bus)?;
    let memory =
        |name, base, words| Memory { name, base, words, near: words, bits: 32, nodes: None };
    let scratch = bus.get(SCRATCH)?;
    memory("scratch register", SCRATCH.address, 1).test(bus, depth, passed)?;
    bus.set(SCRATCH, scratch)?;
    if config.memory_words > 0 {
        memory("station memory", MEMORY.base, config.memory_words).test(bus, depth, passed)?;
    }
    let Some(ape) = config.ape else { return Ok(()) };

    bus.set(CONTROL, control::HALT.mask())?;
    await_halt(bus)?;
    for register in [TRAP_FLAGS, FLIP_DATA, FLIP_CHECK] {
        bus.set(register, 0)?;
    }
    let lanes = memory("program memory", PROGRAM.base, ape.program_words * LANES as u32);
    let nodes = memory("node memory", NODE_MEMORY.base, ape.node_words);
    // Twice a cache's size fills all of it, and sends all of it to SDRAM and back.
    let near = config.sdram.map_or(ape, |sdram| sdram.caches.on_chip(&ape));
    for memory in [
        Memory { bits: LANE_BITS as u32, near: 2 * near.program_words * LANES as u32, ..lanes },
        Memory { near: 2 * near.data_words, ..memory("data memory", DATA.base, ape.data_words) },
        Memory { nodes: Some(ape.mesh.nodes()), near: 2 * near.node_words, ..nodes },
    ] {
        memory.test(bus, depth, passed)?;
    }
    program::test(bus, &ape, passed)
}

/// Gives the status. A served board has fewer clocks a second than it claims, hence the retries.
fn await_halt(bus: &mut impl Bus) -> Result<u32> {
    let halted = status::HALTED.mask();
    let mut waits = (0..8).map(|_| bus.wait(STATUS.address, halted, halted, TIMEOUT_CLOCKS));
    let status = waits.find_map(Result::transpose).transpose()?;
    status.with_context(|| format!("{FAILED}: the APE core does not halt"))
}

/// A word that looks random, and differs for each `seed`.
fn scramble(seed: u32) -> u32 {
    let word = seed.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    word ^ word >> 15
}
