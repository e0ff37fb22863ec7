//! The exact functions of doubles. Each value has one form, so the leading reals decide unless they are equal.

use troop_spec::isa::Relation;

use super::{Double, DoubleOf, Quiet, corrected};
use crate::math::{
    self, Builder,
    steps::{SIGN, Steps, Word},
};

/// Two reals that compare as x and y do.
pub fn comparands<B: Builder>(b: &mut B, x: DoubleOf<B>, y: DoubleOf<B>) -> [B::Value; 2] {
    let is_tie = b.mask(Word(x.high), Relation::EQUAL, Word(y.high));
    [x, y].map(|it| {
        let [high, low] = it.words(b).map(Word);
        b.select(low, is_tie, high).0
    })
}

pub fn abs<B: Builder>(b: &mut B, x: DoubleOf<B>) -> DoubleOf<B> {
    x.map(|word| b.and_xor(Word(x.high), SIGN, Word(word)).0)
}

pub fn floor<B: Builder>(b: &mut B, x: DoubleOf<B>) -> DoubleOf<B> {
    let [high, low] = x.words(b).map(|word| Word(math::floor(b, word)));
    let is_whole = b.mask(high, Relation::EQUAL, Word(x.high));
    let low = b.and_xor(low, is_whole, 0.0);
    corrected(&mut Quiet(b), high, low, true)
}

pub fn min<B: Builder>(b: &mut B, x: DoubleOf<B>, y: DoubleOf<B>) -> DoubleOf<B> {
    let high = math::min(b, x.high, y.high);
    Double::new([high, low_of_winner(b, x, Relation::LESS, y)])
}

pub fn max<B: Builder>(b: &mut B, x: DoubleOf<B>, y: DoubleOf<B>) -> DoubleOf<B> {
    let high = math::max(b, x.high, y.high);
    Double::new([high, low_of_winner(b, x, Relation::GREATER, y)])
}

/// The second word of x if that stands in the relation to y, and else y's; zero if one is a NaN.
fn low_of_winner<B: Builder>(
    b: &mut B,
    x: DoubleOf<B>,
    relation: Relation,
    y: DoubleOf<B>,
) -> B::Value {
    let [first, second] = comparands(b, x, y).map(Word);
    let [x_low, y_low] = [x, y].map(|it| Word(it.words(b)[1]));
    let x_wins = b.mask(first, relation, second);
    let are_numbers = b.mask(first, !Relation::UNORDERED, second);
    let low = b.select(x_low, x_wins, y_low);
    // Adding +0 makes the sign of a zero the same in either order.
    let low = b.add(low, 0.0);
    b.and_xor(low, are_numbers, 0.0).0
}
