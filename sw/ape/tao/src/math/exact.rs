//! The functions that raise no flag.

use troop_spec::isa::Relation;

use super::{
    Builder,
    steps::{FRACTION, ROUNDER, SIGN, Steps, Word, WordOf, power},
};

/// |x|.
pub fn abs<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    b.and_xor(Word(x), !SIGN, 0.0).0
}

/// The largest whole number not above x, with the sign of x.
pub fn floor<B: Builder>(b: &mut B, x: B::Value) -> B::Value {
    let x = Word(x);
    let rounder = b.and_xor(x, SIGN, power(23));
    let sum = b.add(x, rounder);
    let nearest = b.sub(sum, rounder);
    let above = b.mask(nearest, Relation::GREATER, x);
    let excess = b.and_xor(above, 1.0, 0.0);
    let whole = b.sub(nearest, excess);
    let size = b.and_xor(x, !SIGN, 0.0);
    let has_fraction = b.mask(size, Relation::LESS, power(23));
    let changing_bits = b.and_xor(has_fraction, !SIGN, 0.0);
    b.select(whole, changing_bits, x).0
}

/// The lesser, in either order: −0 is below +0, and a NaN wins.
pub fn min<B: Builder>(b: &mut B, x: B::Value, y: B::Value) -> B::Value {
    let (x, y) = (Word(x), Word(y));
    let bits_of_either = b.select(x, x, y);
    choose(b, x, Relation::LESS, y, bits_of_either).0
}

/// The greater, in either order: +0 is above −0, and a NaN wins.
pub fn max<B: Builder>(b: &mut B, x: B::Value, y: B::Value) -> B::Value {
    let (x, y) = (Word(x), Word(y));
    // Of equal operands this changes only y = −0 beside x = +0.
    let nudged = b.mul_add(x, power(-126), y);
    choose(b, x, Relation::GREATER, y, nudged).0
}

/// Whichever stands in the relation to the other, or else `tie`.
fn choose<B: Builder>(
    b: &mut B,
    x: WordOf<B>,
    relation: Relation,
    y: WordOf<B>,
    tie: WordOf<B>,
) -> WordOf<B> {
    let (x_wins, y_wins) = (b.mask(x, relation, y), b.mask(y, relation, x));
    let unless_y = b.select(x, x_wins, tie);
    b.select(y, y_wins, unless_y)
}

/// What x + y loses in rounding, by Knuth's two-sum; a NaN if the sum is not finite.
pub fn residue<B: Builder>(b: &mut B, x: B::Value, y: B::Value) -> B::Value {
    let (x, y) = (Word(x), Word(y));
    let sum = b.add(x, y);
    let y_taken = b.sub(sum, x);
    let x_taken = b.sub(sum, y_taken);
    let (x_lost, y_lost) = (b.sub(x, x_taken), b.sub(y, y_taken));
    b.add(x_lost, y_lost).0
}

/// The real nearest to the 32-bit integer with these bits.
pub fn from_integer<B: Builder>(b: &mut B, bits: B::Value) -> B::Value {
    let [upper, lower] = integer_parts(b, bits);
    b.add(Word(upper), Word(lower)).0
}

/// Two reals whose sum is that integer. Its upper 23 bits and its lower 9 each become the fraction of one.
pub fn integer_parts<B: Builder>(b: &mut B, bits: B::Value) -> [B::Value; 2] {
    let upper = b.and_xor_23(Word(bits), FRACTION, ROUNDER);
    let lower = b.and_xor(Word(bits), 0x1ff, power(23));
    let upper = b.mul_sub(upper, 512.0, 512.0 * ROUNDER + power(23));
    [upper.0, lower.0]
}
