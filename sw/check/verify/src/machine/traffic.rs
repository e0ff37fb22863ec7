//! What a host might do, wisely or not.

use anyhow::Result;
use rand::Rng;
use troop_spec::{
    ecc::CHECK_BITS,
    isa::LANES,
    map::{self, ape::*, identity, station},
};

use super::lockstep::Lockstep;
use crate::{SeededRng, pick};

/// What the core is doing, which bounds what may be done to it without leaving its path.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    /// No path is laid yet.
    Idle,
    /// It has halted on its path.
    Halted,
    /// It runs, and will for a while.
    Running,
}

/// One read or write, most often of a register or near the end of a memory.
pub fn access(lockstep: &mut Lockstep, rng: &mut SeededRng, moment: Moment) -> Result<()> {
    let address = address(lockstep, rng);
    let is = |registers: &[map::Register]| registers.iter().any(|it| it.address == address);
    let changing = [BUDGET, PC, NEXT_PC, CYCLES_LOW, FLOPS_LOW, STATUS, TRAP_CODE];
    let defined =
        !(is(&[FAULT_PC, FAULT_VALUE, FAULT_NODE]) || moment == Moment::Running && is(&changing));
    let leaves_path = address == PC.address || address >= Z_REGISTERS.base;
    let writable = match moment {
        Moment::Running => true,
        _ if address == FILL_COUNT.address => false,
        _ => moment == Moment::Idle || !leaves_path,
    };

    if writable && rng.random() {
        let forbidden = match moment {
            _ if address != CONTROL.address => 0,
            Moment::Running => control::HALT.mask(),
            _ => control::START.mask() | control::RESET.mask(),
        };
        let value = rng.random::<u32>() >> pick(rng, &[0, 0, 0, 16, 29, 31]);
        lockstep.write(address, value & !forbidden)?;
    }
    if defined && rng.random_bool(0.8) {
        lockstep.read(address)?;
    }
    Ok(())
}

fn address(lockstep: &Lockstep, rng: &mut SeededRng) -> u32 {
    let core = lockstep.core;
    let memories = [
        (identity::IDENTIFIER, identity::IDENTIFIER.words),
        (station::MEMORY, 24),
        (Z_REGISTERS, Z_REGISTERS.words),
        (MAD_REGISTERS, MAD_REGISTERS.words),
        (DATA, core.data_words),
        (PROGRAM, core.program_words * LANES as u32),
        (NODE_MEMORY, core.node_words),
        (BROADCAST, core.node_words),
    ];
    let (window, words) = pick(rng, &memories);
    let block = pick(rng, &[identity::BLOCK, BLOCK, BLOCK, BLOCK]);
    let register = block.base + 4 * rng.random_range(0..=block.registers.len() as u32);
    let inside = window.at(rng.random_range(0..words));
    // A wrong bit makes an address that a lazy decoder would take for the right one.
    let slip = 1 << rng.random_range(2..32);
    match rng.random_range(0..10) {
        0..3 => register,
        3..6 => inside,
        6 => window.at(pick(rng, &[0, words - 1, words, words.next_power_of_two()])),
        7 => register ^ slip,
        8 => inside ^ slip,
        _ => CONTROL.address,
    }
}

/// Gives the nodes fresh numbers: some words the same on all, and the rest their own.
pub fn fill(lockstep: &mut Lockstep, rng: &mut SeededRng) -> Result<()> {
    flip(lockstep, 0)?;
    let words = 0..lockstep.core.node_words;
    words.clone().try_for_each(|word| lockstep.write(BROADCAST.at(word), real(rng)))?;
    for node in 0..lockstep.core.mesh.nodes() {
        lockstep.set(NODE, node)?;
        for word in words.clone().filter(|word| word % 4 != 0) {
            lockstep.write(NODE_MEMORY.at(word), real(rng))?;
        }
    }
    Ok(())
}

/// Has the core fill a run of words, which may pass the end of its memory or begin among the registers.
pub fn fill_run(lockstep: &mut Lockstep, rng: &mut SeededRng) -> Result<()> {
    let (first, value) = (address(lockstep, rng), real(rng));
    let most = pick(rng, &[3, 100]);
    let count = rng.random_range(0..most);
    lockstep.set(FILL_ADDRESS, first)?;
    lockstep.set(FILL_VALUE, value)?;
    lockstep.set(FILL_COUNT, count)?;
    lockstep.await_halt()?;
    lockstep.compare_core()?;
    let mut around = (0..count + 2).map(|word| (first & !3).wrapping_add(4 * word).wrapping_sub(4));
    around
        .try_for_each(|at| if at < Z_REGISTERS.base { Ok(()) } else { lockstep.read(at).map(drop) })
}

/// Writes a word with up to `bits` wrong bits, to one node or to all.
pub fn damage(lockstep: &mut Lockstep, rng: &mut SeededRng, bits: u32) -> Result<()> {
    let stored = 0..32 + CHECK_BITS;
    flip(lockstep, (0..bits).fold(0, |flips, _| flips | 1 << rng.random_range(stored.clone())))?;
    lockstep.set(NODE, rng.random_range(0..lockstep.core.mesh.nodes()))?;
    let window = pick(rng, &[NODE_MEMORY, NODE_MEMORY, BROADCAST]);
    lockstep.write(window.at(rng.random_range(0..lockstep.core.node_words)), real(rng))
}

fn flip(lockstep: &mut Lockstep, bits: u64) -> Result<()> {
    lockstep.set(FLIP_DATA, bits as u32)?;
    lockstep.set(FLIP_CHECK, (bits >> 32) as u32)
}

/// Small whole numbers make comparisons equal, and the corners raise the flags.
fn real(rng: &mut SeededRng) -> u32 {
    let corners = [0.0, f32::INFINITY, f32::NAN, f32::MAX, f32::MIN_POSITIVE, f32::from_bits(1)];
    let magnitude = match rng.random_range(0..10) {
        0 => pick(rng, &corners),
        1 => f32::from_bits(rng.random()),
        2..5 => rng.random_range(0..4u8).into(),
        _ => rng.random_range(0.0..4.0),
    };
    magnitude.to_bits() ^ u32::from(rng.random::<bool>()) << 31
}
