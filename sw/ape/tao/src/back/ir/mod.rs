//! The intermediate representation: blocks of machine operations on virtual registers.
//!
//! A register is written once, unless it carries a variable round a loop or out of an `if`. Such a
//! register is read through a [`Op::Copy`] or after its last write, so passes may treat every other
//! operand as a value, until copies are coalesced. Memory is a set of areas that get their addresses late.

mod function;
mod words;

use troop_object::{Location, Target};
use troop_spec::isa::{Flags, MadOp, MadReg, Relation, Transfer, ZOp, ZReg};

pub use self::function::{Block, Function, Loop, Nesting, Role, Unit, add_area};
pub use self::words::{Kernel, Row, SLOTS, Schedule, timed};

/// A virtual register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg(pub u32);

impl Reg {
    /// `z0` or `f0`, and so also an unused operand or result.
    pub const ZERO: Self = Self(0);
    /// `f1`.
    pub const ONE: Self = Self(1);
    /// Where a call leaves its return address.
    pub const LINK: Self = Self(2);

    pub fn is_virtual(self) -> bool {
        self > Self::LINK
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Z,
    Mad,
}

impl Class {
    pub const ALL: [Self; 2] = [Self::Z, Self::Mad];

    /// The machine's registers that are free for values, a bit each.
    pub const fn registers(self) -> u128 {
        match self {
            Self::Z => (1 << LINK.0) - 2,
            Self::Mad => u128::MAX >> (128 - MadReg::COUNT) & !0b11,
        }
    }
}

/// The register behind [`Reg::LINK`].
pub const LINK: ZReg = ZReg(ZReg::COUNT as u8 - 1);

/// The number of an [`Area`]. Those of the tree's variables come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AreaId(pub u32);

/// A run of words that no other area overlaps.
#[derive(Clone, Debug, Default)]
pub struct Area {
    pub words: u64,
    pub on_nodes: bool,
    /// The host may read it.
    pub visible: bool,
    /// Its address is passed to a subroutine.
    pub escapes: bool,
    /// It was declared `register`.
    pub favoured: bool,
    /// A real that is stored in it need not be rounded first.
    pub loose: bool,
    /// It holds spilled values or constants, and lies where a displacement alone reaches it.
    pub scratch: bool,
    /// In a module: a register has to hold its address, since it may come to lie anywhere.
    pub apart: bool,
    /// It lies outside the module, and the linker knows it by this.
    pub foreign: Option<Target>,
    /// The bits that it starts with, if they are not zeros.
    pub contents: Vec<u32>,
}

/// A number, plus the address of an area if there is one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Offset {
    pub area: Option<AreaId>,
    pub words: i32,
}

impl Offset {
    pub fn number(words: i32) -> Self {
        Self { area: None, words }
    }

    pub fn within(area: AreaId, words: i32) -> Self {
        Self { area: Some(area), words }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A MAD operation, to be done as it stands.
    Mad(MadOp),
    /// The normal for a `+`, `-` or `*` of the source, which may be fused.
    Loose(MadOp),
    /// `compare`, `where`, `test` or `raise`.
    Relate(MadOp, Relation, Flags),
    /// These bits in a MAD register.
    Constant(u32),
    /// A move within either register file.
    Copy,
    /// The operands are the address's two registers, and what a store stores.
    Transfer(Transfer, Offset),
    /// X is the second operand or, if that is zero, the offset.
    Z(ZOp, Offset),
    /// `check` or `index`, with the extent and the number of one of [`Unit::checks`].
    Bound(ZOp, u32, u32),

    // The rest end blocks.
    /// On to the next block.
    Fall,
    Jump(usize),
    /// To the block if the condition holds. X is the second operand or, if that is zero, the number.
    Branch(ZOp, i32, usize),
    /// The same, to the word that is so many further on. Only the scheduler makes it.
    Skip(ZOp, i32, i32),
    /// Calls a function, which may overwrite every register.
    Call(Callee),
    Return,
    /// A service after which the next block runs.
    Trap(u32),
    /// A service after which nothing runs.
    Stop(u32),
}

/// The number of one of [`Unit::functions`], or of [`Unit::imports`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Own(usize),
    Imported(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instr {
    pub op: Op,
    pub d: Reg,
    pub args: [Reg; 3],
    pub at: Location,
}

impl Instr {
    pub fn new<const N: usize>(op: Op, d: Reg, given: [Reg; N], at: Location) -> Self {
        let mut args = [Reg::ZERO; 3];
        args[..N].copy_from_slice(&given);
        Self { op, d, args, at }
    }

    /// Loads `d` from a fixed word of its class's memory.
    pub fn load(class: Class, d: Reg, from: Offset, at: Location) -> Self {
        match class {
            Class::Z => Self::new(Op::Z(ZOp::Load, from), d, [], at),
            Class::Mad => Self::new(Op::Transfer(Transfer::Load, from), d, [], at),
        }
    }

    /// Stores `value` in a fixed word, whatever the mask.
    pub fn store(class: Class, value: Reg, to: Offset, at: Location) -> Self {
        let zero = Reg::ZERO;
        match class {
            Class::Z => Self::new(Op::Z(ZOp::Store, to), zero, [value], at),
            Class::Mad => {
                Self::new(Op::Transfer(Transfer::StoreAll, to), zero, [zero, zero, value], at)
            }
        }
    }

    /// The virtual registers that it reads, each once.
    pub fn uses(&self) -> impl Iterator<Item = Reg> + use<> {
        let args = self.args;
        (0..3)
            .filter(move |&n| args[n].is_virtual() && !args[..n].contains(&args[n]))
            .map(move |n| args[n])
    }

    /// The register that it stores, if it is a store.
    pub fn stored(&self) -> Option<Reg> {
        match self.op {
            Op::Transfer(transfer, _) if transfer.stores() => Some(self.args[2]),
            Op::Z(ZOp::Store, _) => Some(self.args[0]),
            _ => None,
        }
    }

    pub fn mad_op(&self) -> Option<MadOp> {
        match self.op {
            Op::Mad(op) | Op::Loose(op) | Op::Relate(op, ..) => Some(op),
            _ => None,
        }
    }

    pub fn signals(&self) -> bool {
        self.mad_op().is_some_and(MadOp::signals)
    }

    /// Whether it works the condition stack.
    pub fn sets_mask(&self) -> bool {
        matches!(self.mad_op(), Some(MadOp::Where | MadOp::Elsewhere | MadOp::Endwhere))
    }

    /// Whether it does something else on a disabled node.
    pub fn reads_mask(&self) -> bool {
        self.signals()
            || matches!(self.mad_op(), Some(MadOp::Merge | MadOp::Test))
            || matches!(self.op, Op::Transfer(Transfer::Store, _))
    }

    /// Whether it gives the same result anywhere, from nothing.
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Constant(_) | Op::Z(ZOp::Add, _)) && self.args == [Reg::ZERO; 3]
    }
}
