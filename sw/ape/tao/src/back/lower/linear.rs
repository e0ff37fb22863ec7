//! Integers as sums of multiples of registers, which is what lets addresses fold.

use std::ops::{Add, Mul, Sub};

use crate::back::ir::Reg;

/// A constant plus multiples of registers, wrapping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i32,
    /// By rising register, with no factor of zero.
    pub terms: Vec<(Reg, i32)>,
}

impl Linear {
    pub fn as_constant(&self) -> Option<i32> {
        self.terms.is_empty().then_some(self.constant)
    }
}

impl From<i32> for Linear {
    fn from(constant: i32) -> Self {
        Self { constant, terms: Vec::new() }
    }
}

impl From<Reg> for Linear {
    fn from(register: Reg) -> Self {
        let terms = if register == Reg::ZERO { Vec::new() } else { vec![(register, 1)] };
        Self { constant: 0, terms }
    }
}

impl<T: Into<Linear>> Add<T> for Linear {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant = self.constant.wrapping_add(other.constant);
        for (register, factor) in other.terms {
            match self.terms.binary_search_by_key(&register, |term| term.0) {
                Ok(found) => self.terms[found].1 = self.terms[found].1.wrapping_add(factor),
                Err(place) => self.terms.insert(place, (register, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl<T: Into<Linear>> Sub<T> for Linear {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().mul(-1))
    }
}

impl Mul<i32> for Linear {
    type Output = Self;

    fn mul(mut self, factor: i32) -> Self {
        self.constant = self.constant.wrapping_mul(factor);
        self.terms.iter_mut().for_each(|term| term.1 = term.1.wrapping_mul(factor));
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

/// The least and the greatest value that an integer can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub least: i64,
    pub most: i64,
}

impl Span {
    pub const ANY: Self = Self { least: i32::MIN as i64, most: i32::MAX as i64 };

    pub fn new(least: i64, most: i64) -> Self {
        Self { least, most }
    }

    /// From `least` to `most`, if nothing between them wraps.
    pub fn unwrapped(least: i128, most: i128) -> Option<Self> {
        Some(Self::new(i32::try_from(least).ok()?.into(), i32::try_from(most).ok()?.into()))
    }

    pub fn is_below(self, extent: u32) -> bool {
        self.least >= 0 && self.most < extent.into()
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.least.min(other.least), self.most.max(other.most))
    }

    pub fn times(self, other: Self) -> Self {
        let corners = [self.least, self.most].map(|a| [a * other.least, a * other.most]);
        let corners = corners.as_flattened().iter().map(|&corner| i128::from(corner));
        let (least, most) = corners.fold((i128::MAX, i128::MIN), |(a, b), c| (a.min(c), b.max(c)));
        Self::unwrapped(least, most).unwrap_or(Self::ANY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_cancel_and_wrap() {
        let (i, j) = (Reg(3), Reg(4));
        let sum = (Linear::from(j) + i + 2) * 3 - Linear::from(j) * 3;
        assert_eq!(sum, Linear { constant: 6, terms: vec![(i, 3)] });
        assert_eq!((sum * (1 << 16) * (1 << 16)).as_constant(), Some(0));
    }

    #[test]
    fn a_product_that_may_wrap_may_be_anything() {
        assert_eq!(Span::new(-2, 3).times(Span::new(-5, 4)), Span::new(-15, 12));
        assert_eq!(Span::new(0, 1 << 16).times(Span::new(0, 1 << 15)), Span::ANY);
    }
}
