//! The modulus and the quotient of complex numbers. Powers of two keep their squares within range, and
//! change no bit where the plain formulas would have stayed there too.

use troop_spec::isa::Relation;

use super::{
    Builder, divide, sqrt,
    steps::{EXPONENT, Steps, Word, WordOf, power},
};

/// √(x² + y²).
pub fn hypot<B: Builder>(b: &mut B, x: B::Value, y: B::Value, strict: bool) -> B::Value {
    let parts = [x, y].map(Word);
    let size = b.squares(&parts);
    let large = b.mask(size, Relation::GREATER, power(100));
    let small = b.mask(size, Relation::LESS, power(-100));
    let [factor, back] = [1, -1].map(|way| {
        let unless_large = b.select(power(100 * way), small, 1.0);
        b.select(power(-70 * way), large, unless_large)
    });
    let [x, y] = parts.map(|part| b.loud_mul_sub(part, factor, 0.0));
    let norm = products(b, [x, x], 1.0, [y, y]);
    let root = sqrt(b, norm.0, strict);
    b.loud_mul_sub(Word(root), back, 0.0).0
}

/// The real (0) or imaginary (1) part of (p + qi) / (r + si).
pub fn complex_quotient<B: Builder>(
    b: &mut B,
    parts: [B::Value; 4],
    part: usize,
    strict: bool,
) -> B::Value {
    // Unless one is large, all four are lifted, so that no product that matters is subnormal.
    let parts = parts.map(Word);
    let lift = b.lift(&parts);
    let [p, q, r, s] = parts.map(|part| b.loud_mul_sub(part, lift, 0.0));

    // Both sides are multiplied by a conjugate of the divisor whose larger part is from ¼ to ½.
    let [of_r, of_s] = [r, s].map(|part| b.and_xor(part, EXPONENT, 0.0));
    let r_is_larger = b.mask(of_r, Relation::GREATER, of_s);
    let exponent = b.select(of_r, r_is_larger, of_s);
    let subnormal = b.mask(exponent, Relation::EQUAL, 0.0);
    let inverse = b.and_xor(exponent, EXPONENT, EXPONENT);
    let inverse = b.select(power(127), subnormal, inverse);
    let scale = b.mul(inverse, 0.125);
    let [c, d] = [r, s].map(|part| b.loud_mul_sub(part, scale, 0.0));

    let dividend = match part {
        0 => products(b, [p, c], 1.0, [q, d]),
        _ => products(b, [q, c], -1.0, [p, d]),
    };
    let divisor = products(b, [r, c], 1.0, [s, d]);
    divide(b, dividend.0, divisor.0, strict)
}

/// One product plus `sign` times another. Each is rounded, so that equal ones cancel.
fn products<B: Builder>(b: &mut B, x: [WordOf<B>; 2], sign: f32, y: [WordOf<B>; 2]) -> WordOf<B> {
    let [x, y] = [x, y].map(|[one, other]| b.loud_mul_sub(one, other, 0.0));
    b.loud_mul_add(y, sign, x)
}
