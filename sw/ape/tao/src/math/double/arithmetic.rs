//! Sums, products, quotients and roots of doubles.

use troop_spec::isa::MadOp;

use super::{Double, DoubleOf, Quiet, corrected, usable};
use crate::math::{
    self, Builder,
    steps::{EXPONENT, SIGN, Steps, Word, WordOf, power},
};

/// A double, or a product of two, within a sum.
#[derive(Clone, Copy)]
pub struct Term<V> {
    pub is_subtracted: bool,
    pub value: Double<V>,
    pub factor: Option<Double<V>>,
}

impl<V> Term<V> {
    pub fn plain(value: Double<V>) -> Self {
        Self { is_subtracted: false, value, factor: None }
    }

    pub fn product(value: Double<V>, factor: Double<V>) -> Self {
        Self { is_subtracted: false, value, factor: Some(factor) }
    }

    pub fn subtracted(self) -> Self {
        Self { is_subtracted: !self.is_subtracted, ..self }
    }
}

/// What `total` + `term` gives as a real, and what that loses.
fn two_sum<B: Builder>(b: &mut B, total: WordOf<B>, term: WordOf<B>) -> [WordOf<B>; 2] {
    let sum = b.loud_mul_add(total, 1.0, term);
    let term_taken = b.sub(sum, total);
    let total_taken = b.sub(sum, term_taken);
    let (total_lost, term_lost) = (b.sub(total, total_taken), b.sub(term, term_taken));
    [sum, b.add(total_lost, term_lost)]
}

pub fn negate<B: Builder>(b: &mut B, x: DoubleOf<B>) -> DoubleOf<B> {
    x.map(|word| b.and_xor(Word(word), u32::MAX, SIGN).0)
}

/// Within 3u² of the result, however much of the operands cancels.
pub fn add<B: Builder>(b: &mut B, x: DoubleOf<B>, y: DoubleOf<B>) -> DoubleOf<B> {
    let [lead, lost] = two_sum(b, Word(x.high), Word(y.high));
    let (Some(x_low), Some(y_low)) = (x.low, y.low) else {
        let correction = x.low.or(y.low).map_or(lost, |low| b.add(lost, Word(low)));
        return corrected(b, lead, correction, true);
    };
    let [lows, lows_lost] = two_sum(&mut Quiet(b), Word(x_low), Word(y_low));
    let correction = b.add(lost, lows);
    let correction = usable(b, correction);
    let closer = b.loud_mul_add(lead, 1.0, correction);
    let taken = b.sub(lead, closer);
    let lost = b.add(taken, correction);
    let correction = b.add(lost, lows_lost);
    corrected(b, closer, correction, true)
}

/// The leading real of a term, and what that lacks.
fn lead_of<B: Builder>(b: &mut B, term: Term<B::Value>) -> (WordOf<B>, Option<WordOf<B>>) {
    let x = if term.is_subtracted { negate(b, term.value) } else { term.value };
    let Some(y) = term.factor else { return (Word(x.high), x.low.map(Word)) };
    let lead = b.loud_mul_sub(Word(x.high), Word(y.high), 0.0);
    let mut lost = b.mul_sub(Word(x.high), Word(y.high), lead);
    for (low, high) in [(x.low, y.high), (y.low, x.high)] {
        lost = low.map_or(lost, |low| b.mul_add(Word(low), Word(high), lost));
    }
    (lead, Some(lost))
}

/// One term or more. A lone product is within 6u² of exact. In a longer sum the leading reals are added exactly,
/// and all that they lack is gathered in one real, so the error is relative to the terms' magnitudes.
pub fn sum<B: Builder>(b: &mut B, terms: &[Term<B::Value>]) -> DoubleOf<B> {
    if let [x @ Term { factor: None, .. }, y @ Term { factor: None, .. }] = *terms {
        let [x, y] = [x, y].map(|it| if it.is_subtracted { negate(b, it.value) } else { it.value });
        return add(b, x, y);
    }
    let (mut total, mut correction) = lead_of(b, terms[0]);
    for &term in &terms[1..] {
        let (lead, lacked) = lead_of(b, term);
        let [sum, lost] = two_sum(b, total, lead);
        let lost = lacked.map_or(lost, |lacked| b.add(lost, lacked));
        (total, correction) = (sum, Some(correction.map_or(lost, |so_far| b.add(so_far, lost))));
    }
    correction.map_or(Double::real(total.0), |it| corrected(b, total, it, terms.len() == 1))
}

/// Within 11u².
pub fn divide<B: Builder>(b: &mut B, x: DoubleOf<B>, y: DoubleOf<B>) -> DoubleOf<B> {
    let lead = Word(math::divide(b, x.high, y.high, true));
    let remainder = b.neg_add(lead, Word(y.high), Word(x.high));
    let remainder = x.low.map_or(remainder, |low| b.add(remainder, Word(low)));
    let remainder = y.low.map_or(remainder, |low| b.neg_add(lead, Word(low), remainder));
    let correction = math::divide(&mut Quiet(b), remainder.0, y.high, true);
    corrected(b, lead, Word(correction), true)
}

/// Within 4u².
pub fn sqrt<B: Builder>(b: &mut B, x: DoubleOf<B>) -> DoubleOf<B> {
    let lead = Word(math::sqrt(b, x.high, true));
    let remainder = b.neg_add(lead, lead, Word(x.high));
    let remainder = x.low.map_or(remainder, |low| b.add(remainder, Word(low)));
    let slope = b.add(lead, lead);
    let correction = math::divide(&mut Quiet(b), remainder.0, slope.0, true);
    corrected(b, lead, Word(correction), true)
}

/// Exact, for the 32-bit integer with these bits.
pub fn from_integer<B: Builder>(b: &mut B, bits: B::Value) -> DoubleOf<B> {
    let [upper, lower] = math::integer_parts(b, bits);
    Double::new(two_sum(&mut Quiet(b), Word(upper), Word(lower)).map(|it| it.0))
}

/// The parts of a complex number, times the power of two that brings the greater near 1; and that power.
fn scaled<B: Builder>(b: &mut B, parts: [DoubleOf<B>; 2]) -> ([DoubleOf<B>; 2], B::Value) {
    let [re, im] = parts.map(|it| math::abs(b, it.high));
    let [least, most] = [power(-126), power(127)].map(|it| b.constant(it.to_bits()));
    let size = math::max(b, re, im);
    let size = math::max(b, size, least);
    let size = math::min(b, size, most);
    let scale = b.and_xor(Word(size), EXPONENT, EXPONENT).0;
    let zero = b.constant(0);
    (parts.map(|it| it.map(|word| b.operate(MadOp::QuietMulSub, [word, scale, zero]))), scale)
}

/// |re + im i|.
pub fn hypot<B: Builder>(b: &mut B, parts: [DoubleOf<B>; 2]) -> DoubleOf<B> {
    let (parts, scale) = scaled(b, parts);
    let square = sum(&mut Quiet(b), &parts.map(|it| Term::product(it, it)));
    let root = sqrt(b, square);
    let half_inverse = b.and_xor(Word(scale), EXPONENT, EXPONENT);
    let inverse = b.mul(half_inverse, 0.5);
    sum(b, &[Term::product(root, Double::real(inverse.0))])
}

/// The real (0) or imaginary (1) part of (re + im i) / (c + d i).
pub fn complex_quotient<B: Builder>(
    b: &mut B,
    [re, im, c, d]: [DoubleOf<B>; 4],
    part: usize,
) -> DoubleOf<B> {
    let ([c, d], scale) = scaled(b, [c, d]);
    let square = sum(&mut Quiet(b), &[c, d].map(|it| Term::product(it, it)));
    let [c, d] = [c, d].map(|it| divide(b, it, square));
    let terms = match part {
        0 => [Term::product(re, c), Term::product(im, d)],
        _ => [Term::product(im, c), Term::product(re, d).subtracted()],
    };
    let unscaled = sum(b, &terms);
    sum(b, &[Term::product(unscaled, Double::real(scale))])
}
