//! What a tile is told to do, and the rows that it does it on.

use troop_spec::{
    Direction,
    isa::{Flags, MadOp, MadReg, Relation},
};

use super::cells::PRIVATE_ROWS;

// The private rows. The registers come first.
/// The condition stack: how many of its levels, from the top, have the node disabled.
pub const DISABLED: u8 = MadReg::COUNT as u8;
pub const FLAGS: u8 = DISABLED + 1;
pub const CORRECTED: u8 = DISABLED + 2;
/// Takes what is written to a constant, and what is on its way from one step to the next.
pub const SPARE: u8 = DISABLED + 3;
pub const SPARE_MASK: u8 = DISABLED + 4;

// The public rows.
/// Pairs of a value and a mask, which a store leaves for the neighbour to fetch.
pub const OUTBOX: u32 = PRIVATE_ROWS as u32;
pub const OUTBOX_PAIRS: usize = 48;
/// The words of memory, and then the health of each.
pub const MEMORY: u32 = OUTBOX + 2 * OUTBOX_PAIRS as u32;

/// The rows of D, A, B and C.
#[derive(Clone, Copy)]
pub struct Operands(pub u8, pub u8, pub u8, pub u8);

/// Half of a MAD word, with its address worked out.
#[derive(Clone, Copy)]
pub enum Step {
    /// The four normals, each with whether it raises flags.
    MulAdd(Operands, bool),
    NegAdd(Operands, bool),
    MulSub(Operands, bool),
    NegSub(Operands, bool),
    /// Any other operation that writes D from bits.
    Bits(MadOp, Operands),
    Compare(Relation, Operands),
    Where(Relation, Operands),
    Elsewhere,
    Endwhere,
    Test(Relation, Operands),
    Raise(Relation, Operands, Flags),
    Send {
        to: u8,
        value: u32,
    },
    Load {
        to: u8,
        row: u32,
    },
    Fetch {
        to: u8,
        way: Direction,
        row: u32,
    },
    StoreAll {
        from: u8,
        row: u32,
    },
    /// Stores where the row `unless` is zero.
    Store {
        from: u8,
        unless: u8,
        row: u32,
    },
    /// Takes note of the health in [`SPARE`].
    Inspect,
}
