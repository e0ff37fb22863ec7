//! What a node finds out about reals: exception flags and relations.

use std::{cmp::Ordering, ops};

use crate::field::fields;

fields! {
    /// The sticky exception flags of a node.
    raised {
        /// An operand was a signalling NaN, or the result has no meaning.
        INVALID "invalid" = 0..1;
        /// A finite number was divided by zero.
        DIVIDE_BY_ZERO "divide_by_zero" = 1..2;
        /// The rounded result is too large.
        OVERFLOW "overflow" = 2..3;
        /// The result is inexact, and tiny after rounding.
        UNDERFLOW "underflow" = 3..4;
        /// The result was rounded.
        INEXACT "inexact" = 4..5;
    }
}

/// A set of exception flags, laid out as in [`raised`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// See [`raised::INVALID`].
    pub const INVALID: Self = Self(raised::INVALID.mask() as u8);
    /// See [`raised::DIVIDE_BY_ZERO`].
    pub const DIVIDE_BY_ZERO: Self = Self(raised::DIVIDE_BY_ZERO.mask() as u8);
    /// See [`raised::OVERFLOW`].
    pub const OVERFLOW: Self = Self(raised::OVERFLOW.mask() as u8);
    /// See [`raised::UNDERFLOW`].
    pub const UNDERFLOW: Self = Self(raised::UNDERFLOW.mask() as u8);
    /// See [`raised::INEXACT`].
    pub const INEXACT: Self = Self(raised::INEXACT.mask() as u8);
    /// Every flag.
    pub const ALL: Self = Self((1 << raised::ALL.len()) - 1);

    /// Whether the two sets share a flag.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A comparison of two reals, as the set of outcomes for which it holds. It raises no flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relation(pub u8);

impl Relation {
    /// A < B.
    pub const LESS: Self = Self(1);
    /// A = B; the two zeros are equal.
    pub const EQUAL: Self = Self(2);
    /// A > B.
    pub const GREATER: Self = Self(4);
    /// A or B is a NaN.
    pub const UNORDERED: Self = Self(8);
    /// Holds for any operands.
    pub const ALWAYS: Self = Self(15);

    /// Whether it holds between two reals, given as their bits.
    pub fn holds(self, a: u32, b: u32) -> bool {
        let outcome = match f32::from_bits(a).partial_cmp(&f32::from_bits(b)) {
            Some(Ordering::Less) => Self::LESS,
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        };
        self.0 & outcome.0 != 0
    }
}

impl ops::BitOr for Relation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl ops::Not for Relation {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ Self::ALWAYS.0)
    }
}
