//! The MAD's operations by name, so that a function reads like its formula.

use troop_spec::isa::{Flags, MadOp, Relation};

use super::Builder;

pub const SIGN: u32 = 0x8000_0000;
pub const EXPONENT: u32 = 0x7f80_0000;
pub const FRACTION: u32 = 0x007f_ffff;
/// Adding it rounds a real below 2²² to an integer, which then stands in the sum's lowest bits.
pub const ROUNDER: f32 = 1.5 * power(23);

/// 2 to the power of `exponent`, which is that of a normal number.
pub const fn power(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

/// An operand: the result of an earlier step, or a constant given as a real or as bits.
pub trait Operand<B: Builder>: Copy {
    fn value(self, builder: &mut B) -> B::Value;
}

/// The result of a step.
#[derive(Clone, Copy)]
pub struct Word<V>(pub V);

pub type WordOf<B> = Word<<B as Builder>::Value>;

impl<B: Builder> Operand<B> for WordOf<B> {
    fn value(self, _: &mut B) -> B::Value {
        self.0
    }
}

impl<B: Builder> Operand<B> for u32 {
    fn value(self, builder: &mut B) -> B::Value {
        builder.constant(self)
    }
}

impl<B: Builder> Operand<B> for f32 {
    fn value(self, builder: &mut B) -> B::Value {
        builder.constant(self.to_bits())
    }
}

macro_rules! named {
    ($($name:ident = $op:ident,)*) => {$(
        fn $name(
            &mut self,
            a: impl Operand<Self>,
            b: impl Operand<Self>,
            c: impl Operand<Self>,
        ) -> WordOf<Self> {
            let operands = [a.value(self), b.value(self), c.value(self)];
            Word(self.operate(MadOp::$op, operands))
        }
    )*};
}

/// The steps that functions are made of. Only those called `loud` raise flags.
pub trait Steps: Builder + Sized {
    named! {
        mul_add = QuietMulAdd,
        neg_add = QuietNegAdd,
        mul_sub = QuietMulSub,
        loud_mul_add = MulAdd,
        loud_neg_add = NegAdd,
        loud_mul_sub = MulSub,
        and_xor = Xor,
        and_xor_9 = Xor9,
        and_xor_11 = Xor11,
        and_xor_23 = Xor23,
        and_sum = Sum,
        and_sum_23 = Sum23,
        select = Select,
    }

    fn mul(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> WordOf<Self> {
        self.mul_sub(a, b, 0.0)
    }

    fn add(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> WordOf<Self> {
        self.mul_add(a, 1.0, b)
    }

    fn sub(&mut self, a: impl Operand<Self>, b: impl Operand<Self>) -> WordOf<Self> {
        self.mul_sub(a, 1.0, b)
    }

    fn seed(&mut self, op: MadOp, a: WordOf<Self>) -> WordOf<Self> {
        let unused = self.constant(0);
        Word(self.operate(op, [a.0, unused, unused]))
    }

    /// 1/`a` to 19 bits, for 2⁻¹²⁶ ≤ |a| < 2¹²⁶.
    fn inverse(&mut self, a: WordOf<Self>) -> WordOf<Self> {
        let seed = self.seed(MadOp::Reciprocal, a);
        let error = self.neg_add(a, seed, 1.0);
        let series = self.mul_add(error, error, error);
        self.mul_add(seed, series, seed)
    }

    /// All ones or zero. As a real that is a quiet NaN or +0, so subtracting a mask changes
    /// nothing where it is clear and silently spoils the result where it is set.
    fn mask(&mut self, a: WordOf<Self>, relation: Relation, b: impl Operand<Self>) -> WordOf<Self> {
        let b = b.value(self);
        Word(self.compare(a.0, relation, b))
    }

    fn flag(&mut self, flags: Flags, a: WordOf<Self>, relation: Relation, b: impl Operand<Self>) {
        let b = b.value(self);
        self.raise(flags, a.0, relation, b);
    }

    /// The sum of the squares, or ∞ or 0 beyond the range.
    fn squares(&mut self, parts: &[WordOf<Self>]) -> WordOf<Self> {
        let first = self.mul(parts[0], parts[0]);
        parts[1..].iter().fold(first, |sum, &part| self.mul_add(part, part, sum))
    }

    /// The factor that scales all parts up exactly, or 1 if one is large.
    fn lift(&mut self, parts: &[WordOf<Self>]) -> WordOf<Self> {
        let size = self.squares(parts);
        let small = self.mask(size, Relation::LESS, power(104));
        self.select(power(75), small, 1.0)
    }

    /// The polynomial in `x` with these two or more coefficients, lowest first. Horner's rule in
    /// x² over pairs takes as many operations as the plain rule, and half as long.
    fn polynomial(&mut self, x: WordOf<Self>, square: WordOf<Self>, terms: &[f32]) -> WordOf<Self> {
        let pair = self.mul_add(x, terms[1], terms[0]);
        match terms[2..] {
            [] => pair,
            [last] => self.mul_add(square, last, pair),
            ref higher => {
                let higher = self.polynomial(x, square, higher);
                self.mul_add(square, higher, pair)
            }
        }
    }
}

impl<B: Builder> Steps for B {}
