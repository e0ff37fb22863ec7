//! MAD operations on constants, done when compiling.

use troop_spec::isa::MadOp;

use super::{Care, ir::Op};

/// The result of `op`, unless it has a flag to raise or depends on the mask.
pub fn fold(op: Op, [a, b, c]: [u32; 3], care: Care) -> Option<u32> {
    match op {
        Op::Relate(MadOp::Compare, relation, _) => Some(if relation.holds(a, b) { !0 } else { 0 }),
        Op::Mad(op) | Op::Loose(op) if op.is_normal() => {
            let signed = |bits: u32, negate: bool| f32::from_bits(bits ^ u32::from(negate) << 31);
            let (a, b, c) =
                (signed(a, false), signed(b, op.negates_b()), signed(c, op.negates_c()));
            let result = a.mul_add(b, c);
            let only_inexact = result.is_finite() && result.abs() > f32::MIN_POSITIVE;
            let silent =
                !op.signals() || is_exact(a, b, c, result) || only_inexact && !care.every_flag;
            silent.then_some(if result.is_nan() { MadOp::NAN } else { result.to_bits() })
        }
        Op::Mad(op) => op.on_bits(a, b, c),
        _ => None,
    }
}

fn is_exact(a: f32, b: f32, c: f32, result: f32) -> bool {
    let (product, c, result) = (f64::from(a) * f64::from(b), f64::from(c), f64::from(result));
    // The product is exact. A sum is, if taking either term from it leaves the other.
    product + c == result && result - product == c && result - c == product
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_is_left_for_the_machine_to_raise() {
        let normal = |operands: [f32; 3], every_flag| {
            let care = Care { every_flag, in_order: false };
            fold(Op::Loose(MadOp::MulAdd), operands.map(f32::to_bits), care).map(f32::from_bits)
        };
        assert_eq!(normal([1.5, 3.0, -0.5], true), Some(4.0));
        assert_eq!(normal([1.0, 1.0, 1e-30], true), None);
        assert_eq!(normal([1.0, 1.0, 1e-30], false), Some(1.0));
        assert_eq!(normal([1e30, 1e30, 0.0], false), None);
        assert_eq!(normal([1e-30, 1e-30, 0.0], false), None);
        assert_eq!(normal([f32::INFINITY, 0.0, 0.0], false), None);
    }
}
