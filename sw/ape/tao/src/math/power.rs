//! xʸ, as e to the y ln |x|. That exponent may be 100, so it is kept as a sum of two reals.

use troop_spec::isa::{Flags, Relation};

use super::{
    Builder,
    exponential::{Binade, EXP, LN_2_TAIL, Reduced},
    steps::{SIGN, Steps, Word, WordOf, power},
};

/// ln 2 in two parts. The first is short, so that its product with an exponent is exact.
const LN_2: [f32; 2] = [45_426.0 * power(-16), 1.4286068e-6];
const TWELFTH: f32 = 1.0 / 12.0;
/// (2 atanh(u/2) − u) / u³ − `TWELFTH` in u²: minimax for |u| ≤ 0.3432.
const ATANH: [f32; 4] = [-3.7617536e-9, 0.0125001045, 0.0022294829, 0.0004605603];
/// An even number so large that this power of any size but 1 is out of range.
const VAST: f32 = power(40);

/// xʸ, with the special cases of C.
pub fn pow<B: Builder>(b: &mut B, x: B::Value, y: B::Value) -> B::Value {
    let (x, y) = (Word(x), Word(y));
    let [size, unbounded] = [x, y].map(|it| b.and_xor(it, !SIGN, 0.0));
    let vast = b.mask(unbounded, Relation::GREATER, VAST);
    let bounded = b.select(VAST, vast, unbounded);
    let (odd, fractional) = parity(b, bounded);

    let factor = b.and_xor(size, 2.0, power(64));
    let scaled = b.loud_mul_sub(size, factor, 0.0);
    let binade = Binade::new(b, factor, scaled);
    let (high, low) = logarithm(b, &binade);
    let (special, limit) = binade.limit(b, size, scaled);
    let high = b.select(limit, special, high);

    let if_fractional = b.and_xor(x, fractional, 0.0);
    let base = b.select(0.0, special, if_fractional);
    b.flag(Flags::INVALID, base, Relation::LESS, 0.0);
    let undefined = b.mask(base, Relation::LESS, 0.0);
    let (is_zero, y_if_finite) = (b.mask(x, Relation::EQUAL, 0.0), b.mul_add(y, 0.0, y));
    let power_of_zero = b.and_xor(y_if_finite, is_zero, 0.0);
    b.flag(Flags::DIVIDE_BY_ZERO, power_of_zero, Relation::LESS, 0.0);

    let times = b.and_xor(y, SIGN, bounded);
    let small = b.mul_add(times, low, undefined);
    let exponent = b.mul_add(times, high, small);
    let lost = b.mul_sub(times, high, exponent);
    let lost = b.add(lost, small);
    let infinite_with_y = b.mul_add(unbounded, power(-126), 1.0);
    let unbounded = b.mul(exponent, infinite_with_y);
    let result = exponential(b, exponent, lost, unbounded);

    let sign = b.and_xor(odd, SIGN, 0.0);
    let result = b.and_xor(x, sign, result);
    let (of_one, to_zero) = (b.mask(x, Relation::EQUAL, 1.0), b.mask(y, Relation::EQUAL, 0.0));
    let is_one = b.select(of_one, of_one, to_zero);
    b.select(1.0, is_one, result).0
}

/// Whether a size is an odd number, and whether it is no whole number at all.
fn parity<B: Builder>(b: &mut B, size: WordOf<B>) -> (WordOf<B>, WordOf<B>) {
    let sum = b.add(size, power(24));
    let even = b.sub(sum, power(24));
    // Exact, so it speaks up only for a signalling NaN.
    let offset = b.loud_mul_sub(size, 1.0, even);
    let distance = b.and_xor(offset, !SIGN, 0.0);
    let between = b.neg_add(distance, distance, distance);
    (b.mask(distance, Relation::EQUAL, 1.0), b.mask(between, Relation::GREATER, 0.0))
}

/// Two reals whose sum is k ln 2 + ln(1 + f) to 33 bits. That is 2 atanh(u/2), for u = f / (1 + f/2).
fn logarithm<B: Builder>(b: &mut B, binade: &Binade<B::Value>) -> (WordOf<B>, WordOf<B>) {
    let &Binade { k, f } = binade;
    let (half, divisor) = (b.mul(f, 0.5), b.mul_add(f, 0.5, 1.0));
    let inverse = b.inverse(divisor);
    let u = b.mul(f, inverse);
    let remainder = b.sub(f, u);
    let remainder = b.neg_add(u, half, remainder);
    let u_lost = b.mul(remainder, inverse);

    let square = b.mul(u, u);
    let square_lost = b.mul_sub(u, u, square);
    let cube = b.mul(square, u);
    let cube_lost = b.mul_sub(square, u, cube);
    let cube_lost = b.mul_add(square_lost, u, cube_lost);

    let head = b.mul_add(cube, TWELFTH, u);
    let taken = b.sub(u, head);
    let low = b.mul_add(cube, TWELFTH, taken);
    let low = b.mul_add(cube_lost, TWELFTH, low);
    // The derivative is 1 / (1 − u²/4).
    let slope = b.mul_add(square, 0.2575, 1.0);
    let low = b.mul_add(u_lost, slope, low);
    let low = b.mul_add(k, LN_2[1], low);
    let fourth = b.mul(square, square);
    let series = b.polynomial(square, fourth, &ATANH);

    let high = b.mul_add(k, LN_2[0], head);
    let taken = b.mul_sub(k, LN_2[0], high);
    let head_lost = b.add(taken, head);
    let low = b.add(low, head_lost);
    (high, b.mul_add(cube, series, low))
}

/// e to the `x` + `lost`, close enough to be exact if it is a real. Where `unbounded` is infinite
/// the result is a limit, which neither overflows nor underflows.
fn exponential<B: Builder>(
    b: &mut B,
    x: WordOf<B>,
    lost: WordOf<B>,
    unbounded: WordOf<B>,
) -> WordOf<B> {
    let reduced = Reduced::new(b, x);
    let Reduced { above, below, k, r, .. } = reduced;
    let lost = b.select(0.0, above, lost);
    let lost = b.select(0.0, below, lost);
    let lost = b.neg_add(k, LN_2_TAIL, lost);

    let head = b.add(r, 1.0);
    let taken = b.sub(1.0, head);
    let tail = b.add(taken, r);
    let square = b.mul(r, r);
    let series = b.polynomial(r, square, &EXP);
    let tail = b.mul_add(square, series, tail);
    let rough = b.add(head, tail);
    let tail = b.mul_add(lost, rough, tail);
    let series = b.add(head, tail);

    let vanishes = b.mask(unbounded, Relation::EQUAL, f32::NEG_INFINITY);
    let (scaled, scale) = reduced.factors(b, series);
    let scale = b.select(0.0, vanishes, scale);
    let excess = b.and_xor(unbounded, above, 0.0);
    b.loud_mul_add(scaled, scale, excess)
}
