//! Division.

use troop_spec::isa::{Flags, MadOp, Relation};

use super::{
    Builder,
    steps::{EXPONENT, SIGN, Steps, Word, WordOf, power},
};

/// `x / y`. If `strict`, IEEE 754's result and flags. Otherwise one of the two reals beside the
/// quotient, which is the quotient itself if that is a real.
pub fn divide<B: Builder>(b: &mut B, x: B::Value, y: B::Value, strict: bool) -> B::Value {
    // Once lifted, a remainder cannot underflow, and y is subnormal only if the quotient overflows.
    let lift = b.lift(&[Word(y), Word(x)]);
    let [x, y] = [x, y].map(|it| b.loud_mul_sub(Word(it), lift, 0.0));
    // y = mantissa / scale, with the mantissa in [2, 4). The scale of 0 is ∞ and that of ∞ is 0,
    // so multiplying by it gives IEEE's results and `invalid` for both.
    let mantissa = b.select(2.0, SIGN | EXPONENT, y);
    let scale = b.and_xor(y, SIGN | EXPONENT, EXPONENT);
    let (high, low) = reciprocal(b, mantissa, strict);
    let tail = b.mul(x, low);
    let unscaled = b.mul_add(x, high, tail);
    let y_is_nan = b.mask(y, Relation::UNORDERED, y);
    let quotient = b.loud_mul_sub(unscaled, scale, y_is_nan);
    flag_infinite_scale(b, x, y, scale);
    if !strict {
        return quotient.0;
    }

    // The remainder is exact. Its correction comes to half a unit in the last place only at a
    // tie, so the last step rounds rightly, subnormal or not.
    let remainder = b.neg_add(quotient, y, x);
    let nan_if_infinite = b.mul(quotient, 0.0);
    let tail = b.mul_add(remainder, low, nan_if_infinite);
    let correction = b.loud_mul_add(remainder, high, tail);
    let rounded = b.loud_mul_add(correction, scale, quotient);
    let inexact = b.mask(correction, Relation::LESS | Relation::GREATER, 0.0);
    b.select(rounded, inexact, quotient).0
}

/// Two positive reals whose sum is within 2⁻²⁵ of 1/`mantissa`, relatively.
fn reciprocal<B: Builder>(b: &mut B, mantissa: WordOf<B>, above: bool) -> (WordOf<B>, WordOf<B>) {
    let seed = b.seed(MadOp::Reciprocal, mantissa);
    // Aiming a little low keeps the second part positive, and so x = ∞ from giving ∞ − ∞.
    let error = b.neg_add(mantissa, seed, 1.0 - power(-22));
    let high = b.mul_add(seed, error, seed);
    let error = b.neg_add(mantissa, high, 1.0);
    // The closest that a quotient comes to a tie, with a divisor of all ones, needs a sum that
    // errs upwards.
    let slope = if above { b.add(high, error) } else { high };
    (high, b.mul(slope, error))
}

/// The flags that multiplying by an infinite scale, that of a zero or subnormal y, leaves out.
fn flag_infinite_scale<B: Builder>(b: &mut B, x: WordOf<B>, y: WordOf<B>, scale: WordOf<B>) {
    let y_if_x_is_finite = b.mul_add(x, 0.0, y);
    let x_is_zero = b.mask(x, Relation::EQUAL, 0.0);
    b.flag(Flags::DIVIDE_BY_ZERO, y_if_x_is_finite, Relation::EQUAL, x_is_zero);
    let mantissa = b.mul(y_if_x_is_finite, scale);
    b.flag(Flags::OVERFLOW | Flags::INEXACT, mantissa, Relation::EQUAL, f32::INFINITY);
}
