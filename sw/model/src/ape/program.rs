//! Program memory. A word is decoded the first time it runs, and again only if it is rewritten.

use troop_spec::isa::{LANE_BITS, LANES, MadWord, Operand, Word, ZOp, ZReg};

use super::{
    hazards::Undefined,
    nodes::{Step, operation},
};

/// A word, with all that can be known of it before it runs.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub word: Word,
    /// The Z-CPU's registers that it reads, filled up with `z0`.
    pub z_reads: [ZReg; 4],
    /// Which of its MAD words do anything.
    pub busy: [bool; 2],
    pub operations: [Option<Step>; 2],
    pub flops: u32,
}

impl Decoded {
    fn new(word: Word) -> Self {
        let Word { z, address, mad } = word;
        let reads_neither = z.op.reads_votes() || matches!(z.op, ZOp::Quotient | ZOp::Remainder);
        let reads_a = !reads_neither && !matches!(z.op, ZOp::Jump | ZOp::Trap);
        let a = if reads_a { z.a } else { ZReg::ZERO };
        let x = match z.x {
            Operand::Register(x) if !reads_neither => x,
            _ => ZReg::ZERO,
        };
        Self {
            word,
            z_reads: [a, x, address.base, address.index],
            busy: mad.map(|mad| mad != MadWord::NOP),
            operations: mad.each_ref().map(operation),
            flops: mad.iter().map(MadWord::flops).sum(),
        }
    }
}

pub struct Program {
    lanes: Vec<[u32; LANES]>,
    /// Grows to the highest word that has run.
    decoded: Vec<Option<Decoded>>,
}

impl Program {
    pub fn new(words: u32) -> Self {
        Self { lanes: vec![[0; LANES]; words as usize], decoded: Vec::new() }
    }

    pub fn read_lane(&self, index: u32) -> u32 {
        self.lanes.as_flattened().get(index as usize).copied().unwrap_or(0)
    }

    pub fn write_lane(&mut self, index: u32, value: u32) {
        if let Some(lane) = self.lanes.as_flattened_mut().get_mut(index as usize) {
            *lane = value & ((1 << LANE_BITS) - 1);
        }
        if let Some(decoded) = self.decoded.get_mut(index as usize / LANES) {
            *decoded = None;
        }
    }

    #[inline]
    pub fn fetch(&mut self, pc: u32) -> Result<&Decoded, Undefined> {
        let pc = pc as usize;
        let lanes = self.lanes.get(pc).ok_or(Undefined::PastTheEnd)?;
        if pc >= self.decoded.len() {
            self.decoded.resize(pc + 1, None);
        }
        let decoded = &mut self.decoded[pc];
        if decoded.is_none() {
            *decoded = Word::decode(*lanes).map(Decoded::new);
        }
        decoded.as_ref().ok_or(Undefined::Encoding)
    }
}
