//! The inverses of the circular functions. Each is some quarter turns and an odd series.

use std::f32::consts::FRAC_PI_2;

use troop_spec::isa::Relation;

use super::{
    Builder, sqrt,
    steps::{SIGN, Steps, Word, WordOf, power},
};

/// (atan t − t) / t³ in t²: minimax for |t| ≤ 1, nudged so that 4 atan 1 is π.
const ARCTANGENT: [f32; 9] = [
    -0.333333,
    0.19998534,
    -0.14264102,
    0.10951506,
    -0.08401581,
    0.057927188,
    -0.031148853,
    0.010899621,
    -0.0017903767,
];
/// (asin t − t) / t³ in t²: minimax for |t| ≤ ½.
const ARCSINE: [f32; 5] = [0.16666754, 0.07495252, 0.04547604, 0.024152089, 0.042211816];
/// What `FRAC_PI_2` leaves of π/2.
const QUARTER_TURN_TAIL: f32 = -4.371139e-8;

/// The angle of the point (x, y), from −π to π.
pub fn atan2<B: Builder>(b: &mut B, y: B::Value, x: B::Value) -> B::Value {
    let (x, y) = (Word(x), Word(y));
    let [across, up] = [x, y].map(|part| b.and_xor(part, !SIGN, 0.0));
    let steep = b.mask(up, Relation::GREATER, across);
    let (lesser, greater) = (b.select(across, steep, up), b.select(up, steep, across));
    let slope = ratio(b, lesser, greater);

    let side = b.and_xor(x, SIGN, 1.0);
    let unless_steep = b.sub(1.0, side);
    let quarters = b.select(1.0, steep, unless_steep);
    let sense = b.and_xor(steep, SIGN, side);
    let signed = b.and_xor(sense, SIGN, slope);
    let square = b.mul(slope, slope);
    let angle = arc(b, quarters, signed, square, &ARCTANGENT);
    b.and_xor(y, SIGN, angle).0
}

/// atan x.
pub fn atan<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let one = b.constant(1f32.to_bits());
    atan2(b, x, one)
}

/// asin x; beyond ±1, NaN and `invalid`.
pub fn asin<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let Halved { size, outer, square, root } = Halved::new(b, x);
    let quarters = b.and_xor(outer, 1.0, 0.0);
    let twice = b.mul(root, -2.0);
    let signed = b.select(twice, outer, size);
    let angle = arc(b, quarters, signed, square, &ARCSINE);
    b.and_xor(x, SIGN, angle).0
}

/// acos x; beyond ±1, NaN and `invalid`.
pub fn acos<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let Halved { outer, square, root, .. } = Halved::new(b, x);
    let side = b.and_xor(x, SIGN, 2.0);
    let if_outer = b.neg_add(side, 0.5, 1.0);
    let quarters = b.select(if_outer, outer, 1.0);
    let (twice, negated) = (b.mul(root, side), b.and_xor(x, u32::MAX, SIGN));
    let signed = b.select(twice, outer, negated);
    arc(b, quarters, signed, square, &ARCSINE).0
}

/// A sine of at most ½. Above that it is the half angle's, by acos |x| = 2 asin √((1 − |x|) / 2).
struct Halved<V> {
    /// |x|.
    size: Word<V>,
    /// Whether that is above ½.
    outer: Word<V>,
    /// The square of the sine.
    square: Word<V>,
    /// √((1 − |x|) / 2).
    root: Word<V>,
}

impl<V: Copy> Halved<V> {
    fn new<B: Builder<Value = V>>(b: &mut B, x: Word<V>) -> Self {
        let size = b.and_xor(x, !SIGN, 0.0);
        let outer = b.mask(size, Relation::GREATER, 0.5);
        let (rest, plain) = (b.loud_neg_add(size, 0.5, 0.5), b.mul(x, x));
        let root = Word(sqrt(b, rest.0, false));
        Self { size, outer, square: b.select(rest, outer, plain), root }
    }
}

/// `quarters` π/2 + t (1 + `square` × the polynomial in `square`).
fn arc<B: Builder>(
    b: &mut B,
    quarters: WordOf<B>,
    t: WordOf<B>,
    square: WordOf<B>,
    terms: &[f32],
) -> WordOf<B> {
    let (cube, fourth) = (b.mul(t, square), b.mul(square, square));
    let series = b.polynomial(square, fourth, &terms[1..]);
    let series = b.mul_add(square, series, terms[0]);
    let head = b.mul_add(quarters, FRAC_PI_2, t);
    let taken = b.mul_sub(quarters, FRAC_PI_2, head);
    let lost = b.add(taken, t);
    let tail = b.mul_add(quarters, QUARTER_TURN_TAIL, lost);
    let tail = b.mul_add(cube, series, tail);
    b.add(head, tail)
}

/// The quotient of two sizes, where 0/0 is 0 and ∞/∞ is 1. Only a signalling NaN raises a flag.
fn ratio<B: Builder>(b: &mut B, lesser: WordOf<B>, greater: WordOf<B>) -> WordOf<B> {
    let lesser = b.loud_mul_sub(lesser, 1.0, 0.0);
    let large = b.mask(greater, Relation::GREATER, power(60));
    let factor = b.select(power(-8), large, power(40));
    let (dividend, divisor) = (b.mul(lesser, factor), b.loud_mul_sub(greater, factor, 0.0));
    let inverse = b.inverse(divisor);
    let rough = b.mul(dividend, inverse);
    let remainder = b.neg_add(rough, divisor, dividend);
    let quotient = b.mul_add(remainder, inverse, rough);

    let zero_or_infinite = b.mask(divisor, Relation::EQUAL, greater);
    let both_infinite = b.mask(lesser, Relation::EQUAL, f32::INFINITY);
    let zero_or_nan = b.mul(lesser, 0.0);
    let limit = b.select(1.0, both_infinite, zero_or_nan);
    b.select(limit, zero_or_infinite, quotient)
}
