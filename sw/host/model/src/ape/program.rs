//! Program memory. A word is decoded the first time it runs, and again only if it is rewritten.

use troop_spec::isa::{LANE_BITS, LANES, MadReg, MadWord, Operand, Transfer, Word, ZOp, ZReg};

use super::hazards::Undefined;

/// A word, with all that can be known of it before it runs.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub word: Word,
    /// The Z-CPU's registers that it reads, filled up with `z0`.
    pub z_reads: [ZReg; 4],
    /// Which of its MAD words have an operation.
    pub operates: [bool; 2],
    /// The registers that each reads, filled up with `f0`.
    pub mad_reads: [[MadReg; 4]; 2],
    /// Whether the Z-CPU has an instruction.
    pub controls: bool,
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
            operates: mad.map(|mad| {
                MadWord { transfer: Transfer::Send, r: MadReg::ZERO, offset: 0, ..mad }
                    != MadWord::NOP
            }),
            mad_reads: mad.map(|mad| {
                let [a, b, c] = mad.op.reads();
                [(mad.a, a), (mad.b, b), (mad.c, c), (mad.r, mad.transfer.stores())]
                    .map(|(it, is_read)| if is_read { it } else { MadReg::ZERO })
            }),
            controls: z.op != ZOp::Add || z.d != ZReg::ZERO,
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

    #[inline(always)]
    pub fn fetch(&mut self, pc: u32) -> Result<&Decoded, Undefined> {
        if !matches!(self.decoded.get(pc as usize), Some(Some(_))) {
            self.decode(pc as usize)?;
        }
        self.decoded[pc as usize].as_ref().ok_or(Undefined::Encoding)
    }

    #[cold]
    fn decode(&mut self, pc: usize) -> Result<(), Undefined> {
        let lanes = self.lanes.get(pc).ok_or(Undefined::PastTheEnd)?;
        self.decoded.resize(self.decoded.len().max(pc + 1), None);
        self.decoded[pc] = Word::decode(*lanes).map(Decoded::new);
        Ok(())
    }
}
