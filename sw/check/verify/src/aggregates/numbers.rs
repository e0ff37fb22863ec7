//! The values that the suite sends, and plain arithmetic to check the results with.

use std::{cmp::Ordering, fmt::Debug};

use rand::Rng;
use troop_afapi::Value;

use crate::{SeededRng, pick};

/// What kind of values a round has.
#[derive(Clone, Copy)]
pub enum Style {
    /// Any bits.
    Random,
    /// The ends of the range and their neighbours; for reals also NaNs and subnormals.
    Extreme,
    /// Short ones of either sign, with many ties.
    Small,
    /// For reals, a sum that depends on its order. For integers, values that differ only low down.
    Delicate,
    /// Nothing but zeros, of either sign.
    Zero,
}

impl Style {
    pub const ALL: [Self; 5] =
        [Self::Random, Self::Extreme, Self::Small, Self::Delicate, Self::Zero];
}

pub trait Number: Value + Debug {
    /// Of sums, products, maxima and minima.
    const IDENTITIES: [Self; 4];

    fn make(style: Style, count: usize, rng: &mut SeededRng) -> Vec<Self>;
    fn bits(self) -> u64;
    fn order(self, other: Self) -> Ordering;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($kind:ty)+) => {$(
        impl Number for $kind {
            const IDENTITIES: [Self; 4] = [0, 1, Self::MIN, Self::MAX];

            fn make(style: Style, count: usize, rng: &mut SeededRng) -> Vec<Self> {
                let common: Self = rng.random();
                let make = |_| match style {
                    Style::Random => rng.random(),
                    Style::Extreme => pick(rng, &[Self::MIN, Self::MIN + 1, Self::MAX, Self::MAX - 1, 0, !0]),
                    Style::Small => rng.random_range(0..5_i8).wrapping_sub(2 * i8::from(Self::MIN != 0)) as Self,
                    Style::Delicate => common ^ rng.random_range(0..8),
                    Style::Zero => 0,
                };
                (0..count).map(make).collect()
            }

            fn bits(self) -> u64 { self as u64 }
            fn order(self, other: Self) -> Ordering { self.cmp(&other) }
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
            fn lesser(self, other: Self) -> Self { self.min(other) }
            fn greater(self, other: Self) -> Self { self.max(other) }
        }
    )+};
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64);

macro_rules! reals {
    ($($kind:ty)+) => {$(
        impl Number for $kind {
            const IDENTITIES: [Self; 4] = [0.0, 1.0, Self::NEG_INFINITY, Self::INFINITY];

            fn make(style: Style, count: usize, rng: &mut SeededRng) -> Vec<Self> {
                let extremes = [Self::NAN, Self::from_bits(!0 >> 1), Self::INFINITY, Self::MAX, Self::from_bits(1), 0.0];
                let make = |process: usize| match (style, pick(rng, &[1.0, -1.0])) {
                    (Style::Random, _) => Self::from_bits(rng.random()),
                    (Style::Extreme, sign) => pick(rng, &extremes).copysign(sign),
                    (Style::Small, sign) => sign * pick(rng, &[0.0, 0.5, 3.0]),
                    (Style::Delicate, _) => [1e16, 1.0, -1e16, 1.0][process % 4],
                    (Style::Zero, sign) => sign * 0.0,
                };
                (0..count).map(make).collect()
            }

            fn bits(self) -> u64 { self.to_bits().into() }
            fn plus(self, other: Self) -> Self { self + other }
            fn times(self, other: Self) -> Self { self * other }
            fn greater(self, other: Self) -> Self { -(-self).lesser(-other) }

            fn order(self, other: Self) -> Ordering {
                self.partial_cmp(&other).unwrap_or(self.is_nan().cmp(&other.is_nan()))
            }

            fn lesser(self, other: Self) -> Self {
                let wins = self.is_nan() || self < other || (self == other && self.is_sign_negative());
                if wins { self } else { other }
            }
        }
    )+};
}

reals!(f32 f64);
