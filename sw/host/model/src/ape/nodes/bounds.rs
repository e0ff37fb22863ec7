//! When a normal can raise no flag but `inexact`, whatever the lane.
//!
//! It cannot underflow if the exact result has no bit below the least subnormal, 2⁻¹⁴⁹. That holds for any
//! addition, and for a product of *coarse* numbers, which have no bit below 2⁻⁷⁴. It cannot overflow if
//! its terms are small enough. A row is *tame* if a look at it has shown it to be coarse and small. From there
//! on, the optimiser carries a [`Bound`] through the sums, and asks for another look only when that runs out.

use super::step::MAX_TERMS;

/// The exponents of tame numbers other than zero.
const TAME: std::ops::Range<u32> = 127 - 51..127 + 48;
/// A sum is at most 2 to this power times its largest term.
const GROWTH: u8 = (MAX_TERMS + 1).next_power_of_two().ilog2() as u8;
/// The greatest size of a term.
const MAX_SIZE: u8 = 127 - GROWTH;

#[inline(always)]
pub fn is_wild(bits: u32) -> bool {
    let size = bits << 1;
    (size != 0) & (size.wrapping_sub(TAME.start << 24) >= (TAME.end - TAME.start) << 24)
}

/// What is known of a value, for as long as every look has found a tame row.
#[derive(Clone, Copy)]
pub struct Bound {
    /// It is below 2 to this power.
    size: u8,
    is_coarse: bool,
}

impl Bound {
    pub const UNKNOWN: Self = Self { size: u8::MAX, is_coarse: false };
    pub const TAME: Self = Self { size: (TAME.end - 127) as u8, is_coarse: true };

    /// Whether it can be a factor, or else a term by itself.
    pub fn suffices(self, is_factor: bool) -> bool {
        if is_factor { self.is_coarse && self.size <= MAX_SIZE / 2 } else { self.size <= MAX_SIZE }
    }

    pub fn times(self, other: Self) -> Self {
        Self { size: self.size + other.size, is_coarse: false }
    }

    /// That of either term.
    pub fn or(self, other: Self) -> Self {
        Self { size: self.size.max(other.size), is_coarse: self.is_coarse && other.is_coarse }
    }

    /// That of a sum of such terms.
    pub fn summed(self) -> Self {
        Self { size: self.size + GROWTH, ..self }
    }
}
