//! The functions on a [`Scalar`], against the host's own arithmetic.
//!
//! A sweep takes one in [`stride`] of all 2³² operands. `TROOP_STRIDE=1` takes them all.

mod accuracy;
mod complex;
mod costs;
mod pairs;
mod random;
mod rounded;

use troop_spec::isa::Flags;

use super::*;

/// The flags that a run warns of. Every function raises these exactly when IEEE 754 would.
const WARNED: Flags = Flags(Flags::INVALID.0 | Flags::DIVIDE_BY_ZERO.0 | Flags::OVERFLOW.0);

fn real(bits: u32) -> f32 {
    f32::from_bits(bits)
}

fn evaluate(function: impl FnOnce(&mut Scalar) -> u32) -> (f32, Flags) {
    let mut scalar = Scalar::default();
    (real(function(&mut scalar)), scalar.flags)
}

fn same(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Both signs of a few fractions at every exponent: zeros, infinities and both kinds of NaN too.
fn landmarks() -> impl Iterator<Item = u32> + Clone {
    let fractions = [0, 1, 0x35_04f3, 0x40_0000, 0x7f_ffff];
    (0..512).flat_map(move |top| fractions.map(|fraction| top << 23 | fraction))
}

fn stride() -> usize {
    std::env::var("TROOP_STRIDE").map_or(8191, |text| text.parse().expect("a positive number"))
}

/// The landmarks, and one word in each stride.
fn sweep() -> impl Iterator<Item = u32> {
    landmarks().chain((0..=u32::MAX).step_by(stride()))
}

/// The [`WARNED`] flags of a function whose value at `operands` is `exact`.
fn warnings(operands: &[f32], exact: f64) -> Flags {
    let signalling = operands.iter().any(|x| x.is_nan() && x.to_bits() & 1 << 22 == 0);
    if signalling || exact.is_nan() && !operands.iter().any(|x| x.is_nan()) {
        Flags::INVALID
    } else if (exact as f32).is_finite() || !operands.iter().all(|x| x.is_finite()) {
        Flags::NONE
    } else if operands.contains(&0.0) {
        Flags::DIVIDE_BY_ZERO
    } else {
        Flags::OVERFLOW
    }
}

/// How far `found` is from `exact` in units of the last place, after checking that it has the right
/// sign, is the right infinity or NaN, and comes with the right flags.
fn error(operands: &[f32], (found, flags): (f32, Flags), exact: f64) -> f64 {
    let rounded = exact as f32;
    let may_underflow = found.abs() <= f32::MIN_POSITIVE && exact.abs() < 1.0;
    assert!(
        Flags(flags.0 & WARNED.0) == warnings(operands, exact)
            && (may_underflow || !flags.intersects(Flags::UNDERFLOW)),
        "{operands:?} gives {found:e} and raises {flags:?}"
    );
    if !rounded.is_finite() || exact == 0.0 {
        assert!(same(found, rounded), "{operands:?} gives {found:e}, not {rounded:e}");
        return 0.0;
    }
    let right_sign = found.is_sign_negative() == exact.is_sign_negative();
    assert!(found.is_finite() && right_sign, "{operands:?} gives {found:e}, not {rounded:e}");
    let binade = f64::from_bits(exact.to_bits() & 0x7ff << 52).max(f32::MIN_POSITIVE.into());
    (f64::from(found) - exact).abs() / (binade * f64::from(f32::EPSILON))
}
