//! The normal operation and its flags, on a row of nodes. Nothing branches on a lane, so that the compiler
//! can use vectors.
//!
//! A host without a fused multiply-add goes by way of doubles. A product of two singles is exact as a
//! double. The sum is then rounded to odd, which a second rounding to a single turns into the correctly
//! rounded result (Boldo and Melquiond, 2008). The flags are always found that way, but seldom needed:
//! once a node has `inexact`, most operations cannot raise anything new.

use troop_spec::isa::{Flags, MadOp};

/// The least magnitude that rounds to a normal number even with an unbounded exponent.
const TINY: f64 = f32::MIN_POSITIVE as f64 * (1.0 - 1.0 / (1 << 25) as f64);
/// 2⁻⁹⁹. A product that comes near an addend this large has no bit below the least subnormal.
const LEAST_CANCELLING: f32 = f32::from_bits((127 - 99) << 23);

/// A × B + C, rounded once. A NaN is not yet the machine's own.
#[inline(always)]
pub fn multiply_add<const FUSED: bool>(a: f32, b: f32, c: f32) -> f32 {
    if FUSED { a.mul_add(b, c) } else { rounded_to_odd(a, b, c) as f32 }
}

/// Whether a result shows that no flag but `inexact` was raised.
#[inline(always)]
pub fn is_ordinary(result: f32) -> bool {
    // Adding 1 takes the greatest exponent, and the three least, to below 4.
    result.to_bits().wrapping_add(f32::MIN_POSITIVE.to_bits()) & 0x7e00_0000 != 0
}

/// Whether it is plain that nothing was rounded, as with the zeros that fields start from.
#[inline(always)]
pub fn is_plainly_exact(a: f32, b: f32, c: f32, result: f32) -> bool {
    ((a == 0.0) | (b == 0.0)) & result.is_finite() | (result == 0.0) & (c.abs() >= LEAST_CANCELLING)
}

#[inline(always)]
pub fn canonical(result: f32) -> u32 {
    if result.is_nan() { MadOp::NAN } else { result.to_bits() }
}

/// The bits of the [`Flags`] that the operation raises.
#[inline(always)]
pub fn flags(a: f32, b: f32, c: f32, result: f32) -> u32 {
    let odd = rounded_to_odd(a, b, c);
    let inexact = odd.is_finite() & (f64::from(result) != odd);
    let signals = |x: f32| x.is_nan() & (x.to_bits() & MadOp::NAN != MadOp::NAN);
    let has_nan = a.is_nan() | b.is_nan() | c.is_nan();
    let raise = |flag: Flags, condition: bool| u32::from(flag.0) * u32::from(condition);
    raise(Flags::INEXACT, inexact)
        | raise(Flags::OVERFLOW, inexact & result.is_infinite())
        | raise(Flags::UNDERFLOW, inexact & (odd.abs() < TINY))
        | raise(Flags::INVALID, result.is_nan() & !has_nan | signals(a) | signals(b) | signals(c))
}

/// A × B + C cut towards zero, with its last bit set if anything was lost.
#[inline(always)]
fn rounded_to_odd(a: f32, b: f32, c: f32) -> f64 {
    let (x, y) = (f64::from(a) * f64::from(b), f64::from(c));
    let sum = x + y;
    let y_share = sum - x;
    let error = (x - (sum - y_share)) + (y - y_share);
    // The error of a sum that is not finite is a NaN.
    let lost = u64::from(error.abs() > 0.0);
    let overshot = (error.to_bits() ^ sum.to_bits()) >> 63 & lost;
    f64::from_bits((sum.to_bits() - overshot) | lost)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    const ONE: u32 = 0x3f80_0000;
    const MINUS_ZERO: u32 = 0x8000_0000;
    const INFINITY: u32 = 0x7f80_0000;

    /// Also checks that the short cuts hide no flag.
    fn by_doubles(operands: [u32; 3]) -> (u32, Flags) {
        let [a, b, c] = operands.map(f32::from_bits);
        let result = multiply_add::<false>(a, b, c);
        let raised = Flags(flags(a, b, c, result) as u8);
        let is_dull = is_ordinary(result);
        assert!(!is_dull || raised | Flags::INEXACT == Flags::INEXACT, "{operands:08x?}");
        assert!(!is_plainly_exact(a, b, c, result) || raised == Flags::NONE, "{operands:08x?}");
        (canonical(result), raised)
    }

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
            // All cancels but 2⁻¹⁵⁰.
            ([0x3f80_0001, 0x0b80_0001, 0x8b80_0002], 0, lost),
            ([0x7f7f_ffff, 0x4000_0000, 0], INFINITY, Flags::INEXACT | Flags::OVERFLOW),
            ([INFINITY, ONE, ONE], INFINITY, Flags::NONE),
            ([0, INFINITY, ONE], MadOp::NAN, Flags::INVALID),
            ([0, INFINITY, 0xffc0_0001], MadOp::NAN, Flags::NONE),
            ([ONE, ONE, 0x7f80_0001], MadOp::NAN, Flags::INVALID),
        ] {
            assert_eq!(by_doubles(operands), (result, flags), "{operands:08x?}");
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
            let (result, _) = by_doubles([a, b, c].map(f32::to_bits));
            assert_eq!(result, expected, "{a:e} × {b:e} + {c:e}");
        }
    }
}
