//! The MAD's operations.

use super::lookup;
use crate::field::codes;

codes! {
    /// A MAD operation.
    ///
    /// Results reach register D on every node, enabled or not; `merge` keeps a disabled node's old
    /// value. Only the first four operations and `raise` set flags, and only on enabled nodes. A
    /// normal that gives a NaN gives 0x7fc00000. A lone product is `mul_sub` with C = `f0`, since
    /// adding −0 keeps the sign of a zero.
    MadOp {
        /// D = A × B + C.
        MulAdd "mul_add" = 0,
        /// D = A × (−B) + C.
        NegAdd "neg_add" = 1,
        /// D = A × B − C.
        MulSub "mul_sub" = 2,
        /// D = A × (−B) − C.
        NegSub "neg_sub" = 3,
        /// `mul_add` that raises no flag.
        QuietMulAdd "mul_add.q" = 4,
        /// `neg_add` that raises no flag.
        QuietNegAdd "neg_add.q" = 5,
        /// `mul_sub` that raises no flag.
        QuietMulSub "mul_sub.q" = 6,
        /// `neg_sub` that raises no flag.
        QuietNegSub "neg_sub.q" = 7,
        /// D = (A and B) xor C.
        Xor "and_xor" = 8,
        /// D = (A rotated left by 9, and B) xor C.
        Xor9 "and_xor.9" = 9,
        /// D = (A rotated left by 11, and B) xor C.
        Xor11 "and_xor.11" = 10,
        /// D = (A rotated left by 23, and B) xor C.
        Xor23 "and_xor.23" = 11,
        /// D = (A and B) + C, as wrapping integers.
        Sum "and_sum" = 12,
        /// D = (A rotated left by 9, and B) + C.
        Sum9 "and_sum.9" = 13,
        /// D = (A rotated left by 11, and B) + C.
        Sum11 "and_sum.11" = 14,
        /// D = (A rotated left by 23, and B) + C.
        Sum23 "and_sum.23" = 15,
        /// D = A's bits where B has ones, and C's elsewhere.
        Select "select" = 16,
        /// D = A on an enabled node, and C on a disabled one.
        Merge "merge" = 17,
        /// D = a seed for 1/A.
        Reciprocal "reciprocal" = 18,
        /// D = a seed for 1/√A.
        InverseRoot "inverse_root" = 19,
        /// D = all ones if A stands in the relation to B, else zero.
        Compare "compare" = 20,
        /// Pushes the condition stack: the node stays enabled only if the relation holds.
        Where "where" = 21,
        /// Inverts the condition on top of the stack.
        Elsewhere "elsewhere" = 22,
        /// Pops the condition stack.
        Endwhere "endwhere" = 23,
        /// Each enabled node votes on the relation, for the Z-CPU's `any` and `all`.
        Test "test" = 24,
        /// Raises the flags in the D field on each enabled node where the relation holds.
        Raise "raise" = 25,
    }
}

impl MadOp {
    /// The rotations of `and_xor` and `and_sum`, by the two low bits of the code. 9 and 23 move an
    /// exponent to the bottom of the word and back; 9 and 11 are those of xoshiro128.
    pub const ROTATIONS: [u32; 4] = [0, 9, 11, 23];
    /// How deep `where` may nest.
    pub const MAX_WHERE_DEPTH: u32 = 255;
    /// The NaN that normals give.
    pub const NAN: u32 = 0x7fc0_0000;

    /// The normal operation A × (±B) ± C.
    pub const fn normal(negate_b: bool, negate_c: bool, quiet: bool) -> Self {
        Self::ALL[negate_b as usize | (negate_c as usize) << 1 | (quiet as usize) << 2]
    }

    /// Whether it is a normal.
    #[inline]
    pub const fn is_normal(self) -> bool {
        self.code() <= Self::QuietNegSub.code()
    }

    /// Whether it is a normal that takes −B.
    #[inline]
    pub const fn negates_b(self) -> bool {
        self.is_normal() && self.code() & 1 != 0
    }

    /// Whether it is a normal that takes −C.
    #[inline]
    pub const fn negates_c(self) -> bool {
        self.is_normal() && self.code() & 2 != 0
    }

    /// Whether it may set flags.
    #[inline]
    pub const fn signals(self) -> bool {
        self.code() <= Self::NegSub.code() || matches!(self, Self::Raise)
    }

    /// Whether it writes register D.
    #[inline]
    pub const fn writes(self) -> bool {
        self.code() <= Self::Compare.code()
    }

    /// Whether the C field holds a [`Relation`](super::Relation).
    #[inline]
    pub const fn compares(self) -> bool {
        matches!(self, Self::Compare | Self::Where | Self::Test | Self::Raise)
    }

    /// Which of the registers A, B and C it reads.
    #[inline]
    pub const fn reads(self) -> [bool; 3] {
        match self {
            Self::Merge => [true, false, true],
            Self::Reciprocal | Self::InverseRoot => [true, false, false],
            Self::Elsewhere | Self::Endwhere => [false; 3],
            _ => [true, true, !self.compares()],
        }
    }

    /// The result of `and_xor`, `and_sum`, `select` or a seed; `None` for other operations.
    #[inline(always)]
    pub const fn on_bits(self, a: u32, b: u32, c: u32) -> Option<u32> {
        let masked = a.rotate_left(Self::ROTATIONS[self as usize % 4]) & b;
        match self {
            Self::Xor | Self::Xor9 | Self::Xor11 | Self::Xor23 => Some(masked ^ c),
            Self::Sum | Self::Sum9 | Self::Sum11 | Self::Sum23 => Some(masked.wrapping_add(c)),
            Self::Select => Some(a & b | c & !b),
            Self::Reciprocal => Some(lookup::reciprocal(a)),
            Self::InverseRoot => Some(lookup::inverse_root(a)),
            _ => None,
        }
    }
}
