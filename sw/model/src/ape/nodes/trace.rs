//! The work that the Z-CPU has handed to the nodes, and that they have yet to do.
//!
//! A trace is cut into *segments*, in none of which a row is both stored to and fetched from a neighbour.
//! Each tile can therefore run a whole segment by itself, with its registers in the cache.

use troop_spec::{
    Direction, Mesh,
    isa::{MadOp, MadReg, MadWord, Transfer},
};

use super::step::*;

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The first step of each segment but the first.
    pub cuts: Vec<usize>,
}

/// The last segment in which a row was stored to, and in which it was fetched.
type Stamps = [u32; 2];

/// A store to a neighbour that lies in the outbox.
struct Posted {
    row: u32,
    way: Direction,
}

/// Turns MAD words into a [`Trace`].
pub struct Recorder {
    pub trace: Trace,
    /// Whether the health of words is tracked. It is once the host has damaged one.
    pub is_damaged: bool,
    /// No word from this one on has been written.
    pub words_used: u32,
    words: u32,
    extents: [u32; 3],
    /// For each axis, whether a neighbour along it can be in another tile.
    crosses: [bool; 3],
    segment: u32,
    stamps: Vec<Stamps>,
    posted: Vec<Posted>,
}

/// The step for the operation of a MAD word, if it has one.
pub fn operation(mad: &MadWord) -> Option<Step> {
    let (rows, relation) = (Operands(writable(mad.d), mad.a.0, mad.b.0, mad.c.0), mad.relation());
    Some(match mad.op {
        MadOp::MulAdd if [mad.d, mad.a, mad.b, mad.c] == [MadReg::ZERO; 4] => return None,
        op if op.is_normal() => {
            let normals = [Step::MulAdd, Step::NegAdd, Step::MulSub, Step::NegSub];
            normals[usize::from(op.negates_b()) + 2 * usize::from(op.negates_c())](
                rows,
                op.signals(),
            )
        }
        MadOp::Compare => Step::Compare(relation, rows),
        MadOp::Where => Step::Where(relation, rows),
        MadOp::Elsewhere => Step::Elsewhere,
        MadOp::Endwhere => Step::Endwhere,
        MadOp::Test => Step::Test(relation, rows),
        MadOp::Raise => Step::Raise(relation, rows, mad.flags()),
        op => Step::Bits(op, rows),
    })
}

fn writable(register: MadReg) -> u8 {
    if register.is_constant() { SPARE } else { register.0 }
}

impl Recorder {
    pub fn new(mesh: Mesh, words: u32, crosses: [bool; 3]) -> Self {
        Self {
            trace: Trace::default(),
            is_damaged: false,
            words_used: 0,
            words,
            extents: mesh.extents(),
            crosses,
            segment: 1,
            stamps: vec![[0; 2]; (MEMORY + 2 * words) as usize],
            posted: Vec::new(),
        }
    }

    pub fn has(&self, word: u32) -> bool {
        word < self.words
    }

    #[inline]
    pub fn push(&mut self, step: Step) {
        self.trace.steps.push(step);
    }

    pub fn send(&mut self, to: MadReg, value: u32) {
        self.push(Step::Send { to: writable(to), value });
    }

    /// A load or a store, of a word that the memory [has](Self::has).
    #[inline]
    pub fn transfer(&mut self, mad: &MadWord, way: Option<Direction>, word: u32) {
        let (row, way) = (MEMORY + word, way.filter(|way| self.extents[way.axis()] > 1));
        if self.posted.iter().any(|it| it.row == row) {
            self.deliver();
        }
        let unless = match mad.transfer {
            Transfer::Store => DISABLED,
            Transfer::StoreAll => MadReg::ZERO.0,
            _ => {
                self.load(writable(mad.r), way, row);
                if self.is_damaged {
                    self.load(SPARE, way, row + self.words);
                    self.push(Step::Inspect);
                }
                return;
            }
        };
        self.words_used = self.words_used.max(word + 1);
        match way {
            None => self.store_word(mad.r.0, unless, row),
            Some(way) => self.post(mad.r.0, unless, Posted { row, way }),
        }
    }

    #[inline]
    fn load(&mut self, to: u8, way: Option<Direction>, row: u32) {
        let Some(way) = way else { return self.push(Step::Load { to, row }) };
        if self.crosses[way.axis()] {
            self.stamp(row, true);
        }
        self.push(Step::Fetch { to, way, row });
    }

    #[inline]
    fn store_word(&mut self, from: u8, unless: u8, row: u32) {
        self.store(from, unless, row);
        if self.is_damaged {
            self.store(MadReg::ZERO.0, unless, row + self.words);
        }
    }

    #[inline]
    fn store(&mut self, from: u8, unless: u8, row: u32) {
        self.stamp(row, false);
        self.push(if unless == MadReg::ZERO.0 {
            Step::StoreAll { from, row }
        } else {
            Step::Store { from, unless, row }
        });
    }

    #[inline]
    fn stamp(&mut self, row: u32, is_fetch: bool) {
        if self.stamps[row as usize][usize::from(!is_fetch)] == self.segment {
            self.trace.cuts.push(self.trace.steps.len());
            self.next_segment();
        }
        self.stamps[row as usize][usize::from(is_fetch)] = self.segment;
    }

    /// When the count wraps, an old stamp may match. That costs a needless cut, and no more.
    fn next_segment(&mut self) {
        self.segment = self.segment.wrapping_add(1);
    }

    /// A tile writes only its own rows. So the neighbour fetches the value later, with as many others as it can.
    fn post(&mut self, from: u8, unless: u8, posted: Posted) {
        if self.posted.len() == OUTBOX_PAIRS {
            self.deliver();
        }
        let pair = OUTBOX + 2 * self.posted.len() as u32;
        self.store(from, MadReg::ZERO.0, pair);
        self.store(unless, MadReg::ZERO.0, pair + 1);
        self.posted.push(posted);
    }

    fn deliver(&mut self) {
        for (pair, Posted { row, way }) in
            (OUTBOX..).step_by(2).zip(std::mem::take(&mut self.posted))
        {
            self.load(SPARE, Some(way.opposite()), pair);
            self.load(SPARE_MASK, Some(way.opposite()), pair + 1);
            self.store_word(SPARE, SPARE_MASK, row);
        }
    }

    /// Gives the trace, and starts another in the place of `spent`.
    pub fn hand_over(&mut self, spent: &mut Trace) {
        self.deliver();
        self.next_segment();
        spent.steps.clear();
        spent.cuts.clear();
        std::mem::swap(&mut self.trace, spent);
    }
}
