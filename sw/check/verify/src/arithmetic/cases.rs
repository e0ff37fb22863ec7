//! Operands that crowd where a multiply-add goes wrong. Uniform bits would almost never cancel,
//! tie, or land on the edge of the range.

use std::iter;

use rand::Rng;

use super::Case;
use crate::{SeededRng, pick, seeded};

const FRACTION: u32 = (1 << 23) - 1;
const BIAS: i32 = 127;

/// Where rounding changes its ways: half the least subnormal, that subnormal, the least normal
/// number, a power of two, and overflow.
const EDGES: [i32; 6] = [-150, -149, -127, -126, 0, 128];

/// The endless cases of `seed`.
pub fn cases(seed: u64) -> impl Iterator<Item = Case> {
    let mut rng = seeded(seed);
    iter::repeat_with(move || {
        let [a, b, c] = operands(&mut rng);
        let [swap, negate_b, negate_c] = rng.random();
        let (a, b) = if swap { (b, a) } else { (a, b) };
        let operands = [a, b ^ u32::from(negate_b) << 31, c ^ u32::from(negate_c) << 31];
        Case { operands, negate_b, negate_c }
    })
}

fn operands(rng: &mut SeededRng) -> [u32; 3] {
    let (a, mut b, mut c) = (corner(rng), corner(rng), corner(rng));
    let near = |rng: &mut SeededRng, goal: f64| {
        (goal as f32).to_bits().wrapping_add_signed(pick(rng, &[-2, -1, 0, 0, 0, 1, 2]))
    };
    let edge = 2f64.powi(pick(rng, &EDGES)) * pick(rng, &[-1.0, 1.0]);
    match rng.random_range(0..8) {
        0 => return rng.random(),
        1 => return [a, b, c],
        // A product on an edge, or near one.
        2 | 3 => b = near(rng, edge / wide(a)),
        4 => {
            let product = edge.abs().log2() as i32 + rng.random_range(-26..=26);
            b = with_exponent(rng, product - exponent(a));
        }
        // A product of about half the addend's last place: a tie, or next to one.
        5 => {
            let half = 2f64.powi(exponent(c) - pick(rng, &[24, 24, 25]));
            let sign = pick(rng, &[-1.0, 1.0]);
            return [a, near(rng, sign * half / wide(a)), c];
        }
        _ => {
            let product = rng.random_range(-126..=127);
            b = with_exponent(rng, product - exponent(a));
        }
    }
    let product = wide(a) * wide(b);
    match rng.random_range(0..8) {
        0 => {}
        1 => c &= 1 << 31,
        2 | 3 => c = near(rng, -product),
        4 => c = near(rng, edge - product),
        // Every alignment, from an addend that is all sticky to a product that is.
        _ => {
            let shift = rng.random_range(-52..=30);
            c = with_exponent(rng, exponent(a) + exponent(b) + shift);
        }
    }
    [a, b, c]
}

/// A real of any kind, often from either end of the range.
pub fn corner(rng: &mut SeededRng) -> u32 {
    let exponent = match rng.random_range(0..8) {
        0..3 => pick(rng, &[-127, -127, -127, -126, -125, -1, 0, 1, 126, 127, 128]),
        3..5 => rng.random_range(-30..=30),
        _ => rng.random_range(-126..=127),
    };
    (exponent + BIAS).cast_unsigned() << 23 | sign_and_fraction(rng)
}

/// A finite real with this exponent, or as near as there is one.
fn with_exponent(rng: &mut SeededRng, exponent: i32) -> u32 {
    let bits = sign_and_fraction(rng);
    let mantissa = wide(BIAS.cast_unsigned() << 23 | bits);
    ((mantissa * 2f64.powi(exponent.clamp(-149, 127))) as f32).to_bits()
}

/// Fractions with long runs make carries travel and sticky bits matter.
fn sign_and_fraction(rng: &mut SeededRng) -> u32 {
    let noise: u32 = rng.random();
    let (i, j): (u32, u32) = (rng.random_range(0..24), rng.random_range(0..24));
    let fraction = match rng.random_range(0..8) {
        0 => 0,
        1 => 1 << i | 1 << j,
        2 => !(1 << i),
        3 => (1u32 << i).wrapping_sub(1 << j),
        4 => noise << i,
        5 => (noise & FRACTION) >> i,
        _ => noise,
    };
    noise & 1 << 31 | fraction & FRACTION
}

fn wide(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

fn exponent(bits: u32) -> i32 {
    (bits >> 23 & 0xff).max(1).cast_signed() - BIAS
}
