//! The work that the Z-CPU has handed to the nodes, and that they have yet to do.
//!
//! A trace is cut into *segments*, in none of which a row is both stored to and fetched from a neighbour.
//! Each tile can therefore run a whole segment by itself, with its registers in the cache.

use troop_spec::{
    Direction, Mesh,
    isa::{MadOp, MadReg, MadWord, Transfer},
};

use super::{optimiser::Optimiser, step::*};

/// Places in a trace's steps and in its fresh rows.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub step: usize,
    pub fresh: usize,
}

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// Where each segment but the first begins.
    pub cuts: Vec<Cut>,
    pub terms: Vec<Term>,
    /// The rows that [`Sum::fresh`] counts.
    pub fresh: Vec<u32>,
}

impl Trace {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.cuts.clear();
        self.terms.clear();
        self.fresh.clear();
    }

    /// Starts a segment.
    pub fn cut(&mut self) {
        self.cuts.push(Cut { step: self.steps.len(), fresh: self.fresh.len() });
    }

    pub fn segments(&self) -> impl Iterator<Item = (Cut, &[Step])> {
        let ends = self.cuts.iter().map(|cut| cut.step).chain([self.steps.len()]);
        let starts = [Cut::default()].into_iter().chain(self.cuts.iter().copied());
        starts.zip(ends).map(|(start, end)| (start, &self.steps[start.step..end]))
    }

    /// Adds a step of the trace that has these terms.
    pub fn push_from(&mut self, mut step: Step, terms: &[Term]) {
        if let Step::Sum(Sum { first, count, .. }) = &mut step {
            let start = std::mem::replace(first, self.terms.len() as u32) as usize;
            self.terms.extend(&terms[start..start + usize::from(*count)]);
        }
        self.steps.push(step);
    }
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
    /// If there are nodes enough to repay it.
    optimiser: Option<Optimiser>,
}

fn writable(register: MadReg) -> u32 {
    if register.is_constant() { SPARE } else { register.0.into() }
}

impl Recorder {
    pub fn new(mesh: Mesh, words: u32, crosses: [bool; 3], optimiser: Option<Optimiser>) -> Self {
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
            optimiser,
        }
    }

    pub fn has(&self, word: u32) -> bool {
        word < self.words
    }

    #[inline(always)]
    fn push(&mut self, step: Step) {
        self.trace.steps.push(step);
    }

    /// The operation of a MAD word.
    #[inline(always)]
    pub fn operate(&mut self, mad: &MadWord) {
        let ([a, b, c], to, relation) =
            ([mad.a.0.into(), mad.b.0.into(), mad.c.0.into()], writable(mad.d), mad.relation());
        let step = match mad.op {
            op if op.is_normal() => {
                let first = self.trace.terms.len() as u32;
                self.trace.terms.push(Term {
                    factors: if a == ONE { [b, a] } else { [a, b] },
                    sign: if op.negates_b() { SIGN } else { 0 },
                });
                return self.push(Step::Sum(Sum {
                    to,
                    onto: c,
                    negated: op.negates_c(),
                    signals: op.signals(),
                    first,
                    count: 1,
                    fresh: None,
                    is_paired: false,
                }));
            }
            MadOp::Compare => Step::Compare { relation, to, from: [a, b] },
            MadOp::Where => Step::Where(relation, [a, b]),
            MadOp::Elsewhere => Step::Elsewhere,
            MadOp::Endwhere => Step::Endwhere,
            MadOp::Test => Step::Test(relation, [a, b]),
            MadOp::Raise => Step::Raise(relation, [a, b], mad.flags()),
            op => Step::Bits { op, to, from: [a, b, c] },
        };
        self.push(step);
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
            Transfer::StoreAll => ZERO,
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
            None => self.store_word(mad.r.0.into(), unless, row),
            Some(way) => self.post(mad.r.0.into(), unless, Posted { row, way }),
        }
    }

    #[inline(always)]
    fn load(&mut self, to: u32, way: Option<Direction>, row: u32) {
        let Some(way) = way else { return self.push(Step::Copy { to, from: row }) };
        if self.crosses[way.axis()] {
            self.stamp(row, true);
        }
        self.push(Step::Fetch { to, way, row });
    }

    #[inline]
    fn store_word(&mut self, from: u32, unless: u32, row: u32) {
        self.store(from, unless, row);
        if self.is_damaged {
            self.store(ZERO, unless, row + self.words);
        }
    }

    #[inline]
    fn store(&mut self, from: u32, unless: u32, row: u32) {
        self.stamp(row, false);
        self.push(if unless == ZERO {
            Step::Copy { to: row, from }
        } else {
            Step::Store { to: row, from: [from, unless] }
        });
    }

    #[inline]
    fn stamp(&mut self, row: u32, is_fetch: bool) {
        if self.stamps[row as usize][usize::from(!is_fetch)] == self.segment {
            self.trace.cut();
            self.next_segment();
        }
        self.stamps[row as usize][usize::from(is_fetch)] = self.segment;
    }

    /// When the count wraps, an old stamp may match. That costs a needless cut, and no more.
    fn next_segment(&mut self) {
        self.segment = self.segment.wrapping_add(1);
    }

    /// A tile writes only its own rows. So the neighbour fetches the value later, with as many others as it can.
    fn post(&mut self, from: u32, unless: u32, posted: Posted) {
        if self.posted.len() == OUTBOX_PAIRS {
            self.deliver();
        }
        let pair = OUTBOX + 2 * self.posted.len() as u32;
        self.store(from, ZERO, pair);
        self.store(unless, ZERO, pair + 1);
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

    /// Puts the trace in the place of `spent`, and starts another. If the nodes `can_fault`, its steps stay as
    /// they were recorded.
    pub fn hand_over(&mut self, spent: &mut Trace, can_fault: bool) {
        self.deliver();
        self.next_segment();
        match self.optimiser.as_mut().filter(|_| !can_fault) {
            Some(optimiser) => optimiser.optimise(&self.trace, MEMORY + self.words, spent),
            None => std::mem::swap(&mut self.trace, spent),
        }
        self.trace.clear();
    }
}
