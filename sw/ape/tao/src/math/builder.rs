//! What the functions are written against.

use troop_spec::isa::{Flags, MadOp, Relation};

/// Something that takes MAD operations in order: the compiler's IR, or an evaluator.
pub trait Builder {
    /// The contents of a register, never overwritten.
    type Value: Copy;

    /// These bits, on every node.
    fn constant(&mut self, bits: u32) -> Self::Value;

    /// A normal, a bit operation or a seed, exactly as given: not to be fused or reordered.
    /// Operands that `op` does not read are the constant 0.
    fn operate(&mut self, op: MadOp, operands: [Self::Value; 3]) -> Self::Value;

    /// All ones where `a` stands in the relation to `b`, else zero.
    fn compare(&mut self, a: Self::Value, relation: Relation, b: Self::Value) -> Self::Value;

    /// Raises `flags` where `a` stands in the relation to `b`.
    fn raise(&mut self, flags: Flags, a: Self::Value, relation: Relation, b: Self::Value);
}
