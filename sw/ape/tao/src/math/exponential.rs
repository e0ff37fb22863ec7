//! The exponential and the logarithm.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use troop_spec::isa::{Flags, Relation};

use super::{
    Builder,
    root::Positive,
    steps::{EXPONENT, FRACTION, ROUNDER, SIGN, Steps, Word},
};

/// (eʳ − 1 − r) / r²: minimax for |r| ≤ ln 2 / 2.
const EXP: [f32; 5] = [0.49999994, 0.16666521, 0.041668262, 0.00836867, 0.0013820912];
/// (ln(1 + f) − f) / f²: minimax for √½ ≤ 1 + f ≤ √2.
const LOG: [f32; 8] = [
    -0.4999999,
    0.33333945,
    -0.25001773,
    0.19962235,
    -0.16570395,
    0.149165,
    -0.14307174,
    0.08737681,
];
/// What `LN_2` leaves of ln 2.
const LN_2_TAIL: f32 = -1.9046542e-9;
/// From here up eˣ overflows.
const HIGHEST: f32 = 89.0;
/// From here down it rounds to zero.
const LOWEST: f32 = -104.0;

/// eˣ, as 2ᵏ eʳ.
pub fn exp<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let above = b.mask(x, Relation::GREATER | Relation::UNORDERED, HIGHEST);
    let below = b.mask(x, Relation::LESS, LOWEST);
    let excess = b.and_xor(x, above, 0.0);
    let x = b.select(HIGHEST, above, x);
    let x = b.select(LOWEST, below, x);

    // 2ᵏ may be no real, so k is found in two parts: x rounded, and the rest.
    let first = b.add(x, ROUNDER);
    let less_first = b.sub(2.0 * ROUNDER, first);
    let second = b.mul_add(x, LOG2_E, less_first);
    let k = b.sub(second, less_first);
    let r = b.neg_add(k, LN_2, x);
    let r = b.neg_add(k, LN_2_TAIL, r);

    let square = b.mul(r, r);
    let series = b.polynomial(r, square, &EXP);
    let series = b.mul_add(square, series, r);
    let series = b.add(series, 1.0);
    let scaled = b.and_sum_23(second, SIGN | EXPONENT, series);
    let scale = b.and_sum_23(first, SIGN | EXPONENT, 1.0);
    // An infinite or NaN addend takes the place of the overflow.
    b.loud_mul_add(scaled, scale, excess).0
}

/// ln x, as k ln 2 + ln(1 + f).
pub fn log<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let Positive { factor, scaled } = Positive::new(b, x);
    // Mantissas from √2 up carry into the exponent.
    let carried = b.and_sum(scaled, u32::MAX, 1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
    let mantissa = b.and_sum(carried, FRACTION, FRAC_1_SQRT_2);
    let exponent = b.and_xor_9(carried, 0xff, ROUNDER);
    let bias = b.and_xor_9(factor, 0xff, ROUNDER);
    let k = b.sub(exponent, bias);

    let f = b.sub(mantissa, 1.0);
    let square = b.mul(f, f);
    let series = b.polynomial(f, square, &LOG);
    let series = b.mul_add(square, series, f);
    let logarithm = b.mul_add(k, LN_2, series);

    b.flag(Flags::DIVIDE_BY_ZERO, x, Relation::EQUAL, 0.0);
    let special = b.mask(scaled, Relation::EQUAL | Relation::UNORDERED, x);
    let limit = b.mul_add(k, f32::INFINITY, scaled);
    b.select(limit, special, logarithm).0
}
