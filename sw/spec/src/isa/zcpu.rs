//! The Z-CPU's 48 bits of a word: one instruction beside one node address.

use std::fmt;

use super::{MadWord, address, timing};
use crate::field::{codes, fields};

/// One of the Z-CPU's 32 registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ZReg(pub u8);

impl ZReg {
    /// How many there are.
    pub const COUNT: usize = 32;
    /// Always 0; writes to it are dropped.
    pub const ZERO: Self = Self(0);
}

impl fmt::Display for ZReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "z{}", self.0)
    }
}

codes! {
    /// A Z-CPU instruction, on register A and an operand X. Arithmetic wraps.
    ZOp {
        /// D = A + X.
        Add "add" = 0,
        /// D = A − X.
        Sub "sub" = 1,
        /// D = A and X.
        And "and" = 2,
        /// D = A or X.
        Or "or" = 3,
        /// D = A xor X.
        Xor "xor" = 4,
        /// D = the word number of node address A. A bounds fault unless that is below X, unsigned,
        /// and A's top byte is zero or a direction.
        Index "index" = 5,
        /// D = A shifted left by X modulo 32.
        ShiftLeft "shl" = 6,
        /// D = A shifted right by X modulo 32, unsigned.
        ShiftRight "shr" = 7,
        /// D = A shifted right by X modulo 32, signed.
        ShiftSigned "sar" = 8,
        /// D = A × X.
        Mul "mul" = 9,
        /// D = 1 if A < X, signed, else 0.
        Less "less" = 10,
        /// D = 1 if A < X, unsigned, else 0.
        Below "below" = 11,
        /// D = 1 if A = X, else 0.
        Equal "equal" = 12,
        /// D = the word of data memory at A + X.
        Load "load" = 13,
        /// D = the quotient of the last `divide`, truncated.
        Quotient "quotient" = 14,
        /// D = the remainder of the last `divide`, with the dividend's sign.
        Remainder "remainder" = 15,
        /// D = 1 if any enabled node passed the last `test`, else 0.
        Any "any" = 16,
        /// D = 1 if all enabled nodes passed the last `test`, else 0.
        All "all" = 17,
        /// Goes to word X; D = the word after the delay slot.
        Jump "jump" = 18,
        /// The word of data memory at X = A.
        Store "store" = 19,
        /// Starts the signed division A / X. A fault if X is 0, which leaves no defined results.
        Divide "divide" = 20,
        /// A bounds fault unless A < X, unsigned.
        Check "check" = 21,
        /// Halts after this word, and shows X to the host as the trap code.
        Trap "trap" = 22,
        /// Goes to the target if A = X.
        IfEqual "if_equal" = 24,
        /// Goes to the target if A ≠ X.
        IfNotEqual "if_not_equal" = 25,
        /// Goes to the target if A < X, signed.
        IfLess "if_less" = 26,
        /// Goes to the target if A ≥ X, signed.
        IfNotLess "if_not_less" = 27,
        /// Goes to the target if any enabled node passed the last `test`.
        IfAny "if_any" = 28,
        /// Goes to the target if none did.
        IfNone "if_none" = 29,
        /// Goes to the target if all did.
        IfAll "if_all" = 30,
        /// Goes to the target if one did not.
        IfNotAll "if_not_all" = 31,
    }
}

impl ZOp {
    /// The words until register D may be read; `None` if it writes no register.
    #[inline]
    pub const fn latency(self) -> Option<u32> {
        if self.code() <= Self::Index.code() {
            Some(timing::FAST)
        } else if self.code() <= Self::Jump.code() {
            Some(timing::SLOW)
        } else {
            None
        }
    }

    /// Whether it is a conditional branch, whose target takes the place of the word's address.
    #[inline]
    pub const fn is_branch(self) -> bool {
        self.code() >= Self::IfEqual.code()
    }

    /// Whether it reads the nodes' votes.
    #[inline]
    pub const fn reads_votes(self) -> bool {
        matches!(self, Self::Any | Self::All) || self.code() >= Self::IfAny.code()
    }

    /// The result, for an instruction whose result depends on A and X alone.
    #[inline]
    pub const fn evaluate(self, a: u32, x: u32) -> Option<u32> {
        Some(match self {
            Self::Add => a.wrapping_add(x),
            Self::Sub => a.wrapping_sub(x),
            Self::And => a & x,
            Self::Or => a | x,
            Self::Xor => a ^ x,
            Self::Index => a & address::LOCAL_MASK,
            Self::ShiftLeft => a.wrapping_shl(x),
            Self::ShiftRight => a.wrapping_shr(x),
            Self::ShiftSigned => (a as i32).wrapping_shr(x) as u32,
            Self::Mul => a.wrapping_mul(x),
            Self::Less => ((a as i32) < x as i32) as u32,
            Self::Below => (a < x) as u32,
            Self::Equal => (a == x) as u32,
            _ => return None,
        })
    }
}

/// The operand X of a Z-CPU instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A register.
    Register(ZReg),
    /// A number. Any will do in a word that has no transfer and no branch; elsewhere it must be
    /// [short](Operand::is_short).
    Immediate(i32),
}

impl Operand {
    /// Whether it fits beside an address or a target: a register, or −512 to 511.
    pub const fn is_short(self) -> bool {
        match self {
            Self::Register(_) => true,
            Self::Immediate(value) => z_fields::SHORT.holds_signed(value),
        }
    }
}

/// What the Z-CPU's ALU does in one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ZInstruction {
    /// The instruction.
    pub op: ZOp,
    /// Its result.
    pub d: ZReg,
    /// Its first operand.
    pub a: ZReg,
    /// Its second operand.
    pub x: Operand,
    /// Where a conditional branch goes; 0 in other instructions.
    pub target: u32,
}

impl ZInstruction {
    /// Does nothing, and is encoded as zero.
    pub const NOP: Self =
        Self::new(ZOp::Add, ZReg::ZERO, ZReg::ZERO, Operand::Register(ZReg::ZERO));

    /// An instruction other than a conditional branch.
    pub const fn new(op: ZOp, d: ZReg, a: ZReg, x: Operand) -> Self {
        Self { op, d, a, x, target: 0 }
    }
}

/// The three inputs of the address adder. In vector fashion the sum serves both MAD words, each of
/// which adds its own offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Address {
    /// One register.
    pub base: ZReg,
    /// Another.
    pub index: ZReg,
    /// A multiple of [`Address::GRAIN`], from −65,536 to 65,504.
    pub displacement: i32,
}

impl Address {
    /// The unit of the displacement.
    pub const GRAIN: i32 = 32;

    /// Splits `constant` into the nearest displacement at or below it, and the rest as an offset.
    /// `None` if it is out of reach.
    pub const fn split(constant: i32) -> Option<(i32, u8)> {
        let offset = constant.rem_euclid(Self::GRAIN);
        if z_fields::DISPLACEMENT.holds_signed(constant.div_euclid(Self::GRAIN)) {
            Some((constant - offset, offset as u8))
        } else {
            None
        }
    }

    /// The address of `word`'s transfer, given the values of the two registers.
    #[inline]
    pub const fn sum(&self, base: u32, index: u32, word: &MadWord) -> u32 {
        base.wrapping_add(index).wrapping_add_signed(self.displacement + word.offset as i32)
    }
}

fields! {
    /// The fields of the Z-CPU's 48 bits. The top 22 hold the target in a conditional branch, else
    /// the address in a word with a transfer, else the rest of a long immediate.
    z_fields {
        /// The instruction.
        OP "op" = 0..5;
        /// Set if X is an immediate.
        IMMEDIATE "immediate" = 5..6;
        /// The register of the result.
        D "d" = 6..11;
        /// The register of the first operand.
        A "a" = 11..16;
        /// X as a register.
        X "x" = 16..21;
        /// X as a short, signed immediate.
        SHORT "short" = 16..26;
        /// X as a long immediate.
        LONG "long" = 16..48;
        /// The address's first register.
        BASE "base" = 26..31;
        /// The address's second register.
        INDEX "index" = 31..36;
        /// The address's displacement, signed, in units of 32 words.
        DISPLACEMENT "displacement" = 36..48;
        /// The word that a conditional branch goes to.
        TARGET "target" = 26..48;
    }
}
