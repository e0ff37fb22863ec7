//! Lays a path: words that each run once, in an order that jumps about program memory.
//!
//! Each word is run on a copy of the model as soon as it is chosen, so the next is chosen knowing
//! the Z-CPU's registers and where a branch has led. Off the path lie the words of older ones, which
//! do harm if they run.

use anyhow::{Context, Result};
use troop_bus::Bus;
use troop_spec::{
    ApeConfig,
    isa::{LANES, Word, ZOp, ZReg, timing::*},
    map::ape::*,
};

use super::{
    Coverage,
    lockstep::{Lockstep, await_halt},
    readiness::Readiness,
};
use crate::{SeededRng, pick};

const WORDS: usize = 300;
/// The free words that a path needs ahead of it to be sure of jumping out.
pub const ROOM: u32 = 2 + DELAY_SLOTS;

/// What one path leaves to the next.
#[derive(Default)]
pub struct Carried {
    /// How deep `where` is nested.
    pub depth: u32,
}

/// What sets one path apart from another.
pub struct Bias {
    /// How likely a word is to hold a trap or a fault, where it could.
    pub trouble: f64,
    /// How likely a unit is to do nothing.
    pub idleness: f64,
    /// The depth of `where` to stay near.
    pub depth: u32,
    /// How many MAD registers take results: few make writes overtake each other.
    pub registers: u8,
}

pub struct Path<'a> {
    pub core: ApeConfig,
    pub rng: SeededRng,
    pub bias: Bias,
    pub ready: Readiness,
    pub carried: &'a mut Carried,
    pub coverage: &'a mut Coverage,
    pub z: [u32; ZReg::COUNT],
    pub pc: u32,
    /// The delay slots still to come, the word in hand included.
    pub delay_slots: u32,
    taken: Vec<bool>,
}

impl<'a> Path<'a> {
    /// The words of a path from where both machines stand, in the order that they run.
    pub fn lay(
        lockstep: &mut Lockstep,
        mut rng: SeededRng,
        carried: &'a mut Carried,
        coverage: &'a mut Coverage,
    ) -> Result<Vec<(u32, Word)>> {
        let bias = Bias {
            trouble: pick(&mut rng, &[0.0, 0.01, 0.05, 0.2]),
            idleness: pick(&mut rng, &[0.0, 0.05, 0.3]),
            depth: pick(&mut rng, &[0, 1, 1, 2, 2, 3, 4, troop_spec::isa::MadOp::MAX_WHERE_DEPTH]),
            registers: pick(&mut rng, &[6, 24, u8::MAX, u8::MAX]),
        };
        let (core, mut lookahead) = (lockstep.core, lockstep.lookahead()?);
        let (ready, taken) =
            (Readiness::new(core.node_words), vec![false; core.program_words as usize]);
        let (z, pc, delay_slots) = Default::default();
        let mut path =
            Self { core, rng, bias, ready, carried, coverage, z, pc, delay_slots, taken };

        let mut words = Vec::new();
        while words.len() < WORDS {
            path.pc = lookahead.get(PC)?;
            lookahead.read(Z_REGISTERS.base, &mut path.z)?;
            let Some(word) = path.word() else { break };
            lookahead.write(PROGRAM.at(path.pc * LANES as u32), &word.encode()?)?;
            lookahead.set(BUDGET, 1)?;
            lookahead.set(CONTROL, control::START.mask())?;
            await_halt(&mut lookahead).with_context(|| format!("the model refuses `{word}`"))?;
            words.push((path.pc, word));
        }
        Ok(words)
    }

    /// Whether `words` words from `start` on are free.
    pub fn is_free(&self, start: u32, words: u32) -> bool {
        let run = self.taken.get(start as usize..start as usize + words as usize);
        run.is_some_and(|run| !run.contains(&true))
    }

    /// `None` if the path has run into itself.
    fn word(&mut self) -> Option<Word> {
        let cornered = !self.is_free(self.pc, ROOM);
        if std::mem::replace(self.taken.get_mut(self.pc as usize)?, true) {
            return None;
        }
        let z = self.instruction(cornered)?;
        let (address, mad) = self.mad_words(!z.op.is_branch() && z.x.is_short());
        self.begin(&z);

        let branches = z.op.is_branch() || z.op == ZOp::Jump;
        self.delay_slots = if branches { DELAY_SLOTS } else { self.delay_slots.saturating_sub(1) };
        self.ready.now += CLOCKS_PER_WORD;
        if z.op == ZOp::Trap {
            self.ready.settle();
        }
        Some(Word { z, address, mad })
    }
}
