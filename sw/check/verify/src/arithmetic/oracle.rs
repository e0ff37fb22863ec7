//! IEEE 754 binary32 in software: values from `rustc_apfloat`, flags as x86 raises them.

use rustc_apfloat::{
    Float, FloatConvert, Status, StatusAnd,
    ieee::{IeeeFloat, Semantics, Single},
};
use troop_spec::isa::{Flags, MadOp};

use super::Outcome;

/// The precision of binary32, with an exponent too wide to underflow.
struct Unbounded;

impl Semantics for Unbounded {
    const BITS: usize = 1 + Self::EXP_BITS + 23;
    const EXP_BITS: usize = 12;
}

type Wide = IeeeFloat<Unbounded>;

fn widen(x: Single) -> Wide {
    x.convert(&mut false).value
}

/// a × b + c.
pub fn fma(operands: [u32; 3]) -> Outcome {
    let operands @ [a, b, c] = operands.map(|bits| Single::from_bits(bits.into()));
    outcome(&operands, a.mul_add(b, c), || widen(a).mul_add(widen(b), widen(c)).value)
}

/// a / b.
pub fn divide(operands: [u32; 2]) -> Outcome {
    let operands @ [a, b] = operands.map(|bits| Single::from_bits(bits.into()));
    outcome(&operands, a / b, || (widen(a) / widen(b)).value)
}

/// √x. The library has none, so the host's serves, with an exact square to tell if it rounded.
pub fn sqrt(bits: u32) -> Outcome {
    let (x, root) = (f32::from_bits(bits), f32::from_bits(bits).sqrt());
    let status = if f64::from(root).powi(2) == f64::from(x) { Status::OK } else { Status::INEXACT };
    let [x, root] = [x, root].map(|real| Single::from_bits(real.to_bits().into()));
    outcome(&[x], status.and(root), || widen(root))
}

/// The library's own `invalid` and `underflow` are not x86's, so both are worked out here.
fn outcome(
    operands: &[Single],
    result: StatusAnd<Single>,
    unbounded: impl Fn() -> Wide,
) -> Outcome {
    let StatusAnd { status, value } = result;
    if value.is_nan() {
        let passed_on = operands.iter().any(|x| x.is_nan());
        let invalid = !passed_on || operands.iter().any(|x| x.is_signaling());
        let flags = if invalid { Flags::INVALID } else { Flags::NONE };
        return Outcome { bits: MadOp::NAN, flags };
    }
    let least = Single::smallest_normalized();
    let flags = if status.contains(Status::DIV_BY_ZERO) {
        Flags::DIVIDE_BY_ZERO
    } else if !status.contains(Status::INEXACT) {
        Flags::NONE
    } else if value.is_infinite() {
        Flags::OVERFLOW | Flags::INEXACT
    } else if value.abs() <= least && unbounded().abs() < widen(least) {
        Flags::UNDERFLOW | Flags::INEXACT
    } else {
        Flags::INEXACT
    };
    Outcome { bits: value.to_bits() as u32, flags }
}
