//! What a tile is told to do, and the rows that it does it on.

use troop_spec::{
    Direction,
    isa::{Flags, MadOp, MadReg, Relation},
};

// The registers are the first rows.
pub const ZERO: u32 = MadReg::ZERO.0 as u32;
pub const ONE: u32 = MadReg::ONE.0 as u32;
/// The condition stack: how many of its levels, from the top, have the node disabled.
pub const DISABLED: u32 = MadReg::COUNT as u32;
pub const FLAGS: u32 = DISABLED + 1;
pub const CORRECTED: u32 = DISABLED + 2;
/// Takes what is written to a constant, and what is on its way from one step to the next.
pub const SPARE: u32 = DISABLED + 3;
pub const SPARE_MASK: u32 = DISABLED + 4;
/// The values of an optimised segment. Each register may be a sum that waits with all its operands.
pub const TEMPORARIES: u32 = DISABLED + 5;
pub const MAX_TERMS: u8 = 12;
/// Pairs of a value and a mask, which a store leaves for the neighbour. Other tiles read from here on.
pub const OUTBOX: u32 = TEMPORARIES + TEMPORARIES * (2 * MAX_TERMS as u32 + 1);
pub const OUTBOX_PAIRS: usize = 48;
/// The words of memory, and then the health of each.
pub const MEMORY: u32 = OUTBOX + 2 * OUTBOX_PAIRS as u32;

pub const SIGN: u32 = 1 << 31;

/// A product of two rows.
#[derive(Clone, Copy)]
pub struct Term {
    pub factors: [u32; 2],
    /// The sign bit, if it is subtracted.
    pub sign: u32,
}

/// Normals in a chain: each adds one term to the result of the last.
#[derive(Clone, Copy)]
pub struct Sum {
    pub to: u32,
    /// The first addend, and whether it is subtracted.
    pub onto: u32,
    pub negated: bool,
    /// Whether they raise flags.
    pub signals: bool,
    /// Which of the trace's terms it has.
    pub first: u32,
    pub count: u8,
    /// If it is optimised: how many of its operands need [a look](super::bounds). The trace lists them in turn.
    pub fresh: Option<u8>,
    /// It makes a [pair](super::pairs) with the next step.
    pub is_paired: bool,
}

impl Sum {
    /// Its own, among those of its trace.
    #[inline(always)]
    pub fn terms(self, all: &[Term]) -> &[Term] {
        &all[self.first as usize..][..self.count.into()]
    }
}

#[derive(Clone, Copy)]
pub enum Step {
    Sum(Sum),
    /// Any other operation that makes bits from bits.
    Bits {
        op: MadOp,
        to: u32,
        from: [u32; 3],
    },
    Compare {
        relation: Relation,
        to: u32,
        from: [u32; 2],
    },
    Where(Relation, [u32; 2]),
    Elsewhere,
    Endwhere,
    Test(Relation, [u32; 2]),
    Raise(Relation, [u32; 2], Flags),
    Send {
        to: u32,
        value: u32,
    },
    /// A load, or a store by all nodes.
    Copy {
        to: u32,
        from: u32,
    },
    Fetch {
        to: u32,
        way: Direction,
        row: u32,
    },
    /// Stores where the second row is zero.
    Store {
        to: u32,
        from: [u32; 2],
    },
    /// Takes note of the health in [`SPARE`].
    Inspect,
}

impl Step {
    /// The rows of its own tile that it names to read, apart from terms; and the one that it names to write.
    #[inline]
    pub fn rows(&mut self) -> (&mut [u32], Option<&mut u32>) {
        use std::slice::from_mut;
        match self {
            Self::Sum(Sum { to, onto: from, .. }) | Self::Copy { to, from } => {
                (from_mut(from), Some(to))
            }
            Self::Bits { to, from, .. } => (from, Some(to)),
            Self::Compare { to, from, .. } | Self::Store { to, from } => (from, Some(to)),
            Self::Where(_, from) | Self::Test(_, from) | Self::Raise(_, from, _) => (from, None),
            Self::Send { to, .. } | Self::Fetch { to, .. } => (&mut [], Some(to)),
            Self::Elsewhere | Self::Endwhere | Self::Inspect => (&mut [], None),
        }
    }
}
