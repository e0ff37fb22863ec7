//! Holds a program to the rules that the hardware leaves to the compiler.
//!
//! Time here counts only the words that have run. A halt therefore excuses nothing, and a program
//! is checked the same wherever the host stops it.

use std::fmt;

use troop_spec::isa::{
    MadOp, MadReg, MadWord, Transfer, ZInstruction, ZOp, ZReg, address, timing::*,
};

use super::program::Decoded;

/// Something that takes time to appear.
#[derive(Clone, Copy, Debug)]
pub enum Pending {
    Z(ZReg),
    Mad(MadReg),
    Memory(u32),
    Division,
    Votes,
}

impl fmt::Display for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Z(register) => register.fmt(f),
            Self::Mad(register) => register.fmt(f),
            Self::Memory(word) => write!(f, "word {word} of node memory"),
            Self::Division => f.write_str("the result of a division"),
            Self::Votes => f.write_str("the nodes' votes"),
        }
    }
}

/// Why a word has no defined effect. It reads on from "word 7 of the program".
#[derive(Debug, thiserror::Error)]
pub enum Undefined {
    #[error("lies past the end of program memory")]
    PastTheEnd,
    #[error("is no instruction")]
    Encoding,
    #[error("reads {what} {clocks} clock{} too early", if *.clocks == 1 { "" } else { "s" })]
    Early { what: Pending, clocks: u64 },
    #[error("reads the nodes' votes before any `test`")]
    NoVotes,
    #[error("writes {0} ahead of an earlier instruction that also writes it")]
    Overtakes(ZReg),
    #[error("writes {0} by its operation and by its transfer at once")]
    Collision(MadReg),
    #[error("branches in a delay slot")]
    BranchInDelaySlot,
    #[error("nests `where` more than {} deep", MadOp::MAX_WHERE_DEPTH)]
    TooDeep,
    #[error("has an `{}` outside any `where`", .0.name())]
    Unmatched(MadOp),
}

/// For each kind of result, the clock from which it may be read.
pub struct Hazards {
    clock: u64,
    z: [u64; ZReg::COUNT],
    mad: [u64; MadReg::COUNT],
    /// The word number and the clock of each of the last few stores, by their clock.
    stores: [(u32, u64); STORE_TO_LOAD as usize],
    division: u64,
    votes: Option<u64>,
    delay_slots_end: u64,
    where_depth: u32,
}

const fn clocks(words: u32) -> u64 {
    (words * CLOCKS_PER_WORD) as u64
}

#[inline(always)]
fn require(what: Pending, ready: u64, now: u64) -> Result<(), Undefined> {
    if ready <= now { Ok(()) } else { Err(Undefined::Early { what, clocks: ready - now }) }
}

impl Hazards {
    pub fn new() -> Self {
        Self {
            clock: 0,
            z: [0; ZReg::COUNT],
            mad: [0; MadReg::COUNT],
            stores: [(0, 0); STORE_TO_LOAD as usize],
            division: 0,
            votes: None,
            delay_slots_end: 0,
            where_depth: 0,
        }
    }

    /// The host has sent the program elsewhere, so nothing is under way.
    pub fn redirect(&mut self) {
        self.settle();
        self.delay_slots_end = 0;
    }

    pub fn empty_condition_stack(&mut self) {
        self.where_depth = 0;
    }

    pub fn where_depth(&self) -> u32 {
        self.where_depth
    }

    /// Goes on from a checkpoint, with every result ready.
    pub fn take_over(&mut self, where_depth: u32) {
        *self = Self { votes: Some(0), where_depth, ..Self::new() };
    }

    /// Makes every result ready, and leaves any delay slots to come.
    fn settle(&mut self) {
        let longest = clocks(DIVIDE.max(VOTE).max(SLOW)) + u64::from(OPERATION.max(LOAD));
        self.clock += longest;
        self.delay_slots_end += longest;
    }

    /// Checks the next word to run, whose transfers go to `addresses`, and notes what it starts.
    #[inline(always)]
    pub fn admit(&mut self, decoded: &Decoded, addresses: [u32; 2]) -> Result<(), Undefined> {
        for register in decoded.z_reads {
            require(
                Pending::Z(register),
                self.z[usize::from(register.0) % ZReg::COUNT],
                self.clock,
            )?;
        }
        if decoded.controls {
            self.admit_z(&decoded.word.z)?;
        }
        for slot in [0, 1] {
            let (mad, now) = (&decoded.word.mad[slot], self.clock + slot as u64);
            for register in decoded.mad_reads[slot] {
                require(
                    Pending::Mad(register),
                    self.mad[usize::from(register.0) % MadReg::COUNT],
                    now,
                )?;
            }
            if mad.transfers() {
                self.admit_transfer(mad, addresses[slot], now)?;
            }
            if decoded.operates[slot] {
                self.admit_operation(mad, now)?;
            }
        }
        self.clock += clocks(1);
        if decoded.word.z.op == ZOp::Trap {
            self.settle();
        }
        Ok(())
    }

    fn admit_z(&mut self, z: &ZInstruction) -> Result<(), Undefined> {
        let now = self.clock;
        if z.op.reads_votes() {
            require(Pending::Votes, self.votes.ok_or(Undefined::NoVotes)?, now)?;
        }
        if z.op.is_branch() || z.op == ZOp::Jump {
            if now < self.delay_slots_end {
                return Err(Undefined::BranchInDelaySlot);
            }
            self.delay_slots_end = now + clocks(1 + DELAY_SLOTS);
        }
        match z.op {
            ZOp::Divide => self.division = now + clocks(DIVIDE),
            ZOp::Quotient | ZOp::Remainder => require(Pending::Division, self.division, now)?,
            _ => {}
        }
        if let Some(latency) = z.op.latency().filter(|_| z.d != ZReg::ZERO) {
            let ready = &mut self.z[usize::from(z.d.0)];
            if now + clocks(latency) < *ready {
                return Err(Undefined::Overtakes(z.d));
            }
            *ready = now + clocks(latency);
        }
        Ok(())
    }

    #[inline(always)]
    fn admit_transfer(&mut self, mad: &MadWord, address: u32, now: u64) -> Result<(), Undefined> {
        match (mad.transfer, address::split(address)) {
            (Transfer::Send, _) | (_, None) => {}
            (Transfer::Load, Some((_, word))) => {
                for &(_, ready) in self.stores.iter().filter(|store| store.0 == word) {
                    require(Pending::Memory(word), ready, now)?;
                }
            }
            (_, Some((_, word))) => {
                let slot = now % self.stores.len() as u64;
                self.stores[slot as usize] = (word, now + u64::from(STORE_TO_LOAD));
            }
        }

        if !mad.transfer.stores() && !mad.r.is_constant() {
            if mad.op.writes() && mad.d == mad.r {
                return Err(Undefined::Collision(mad.d));
            }
            self.mad[usize::from(mad.r.0)] = now + u64::from(LOAD);
        }
        Ok(())
    }

    #[inline(always)]
    fn admit_operation(&mut self, mad: &MadWord, now: u64) -> Result<(), Undefined> {
        match mad.op {
            op if op.writes() && !mad.d.is_constant() => {
                self.mad[usize::from(mad.d.0)] = now + u64::from(OPERATION)
            }
            MadOp::Test => self.votes = Some(self.clock + clocks(VOTE)),
            MadOp::Where if self.where_depth == MadOp::MAX_WHERE_DEPTH => {
                return Err(Undefined::TooDeep);
            }
            MadOp::Where => self.where_depth += 1,
            op @ (MadOp::Elsewhere | MadOp::Endwhere) if self.where_depth == 0 => {
                return Err(Undefined::Unmatched(op));
            }
            MadOp::Endwhere => self.where_depth -= 1,
            _ => {}
        }
        Ok(())
    }
}
