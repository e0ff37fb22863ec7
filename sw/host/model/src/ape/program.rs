//! Program memory. A word is decoded the first time it runs, and again only if it is rewritten.

use std::ops::Range;

use troop_spec::isa::{LANE_BITS, LANES, MadReg, MadWord, Operand, Word, ZOp, ZReg};

use super::hazards::{Hazards, Undefined};

/// The most ways into one block that are remembered.
pub const PASSAGES: usize = 16;

/// A word, with all that can be known of it before it runs.
#[derive(Clone, Copy)]
pub struct Decoded {
    pub word: Word,
    /// The Z-CPU's registers that it reads, filled up with `z0`.
    pub z_reads: [ZReg; 4],
    /// The registers that each MAD word reads, filled up with `f0`.
    pub mad_reads: [[MadReg; 4]; 2],
    /// Whether the Z-CPU has an instruction.
    pub controls: bool,
    pub flops: u32,
}

impl Decoded {
    pub fn new(word: Word) -> Self {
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

/// What a block of words makes of the hazards that it starts with.
pub struct Passage {
    before: Hazards,
    /// `None` if one of its words is then undefined.
    pub after: Option<Hazards>,
    /// Further passes leave those as they are.
    pub is_steady: bool,
}

/// Words that have been interpreted.
#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: u64,
    /// Those of passes that a translation has refused.
    pub refused: u64,
}

pub struct Program {
    lanes: Vec<[u32; LANES]>,
    /// Grows to the highest word that has run.
    decoded: Vec<Option<Decoded>>,
    /// Every word from this one on is zero.
    pub end: u32,
    /// Counts the changes. What follows holds since the last.
    pub version: u64,
    /// How often each word has been interpreted, and the sum of that.
    visits: Vec<Count>,
    pub interpreted: u64,
    /// By the first word of each block.
    passages: Vec<Vec<Passage>>,
}

impl Program {
    pub fn new(words: u32) -> Self {
        let (decoded, end, version, visits, interpreted, passages) = Default::default();
        let lanes = vec![[0; LANES]; words as usize];
        Self { lanes, decoded, end, version, visits, interpreted, passages }
    }

    pub fn read_lane(&self, index: u32) -> u32 {
        self.lanes.as_flattened().get(index as usize).copied().unwrap_or(0)
    }

    pub fn write_lane(&mut self, index: u32, value: u32) {
        let (pc, value) = (index as usize / LANES, value & ((1 << LANE_BITS) - 1));
        let lane = self.lanes.as_flattened_mut().get_mut(index as usize);
        let Some(lane) = lane.filter(|lane| **lane != value) else { return };
        *lane = value;
        if let Some(decoded) = self.decoded.get_mut(pc) {
            *decoded = None;
        }
        (self.end, self.version) = (self.end.max(pc as u32 + 1), self.version + 1);
        self.interpreted = 0;
        self.visits.clear();
        self.passages.clear();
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

    #[inline(always)]
    pub fn note_visit(&mut self, pc: u32) {
        grown(&mut self.visits, pc).all += 1;
        self.interpreted += 1;
    }

    pub fn note_refusal(&mut self, pc: u32, words: u32) {
        grown(&mut self.visits, pc).refused += u64::from(words);
    }

    pub fn interpreted_in(&self, words: Range<u32>) -> Count {
        let counts = self.visits.iter().take(words.end as usize).skip(words.start as usize);
        counts.fold(Count::default(), |a, b| Count {
            all: a.all + b.all,
            refused: a.refused + b.refused,
        })
    }

    /// The way through the block of these words.
    pub fn passage(&mut self, words: Range<u32>, before: &Hazards) -> &Passage {
        let first = words.start;
        let known = grown(&mut self.passages, first).iter().position(|it| it.before == *before);
        let at = known.unwrap_or_else(|| {
            let mut pass = |mut hazards: Hazards| {
                words.clone().try_for_each(|pc| hazards.admit(self.fetch(pc)?)).ok()?;
                Some(hazards)
            };
            let after = pass(before.clone());
            let is_steady = after.clone().and_then(pass) == after;
            let passages = &mut self.passages[first as usize];
            passages.truncate(PASSAGES - 1);
            passages.push(Passage { before: before.clone(), after, is_steady });
            passages.len() - 1
        });
        &self.passages[first as usize][at]
    }
}

#[inline(always)]
fn grown<T: Default>(items: &mut Vec<T>, pc: u32) -> &mut T {
    if items.len() <= pc as usize {
        items.resize_with(pc as usize + 1, T::default);
    }
    &mut items[pc as usize]
}
