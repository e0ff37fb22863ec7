//! One MAD on the host, to fold the functions of constants to the bits that a node would give.

use troop_spec::isa::{Flags, MadOp, Relation};

use super::Builder;

/// A [`Builder`] that carries out each operation at once, on an enabled node.
#[derive(Debug, Default)]
pub struct Scalar {
    /// The flags raised so far.
    pub flags: Flags,
}

impl Builder for Scalar {
    type Value = u32;

    #[inline]
    fn constant(&mut self, bits: u32) -> u32 {
        bits
    }

    #[inline]
    fn operate(&mut self, op: MadOp, [a, b, c]: [u32; 3]) -> u32 {
        if !op.is_normal() {
            return op.on_bits(a, b, c).unwrap_or(a);
        }
        let signed = |bits: u32, negate: bool| f32::from_bits(bits ^ u32::from(negate) << 31);
        let operands = [signed(a, false), signed(b, op.negates_b()), signed(c, op.negates_c())];
        let result = operands[0].mul_add(operands[1], operands[2]);
        if op.signals() {
            self.flags = self.flags | flags(operands, result);
        }
        if result.is_nan() { MadOp::NAN } else { result.to_bits() }
    }

    #[inline]
    fn compare(&mut self, a: u32, relation: Relation, b: u32) -> u32 {
        if relation.holds(a, b) { u32::MAX } else { 0 }
    }

    #[inline]
    fn raise(&mut self, flags: Flags, a: u32, relation: Relation, b: u32) {
        if relation.holds(a, b) {
            self.flags = self.flags | flags;
        }
    }
}

/// The flags of the multiply-add that gave `result`.
fn flags(operands: [f32; 3], result: f32) -> Flags {
    if result.is_nan() {
        let signalling = |x: &f32| x.is_nan() && x.to_bits() & 1 << 22 == 0;
        let passed_on = operands.iter().any(|x| x.is_nan()) && !operands.iter().any(signalling);
        return if passed_on { Flags::NONE } else { Flags::INVALID };
    }
    if result.is_infinite() {
        let finite = operands.iter().all(|x| x.is_finite());
        return if finite { Flags::OVERFLOW | Flags::INEXACT } else { Flags::NONE };
    }
    // In double precision the product is exact, and `sum + error` is the exact result.
    let [a, b, c] = operands.map(f64::from);
    let sum = a * b + c;
    let part = sum - c;
    let error = (a * b - part) + (c - (sum - part));
    if f64::from(result) == sum && error == 0.0 {
        return Flags::NONE;
    }
    let least_not_tiny = f64::from(f32::MIN_POSITIVE) * (1.0 - f64::from(f32::EPSILON) / 4.0);
    let tiny = (sum.abs(), error * sum.signum()) < (least_not_tiny, 0.0);
    if tiny { Flags::UNDERFLOW | Flags::INEXACT } else { Flags::INEXACT }
}
