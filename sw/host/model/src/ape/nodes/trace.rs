//! The work that the Z-CPU has handed to the nodes, and that they have yet to do.
//!
//! A trace is cut into *segments*, in none of which a tile depends on what another does. Each tile can therefore
//! run a whole segment by itself, on any thread or rank.

use std::ops::Range;

use troop_spec::{Direction, isa::MadWord};

/// A MAD word, for the interpreter.
#[derive(Clone, Copy)]
pub struct Step {
    pub mad: MadWord,
    /// In a block, which of a pass's addresses `offset` is added to.
    pub slot: Option<u16>,
    pub offset: u32,
}

impl Step {
    /// Whether it has an operation.
    #[inline(always)]
    pub fn operates(&self) -> bool {
        let MadWord { op, d, a, b, c, .. } = self.mad;
        op != MadWord::NOP.op || d.0 | a.0 | b.0 | c.0 != 0
    }

    #[inline(always)]
    pub fn address(&self, pass: &[u32]) -> u32 {
        self.slot.map_or(0, |slot| pass[usize::from(slot)]) + self.offset
    }
}

/// Words of node memory that lie close together. Each bit stands for one, counting from an address.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub loads: u64,
    pub stores: u64,
    /// One of them is used again after it is stored to.
    pub is_reused: bool,
}

impl Span {
    pub fn all(self) -> u64 {
        self.loads | self.stores
    }

    /// The words from its first to its last.
    pub fn length(self) -> u32 {
        u64::BITS - self.all().leading_zeros()
    }
}

/// Words that the nodes take from their neighbours in one direction.
#[derive(Clone, Copy)]
pub struct Rows {
    pub way: Direction,
    pub first: u32,
    pub bits: u64,
}

impl Rows {
    pub fn words(self) -> impl Iterator<Item = u32> {
        let length = u64::BITS - self.bits.leading_zeros();
        (0..length).filter(move |bit| self.bits >> bit & 1 != 0).map(move |bit| self.first + bit)
    }
}

pub enum Entry {
    /// Some of the trace's steps.
    Steps(Range<usize>),
    /// Passes through the translated block at word `pc`, whose addresses follow each other from `first` on. They
    /// may run in bouts if they are [clear](crate::ape::translator::Block::is_clear) of each other.
    Passes { pc: u32, count: u32, first: usize, are_clear: bool },
}

/// Where a segment ends, in each of a trace's lists.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub entries: usize,
    pub fetches: usize,
    pub posts: usize,
    /// About the time that one tile has taken by then, in translated MAD words.
    pub work: usize,
}

#[derive(Default)]
pub struct Trace {
    pub entries: Vec<Entry>,
    pub steps: Vec<Step>,
    /// Those past the last pass's mean nothing.
    pub addresses: Vec<u32>,
    /// What a segment needs of other ranks.
    pub fetches: Vec<Rows>,
    /// What it leaves in the outboxes.
    pub posts: Vec<Rows>,
    pub cuts: Vec<Cut>,
    pub has_test: bool,
}

impl Trace {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.steps.clear();
        self.fetches.clear();
        self.posts.clear();
        self.cuts.clear();
        self.has_test = false;
    }

    /// The cuts on either side of each segment.
    pub fn segments(&self) -> impl Iterator<Item = (Cut, Cut)> {
        let cuts = || self.cuts.iter().copied();
        [Cut::default()].into_iter().chain(cuts()).zip(cuts())
    }
}
