//! The square root and its inverse.

use troop_spec::isa::{Flags, MadOp, Relation};

use super::{
    Builder,
    steps::{EXPONENT, Steps, Word, power},
};

/// (1/√(1 − e) − 1) / e: minimax for |e| ≤ 0.02.
const INVERSE_ROOT: [f32; 3] = [0.49999997, 0.37509045, 0.3126729];

/// The operand of a function of positive numbers, moved away from both ends of the range.
pub struct Positive<V> {
    /// 2⁶⁴ for an operand below 2, and 2⁻⁶⁴ for the rest.
    pub factor: Word<V>,
    /// The operand times the factor; NaN for a negative one, for which `invalid` has been raised.
    pub scaled: Word<V>,
}

impl<V: Copy> Positive<V> {
    pub fn new<B: Builder<Value = V>>(b: &mut B, x: Word<V>) -> Self {
        // 2.0 is the exponent's top bit alone.
        let factor = b.and_xor(x, 2.0, power(64));
        let negative = b.mask(x, Relation::LESS, 0.0);
        b.flag(Flags::INVALID, x, Relation::LESS, 0.0);
        Self { factor, scaled: b.loud_mul_sub(x, factor, negative) }
    }
}

/// √x. If `strict`, IEEE 754's result and flags.
pub fn sqrt<B: Builder>(b: &mut B, x: B::Value, strict: bool) -> B::Value {
    let x = Word(x);
    let Positive { factor, scaled } = Positive::new(b, x);
    let seed = b.seed(MadOp::InverseRoot, scaled);
    // Newton's iteration on the root and on half of its inverse together.
    let (rough, half) = (b.mul(scaled, seed), b.mul(seed, 0.5));
    let error = b.neg_add(rough, half, 0.5);
    let (rough, half) = (b.mul_add(rough, error, rough), b.mul_add(half, error, half));
    let remainder = b.neg_add(rough, rough, scaled);
    let mut root = b.mul_add(remainder, half, rough);
    if strict {
        let error = b.neg_add(rough, half, 0.5);
        let half = b.mul_add(half, error, half);
        let remainder = b.neg_add(root, root, scaled);
        root = b.loud_mul_add(remainder, half, root);
    }
    let twice_root_of_factor = b.mul_add(factor, power(-31), power(-31));
    let back = b.and_xor(twice_root_of_factor, EXPONENT, EXPONENT);
    let root = b.mul(root, back);
    let zero_or_infinite = b.mask(scaled, Relation::EQUAL, x);
    b.select(x, zero_or_infinite, root).0
}

/// 1/√x.
pub fn isqrt<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let Positive { factor, scaled } = Positive::new(b, x);
    let seed = b.seed(MadOp::InverseRoot, scaled);
    // A seed is short enough for its square to be exact.
    let square = b.mul(seed, seed);
    let error = b.neg_add(scaled, square, 1.0);
    let series = b.mul_add(error, INVERSE_ROOT[2], INVERSE_ROOT[1]);
    let series = b.mul_add(error, series, INVERSE_ROOT[0]);
    let step = b.mul(seed, error);
    let inverse = b.mul_add(step, series, seed);
    let root_of_factor = b.mul_add(factor, power(-32), power(-32));
    let inverse = b.mul(inverse, root_of_factor);
    b.flag(Flags::DIVIDE_BY_ZERO, x, Relation::EQUAL, 0.0);
    let zero_or_infinite = b.mask(scaled, Relation::EQUAL, x);
    let the_other = b.and_xor(x, u32::MAX, EXPONENT);
    b.select(the_other, zero_or_infinite, inverse).0
}
