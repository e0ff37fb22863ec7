//! Any function, without its flags.

use troop_spec::isa::{Flags, MadOp, Relation};

use crate::math::Builder;

/// A [`Builder`] that gives the same bits, and raises nothing.
pub struct Quiet<'b, B>(pub &'b mut B);

impl<B: Builder> Builder for Quiet<'_, B> {
    type Value = B::Value;

    fn constant(&mut self, bits: u32) -> B::Value {
        self.0.constant(bits)
    }

    fn operate(&mut self, op: MadOp, operands: [B::Value; 3]) -> B::Value {
        let quiet = MadOp::normal(op.negates_b(), op.negates_c(), true);
        self.0.operate(if op.is_normal() { quiet } else { op }, operands)
    }

    fn compare(&mut self, a: B::Value, relation: Relation, b: B::Value) -> B::Value {
        self.0.compare(a, relation, b)
    }

    fn raise(&mut self, _: Flags, _: B::Value, _: Relation, _: B::Value) {}
}
