//! The normal operation and its flags, by way of doubles, so that no host's FMA is relied on.
//!
//! A product of two singles is exact as a double. The sum is then rounded to odd, which a second
//! rounding to a single turns into the correctly rounded result (Boldo and Melquiond, 2008).

use troop_spec::isa::{Flags, MadOp};

/// The bits of a double below the half unit of a single.
const BELOW_HALF: u64 = (1 << 28) - 1;
/// The least magnitude that rounds to a normal number even with an unbounded exponent.
const TINY: f64 = f32::MIN_POSITIVE as f64 * (1.0 - 1.0 / (1 << 25) as f64);

/// A × B + C, rounded once, and the flags that it raises.
#[inline]
pub fn multiply_add(a: u32, b: u32, c: u32) -> (u32, Flags) {
    let [x, y, addend] = [widen(a), widen(b), widen(c)];
    let product = x * y;
    let sum = product + addend;
    let ordinary = (f64::from(f32::MIN_POSITIVE)..f64::from(f32::MAX)).contains(&sum.abs());
    if ordinary && sum.to_bits() & BELOW_HALF != 0 {
        // Neither a single nor half way between two, so the first rounding cannot have mattered.
        return ((sum as f32).to_bits(), Flags::INEXACT);
    }
    if !sum.is_finite() {
        return not_finite(sum, [a, b, c]);
    }

    let odd = round_to_odd(product, addend, sum);
    let rounded = odd as f32;
    let flags = if f64::from(rounded) == odd {
        Flags::NONE
    } else if rounded.is_infinite() {
        Flags::INEXACT | Flags::OVERFLOW
    } else if odd.abs() < TINY {
        Flags::INEXACT | Flags::UNDERFLOW
    } else {
        Flags::INEXACT
    };
    (rounded.to_bits(), flags)
}

#[inline]
fn widen(bits: u32) -> f64 {
    f32::from_bits(bits).into()
}

/// `x + y` cut towards zero, with its last bit set if anything was lost; `sum` is the nearest.
#[inline]
fn round_to_odd(x: f64, y: f64, sum: f64) -> f64 {
    let y_share = sum - x;
    let error = (x - (sum - y_share)) + (y - y_share);
    if error == 0.0 {
        return sum;
    }
    let overshot = error.is_sign_negative() != sum.is_sign_negative();
    f64::from_bits((sum.to_bits() - u64::from(overshot)) | 1)
}

#[cold]
fn not_finite(sum: f64, operands: [u32; 3]) -> (u32, Flags) {
    if sum.is_infinite() {
        return ((sum as f32).to_bits(), Flags::NONE);
    }
    let is_nan = |bits: u32| f32::from_bits(bits).is_nan();
    let signalling = operands.iter().any(|&bits| is_nan(bits) && bits & MadOp::NAN != MadOp::NAN);
    let invalid = signalling || !operands.into_iter().any(is_nan);
    (MadOp::NAN, if invalid { Flags::INVALID } else { Flags::NONE })
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const ONE: u32 = 0x3f80_0000;
    const MINUS_ZERO: u32 = 0x8000_0000;
    const INFINITY: u32 = 0x7f80_0000;

    #[test]
    fn corners() {
        let lost = Flags::INEXACT | Flags::UNDERFLOW;
        for (operands, result, flags) in [
            ([0, 0x998a_3664, MINUS_ZERO], MINUS_ZERO, Flags::NONE),
            ([0x8080_0000, ONE, 0x0080_0000], 0, Flags::NONE),
            ([ONE, 0x3fc0_0000, 0xc000_0000], 0xbf00_0000, Flags::NONE),
            // Both round up to the least normal, but only the first is tiny after rounding.
            ([0x0080_0000, 0x3f7f_ffff, MINUS_ZERO], 0x0080_0000, lost),
            ([0x0080_0001, 0x3f7f_fffe, MINUS_ZERO], 0x0080_0000, Flags::INEXACT),
            ([1, 1, ONE], ONE, Flags::INEXACT),
            ([1, 1, 0], 0, lost),
            ([0x7f7f_ffff, 0x4000_0000, 0], INFINITY, Flags::INEXACT | Flags::OVERFLOW),
            ([INFINITY, ONE, ONE], INFINITY, Flags::NONE),
            ([0, INFINITY, ONE], MadOp::NAN, Flags::INVALID),
            ([0, INFINITY, 0xffc0_0001], MadOp::NAN, Flags::NONE),
            ([ONE, ONE, 0x7f80_0001], MadOp::NAN, Flags::INVALID),
        ] {
            let [a, b, c] = operands;
            assert_eq!(multiply_add(a, b, c), (result, flags), "{operands:08x?}");
        }
    }

    #[test]
    fn agrees_with_the_standard_library() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..500_000 {
            // Short fractions make ties, where rounding twice would go wrong.
            let [a, b, c] = [(); 3].map(|()| {
                let bits = random.random::<u32>() & u32::MAX << random.random_range(0..24);
                f32::from_bits(bits ^ random.random_range(0..2))
            });
            let expected = a.mul_add(b, c);
            let expected = if expected.is_nan() { MadOp::NAN } else { expected.to_bits() };
            let (result, _) = multiply_add(a.to_bits(), b.to_bits(), c.to_bits());
            assert_eq!(result, expected, "{a:e} × {b:e} + {c:e}");
        }
    }
}
