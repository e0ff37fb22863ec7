//! The sine, the cosine and the tangent. They differ only in their last steps, so a compiler that
//! merges equal operations gives all for little more than one.

use std::f32::consts::FRAC_2_PI;

use troop_spec::isa::{Flags, Relation};

use super::{
    Builder, divide,
    steps::{ROUNDER, SIGN, Steps, Word, WordOf, power},
};

/// π/2 in three parts, all positive so that −0 keeps its sign.
const QUARTER_TURN: [u32; 3] = [0x3fc9_0fda, 0x33a2_2168, 0x27c2_34c4];
/// (r − sin r) / r³ in r²: minimax for |r| ≤ 0.83, as far past π/4 as `FRAC_2_PI` lets r stray.
const SINE: [f32; 3] = [0.1666665, -0.008331838, 0.00019473334];
/// (cos r − 1) / r² in r², likewise.
const COSINE: [f32; 4] = [-0.5, 0.041666638, -0.0013886951, 2.4392224e-5];
/// The largest angle. Beyond it reals lie an eighth of a radian apart.
const LIMIT: f32 = power(20);

/// sin x for |x| ≤ 2²⁰; beyond that, NaN and `invalid`.
pub fn sin<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let (turns, sine, cosine) = reduce(b, Word(x));
    turn(b, turns, sine, cosine).0
}

/// cos x for |x| ≤ 2²⁰; beyond that, NaN and `invalid`.
pub fn cos<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let (turns, sine, cosine) = reduce(b, Word(x));
    let turns = b.add(turns, 1.0);
    turn(b, turns, sine, cosine).0
}

/// tan x for |x| ≤ 2²⁰; beyond that, NaN and `invalid`.
pub fn tan<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let (turns, sine, cosine) = reduce(b, Word(x));
    let odd = is_odd(b, turns);
    let negated = b.and_xor(cosine, u32::MAX, SIGN);
    let (dividend, divisor) = (b.select(negated, odd, sine), b.select(sine, odd, cosine));
    divide(b, dividend.0, divisor.0, false)
}

/// For x = k π/2 + r: a word that ends in the bits of k, sin r and cos r.
fn reduce<B: Builder>(b: &mut B, x: WordOf<B>) -> (WordOf<B>, WordOf<B>, WordOf<B>) {
    let size = b.mul(x, x);
    b.flag(Flags::INVALID, size, Relation::GREATER, LIMIT * LIMIT);
    let beyond = b.mask(size, Relation::GREATER, LIMIT * LIMIT);

    let turns = b.mul_add(x, FRAC_2_PI, ROUNDER);
    let k = b.sub(turns, ROUNDER);
    // Exact within the limit, so it speaks up only for a signalling NaN.
    let r = b.loud_neg_add(k, QUARTER_TURN[0], x);
    let r = b.neg_add(k, QUARTER_TURN[1], r);
    // Taking the third part from r would round it twice. It matters only where sin r ≈ r.
    let tail = b.mul(k, QUARTER_TURN[2]);

    let square = b.mul_add(r, r, beyond);
    let cube = b.mul(square, r);
    let series = horner(b, square, &SINE);
    let shortfall = b.mul_add(cube, series, tail);
    let sine = b.sub(r, shortfall);
    let series = horner(b, square, &COSINE);
    (turns, sine, b.mul_add(square, series, 1.0))
}

fn horner<B: Builder>(b: &mut B, x: WordOf<B>, terms: &[f32]) -> WordOf<B> {
    let (lower, top) = terms.split_at(terms.len() - 2);
    let top = b.mul_add(x, top[1], top[0]);
    lower.iter().rfold(top, |sum, &term| b.mul_add(x, sum, term))
}

fn is_odd<B: Builder>(b: &mut B, turns: WordOf<B>) -> WordOf<B> {
    let lowest_bit = b.and_xor(turns, 1, 0.0);
    b.mask(lowest_bit, Relation::GREATER, 0.0)
}

/// sin(k π/2 + r).
fn turn<B: Builder>(b: &mut B, turns: WordOf<B>, sine: WordOf<B>, cosine: WordOf<B>) -> WordOf<B> {
    let odd = is_odd(b, turns);
    let value = b.select(cosine, odd, sine);
    // No rotation takes bit 1 to the sign; a carry takes it the rest of the way.
    let sign = b.and_sum_23(turns, 1 << 24, SIGN - (1 << 24));
    b.and_xor(sign, SIGN, value)
}
