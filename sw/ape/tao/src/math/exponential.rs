//! The exponential, the logarithm and the hyperbolic tangent.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use troop_spec::isa::{Flags, Relation};

use super::{
    Builder,
    root::Positive,
    steps::{EXPONENT, FRACTION, ROUNDER, SIGN, Steps, Word, WordOf, power},
};

/// (eʳ − 1 − r) / r²: minimax for |r| ≤ ln 2 / 2.
pub const EXP: [f32; 5] = [0.49999994, 0.16666521, 0.041668262, 0.00836867, 0.0013820912];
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
pub const LN_2_TAIL: f32 = -1.9046542e-9;
/// From here up eˣ overflows.
const HIGHEST: f32 = 89.0;
/// From here down it rounds to zero.
const LOWEST: f32 = -104.0;
/// From here up even the least real times eˣ overflows.
const HIGHEST_SCALED: f32 = 194.0;
/// (tanh x − x) / x³ in x²: minimax for |x| ≤ `TANH_SERIES`.
const TANH: [f32; 5] = [-0.33333284, 0.13331486, -0.053743172, 0.020649707, -0.0057161977];
const TANH_SERIES: f32 = 0.625;
/// From here up tanh x rounds to 1.
const TANH_FLAT: f32 = 10.0;

/// An exponent, held within range, as k ln 2 + r.
#[derive(Clone, Copy)]
pub struct Reduced<V> {
    /// Whether it was too high, or a NaN.
    pub above: Word<V>,
    pub below: Word<V>,
    pub k: Word<V>,
    /// Exact, and so short of k × `LN_2_TAIL`.
    pub r: Word<V>,
    /// 2ᵏ may be no real, so k is found in two parts. Each is the lowest bits of its word.
    parts: [Word<V>; 2],
}

impl<V: Copy> Reduced<V> {
    pub fn new<B: Builder<Value = V>>(b: &mut B, x: Word<V>) -> Self {
        Self::up_to(b, x, HIGHEST, 1.0)
    }

    /// The first part of k is `share` times x, rounded.
    fn up_to<B: Builder<Value = V>>(b: &mut B, x: Word<V>, highest: f32, share: f32) -> Self {
        let above = b.mask(x, Relation::GREATER | Relation::UNORDERED, highest);
        let below = b.mask(x, Relation::LESS, LOWEST);
        let x = b.select(highest, above, x);
        let x = b.select(LOWEST, below, x);

        let first = b.mul_add(x, share, ROUNDER);
        let less_first = b.sub(2.0 * ROUNDER, first);
        let second = b.mul_add(x, LOG2_E, less_first);
        let k = b.sub(second, less_first);
        Self { above, below, k, r: b.neg_add(k, LN_2, x), parts: [first, second] }
    }

    /// eʳ.
    fn series<B: Builder<Value = V>>(self, b: &mut B) -> Word<V> {
        let r = b.neg_add(self.k, LN_2_TAIL, self.r);
        let square = b.mul(r, r);
        let series = b.polynomial(r, square, &EXP);
        let series = b.mul_add(square, series, r);
        b.add(series, 1.0)
    }

    /// Two reals whose product is 2ᵏ × `series`. The second is a power of two.
    pub fn factors<B: Builder<Value = V>>(self, b: &mut B, series: Word<V>) -> (Word<V>, Word<V>) {
        let [first, second] = self.parts;
        (b.and_sum_23(second, SIGN | EXPONENT, series), b.and_sum_23(first, SIGN | EXPONENT, 1.0))
    }
}

/// eˣ, as 2ᵏ eʳ.
pub fn exp<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let reduced = Reduced::new(b, x);
    let excess = b.and_xor(x, reduced.above, 0.0);
    let series = reduced.series(b);
    let (scaled, scale) = reduced.factors(b, series);
    // An infinite or NaN addend takes the place of the overflow.
    b.loud_mul_add(scaled, scale, excess).0
}

/// eˣ times a sine or a cosine, which overflows only if the product does. A zero stays as it is.
pub fn scaled_exp<B: Builder>(b: &mut B, x: B::Value, factor: B::Value) -> B::Value {
    // With the lift, the second part of k runs from −122 to 124, and the first from −64 to 120.
    const SHARE: f32 = 0.62;
    const LIFT: i32 = 36;
    let (x, factor) = (Word(x), Word(factor));
    let reduced = Reduced::up_to(b, x, HIGHEST_SCALED, SHARE);
    let series = reduced.series(b);
    let lowered = b.mul(series, power(-LIFT));
    let (scaled, scale) = reduced.factors(b, lowered);
    let vanishes = b.mask(x, Relation::EQUAL, f32::NEG_INFINITY);
    let lift = b.select(0.0, vanishes, power(LIFT));
    let lifted = b.mul(factor, lift);
    let excess = b.and_xor(x, reduced.above, 0.0);
    // Exact, so it speaks up only for a signalling NaN.
    let excess = b.loud_mul_sub(excess, 1.0, 0.0);
    let excess = b.mul(excess, factor);
    let product = b.loud_mul_add(lifted, scale, excess);
    let product = b.loud_mul_sub(product, scaled, 0.0);
    let is_zero = b.mask(factor, Relation::EQUAL, 0.0);
    b.select(factor, is_zero, product).0
}

/// tanh x, as 1 − 2 / (e²ˣ + 1) where that does not cancel.
pub fn tanh<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let size = b.and_xor(x, !SIGN, 0.0);
    let flat = b.mask(size, Relation::GREATER, TANH_FLAT);
    let bounded = b.select(TANH_FLAT, flat, size);
    let twice = b.loud_mul_sub(bounded, 2.0, 0.0);
    let grown = Word(exp(b, twice.0));
    let divisor = b.add(grown, 1.0);
    let inverse = b.inverse(divisor);
    let error = b.neg_add(divisor, inverse, 1.0);
    let inverse = b.mul_add(inverse, error, inverse);
    let far = b.neg_add(inverse, 2.0, 1.0);

    let square = b.mul(size, size);
    let (cube, fourth) = (b.mul(size, square), b.mul(square, square));
    let series = b.polynomial(square, fourth, &TANH);
    let near = b.mul_add(cube, series, size);
    let is_far = b.mask(size, Relation::GREATER, TANH_SERIES);
    let result = b.select(far, is_far, near);
    b.and_xor(x, SIGN, result).0
}

/// A positive number as 2ᵏ (1 + f), with √½ ≤ 1 + f < √2.
pub struct Binade<V> {
    pub k: Word<V>,
    pub f: Word<V>,
}

impl<V: Copy> Binade<V> {
    /// Of the number that is `scaled` by `factor`, as in [`Positive`].
    pub fn new<B: Builder<Value = V>>(b: &mut B, factor: Word<V>, scaled: Word<V>) -> Self {
        // Mantissas from √2 up carry into the exponent.
        let carried = b.and_sum(scaled, u32::MAX, 1f32.to_bits() - FRAC_1_SQRT_2.to_bits());
        let mantissa = b.and_sum(carried, FRACTION, FRAC_1_SQRT_2);
        let exponent = b.and_xor_9(carried, 0xff, ROUNDER);
        let bias = b.and_xor_9(factor, 0xff, ROUNDER);
        Self { k: b.sub(exponent, bias), f: b.sub(mantissa, 1.0) }
    }

    /// Whether the number `x` is 0, ∞ or a NaN, and its logarithm if so.
    pub fn limit<B: Builder<Value = V>>(
        &self,
        b: &mut B,
        x: Word<V>,
        scaled: Word<V>,
    ) -> (WordOf<B>, WordOf<B>) {
        let special = b.mask(scaled, Relation::EQUAL | Relation::UNORDERED, x);
        (special, b.mul_add(self.k, f32::INFINITY, scaled))
    }
}

/// ln x, as k ln 2 + ln(1 + f).
pub fn log<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let Positive { factor, scaled } = Positive::new(b, x);
    let binade @ Binade { k, f } = Binade::new(b, factor, scaled);
    let square = b.mul(f, f);
    let series = b.polynomial(f, square, &LOG);
    let series = b.mul_add(square, series, f);
    let logarithm = b.mul_add(k, LN_2, series);

    b.flag(Flags::DIVIDE_BY_ZERO, x, Relation::EQUAL, 0.0);
    let (special, limit) = binade.limit(b, x, scaled);
    b.select(limit, special, logarithm).0
}
