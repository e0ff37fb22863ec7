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
    Early { what: Pending, clocks: u8 },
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

/// For each kind of result, the clocks from the start of the next word until it may be read. It depends on
/// the words that have run and not on their data, so a block that passes from one state always does.
#[derive(Clone, PartialEq)]
pub struct Hazards {
    z: [u8; ZReg::COUNT],
    mad: [u8; MadReg::COUNT],
    division: u8,
    votes: Option<u8>,
    delay_slots: u8,
    pub where_depth: u32,
}

/// The word number that each of the last few clocks has stored to, the latest first.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Stores([u32; Self::CLOCKS]);

const fn clocks(words: u32) -> u8 {
    (words * CLOCKS_PER_WORD) as u8
}

#[inline(always)]
fn require(what: Pending, ready: u8, now: u8) -> Result<(), Undefined> {
    if ready <= now { Ok(()) } else { Err(Undefined::Early { what, clocks: ready - now }) }
}

impl Stores {
    pub const CLOCKS: usize = STORE_TO_LOAD as usize - 1;
    pub const NONE: Self = Self([u32::MAX; Self::CLOCKS]);

    /// Checks the transfer of the next clock, and notes it.
    #[inline(always)]
    pub fn admit(&mut self, mad: &MadWord, address: u32) -> Result<(), Undefined> {
        let word = address::split(address).map(|(_, word)| word);
        if let (Transfer::Load, Some(word)) = (mad.transfer, word)
            && let Some(age) = self.0.iter().position(|&stored| stored == word)
        {
            require(Pending::Memory(word), Self::CLOCKS as u8, age as u8)?;
        }
        let latest = word.filter(|_| mad.transfer.stores()).unwrap_or(u32::MAX);
        self.0 = std::array::from_fn(|age| if age == 0 { latest } else { self.0[age - 1] });
        Ok(())
    }
}

impl Hazards {
    pub const NEW: Self = Self {
        z: [0; ZReg::COUNT],
        mad: [0; MadReg::COUNT],
        division: 0,
        votes: None,
        delay_slots: 0,
        where_depth: 0,
    };

    /// The host has sent the program elsewhere, so nothing is under way.
    pub fn redirect(&mut self) {
        self.settle();
        self.delay_slots = 0;
    }

    /// The state after a checkpoint, with every result ready.
    pub fn taken_over(where_depth: u32) -> Self {
        Self { votes: Some(0), where_depth, ..Self::NEW }
    }

    /// Makes every result ready, and leaves any delay slots to come.
    fn settle(&mut self) {
        let Self { votes, delay_slots, where_depth, .. } = *self;
        *self = Self { votes: votes.map(|_| 0), delay_slots, where_depth, ..Self::NEW };
    }

    /// Checks the next word to run, and notes what it starts.
    #[inline(always)]
    pub fn admit(&mut self, decoded: &Decoded) -> Result<(), Undefined> {
        for register in decoded.z_reads {
            require(Pending::Z(register), self.z[usize::from(register.0) % ZReg::COUNT], 0)?;
        }
        if decoded.controls {
            self.admit_z(&decoded.word.z)?;
        }
        for slot in [0, 1] {
            for register in decoded.mad_reads[slot] {
                let ready = self.mad[usize::from(register.0) % MadReg::COUNT];
                require(Pending::Mad(register), ready, slot as u8)?;
            }
            self.admit_mad(&decoded.word.mad[slot], slot as u8)?;
        }
        let pass = |ready: &mut u8| *ready = ready.saturating_sub(clocks(1));
        self.z.iter_mut().for_each(pass);
        self.mad.iter_mut().for_each(pass);
        self.votes.iter_mut().for_each(pass);
        pass(&mut self.division);
        pass(&mut self.delay_slots);
        if decoded.word.z.op == ZOp::Trap {
            self.settle();
        }
        Ok(())
    }

    fn admit_z(&mut self, z: &ZInstruction) -> Result<(), Undefined> {
        if z.op.reads_votes() {
            require(Pending::Votes, self.votes.ok_or(Undefined::NoVotes)?, 0)?;
        }
        if z.op.is_branch() || z.op == ZOp::Jump {
            if self.delay_slots > 0 {
                return Err(Undefined::BranchInDelaySlot);
            }
            self.delay_slots = clocks(1 + DELAY_SLOTS);
        }
        match z.op {
            ZOp::Divide => self.division = clocks(DIVIDE),
            ZOp::Quotient | ZOp::Remainder => require(Pending::Division, self.division, 0)?,
            _ => {}
        }
        if let Some(latency) = z.op.latency().filter(|_| z.d != ZReg::ZERO) {
            let ready = &mut self.z[usize::from(z.d.0)];
            if clocks(latency) < *ready {
                return Err(Undefined::Overtakes(z.d));
            }
            *ready = clocks(latency);
        }
        Ok(())
    }

    #[inline(always)]
    fn admit_mad(&mut self, mad: &MadWord, now: u8) -> Result<(), Undefined> {
        if !mad.transfer.stores() && !mad.r.is_constant() {
            if mad.op.writes() && mad.d == mad.r {
                return Err(Undefined::Collision(mad.d));
            }
            self.mad[usize::from(mad.r.0)] = now + LOAD as u8;
        }
        match mad.op {
            op if op.writes() && !mad.d.is_constant() => {
                self.mad[usize::from(mad.d.0)] = now + OPERATION as u8
            }
            MadOp::Test => self.votes = Some(clocks(VOTE)),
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
