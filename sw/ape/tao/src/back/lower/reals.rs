//! Real expressions.

use troop_object::Preset;
use troop_spec::isa::{MadOp, Relation, Transfer};

use super::{Lower, Lowered, linear::Linear, places::Pointer};
use crate::{
    back::{
        deep,
        ir::{Class, Offset, Op, Reg},
    },
    math::{self, Builder as _},
    tree::*,
};

/// 1.5 × 2²³. Adding an integer of up to 22 bits to its bits adds that integer to its value.
const MAGIC: f32 = 12_582_912.0;
const MAGIC_REACH: i64 = 1 << 22;
/// Divisors for which both parts of the [`reciprocal`] are normal numbers.
const MODERATE: std::ops::Range<f32> = 1e-18..1e18;

impl Lower<'_> {
    pub(super) fn real(&mut self, id: RealId) -> Lowered<Reg> {
        let known = self.evaluated.reals.get(&id);
        if let Some(&(value, _)) = known.filter(|known| self.code.is_open(known.1)) {
            return Ok(value);
        }
        self.check_size()?;
        let value = deep(|| self.evaluate(id))?;
        self.evaluated.reals.insert(id, (value, self.code.scope()));
        Ok(value)
    }

    fn evaluate(&mut self, id: RealId) -> Lowered<Reg> {
        let strict = self.tree.options.strict;
        Ok(match self.tree[id] {
            Real::Constant(value) => self.code.constant(value.to_bits()),
            Real::Read(ref place) => {
                let from = self.pointer(place)?;
                self.load(&from)
            }
            Real::FromInt(value) => {
                let value = self.int(value)?;
                self.promote(value)
            }
            Real::Coordinate(axis) => self.coordinate(axis),
            Real::NodeId => {
                let from = self.preset(Preset::Id);
                self.load(&from)
            }
            Real::Random => self.random(),
            Real::Unary(function, x) => {
                let x = self.double(x)?.high;
                self.unary(function, x)?
            }
            Real::Binary(function, a, b) => {
                let (x, y) = (self.real(a)?, self.real(b)?);
                match (function, &self.tree[b]) {
                    (Binary::Div, &Real::Constant(divisor)) if has_exact_reciprocal(divisor) => {
                        let y = self.code.constant(divisor.recip().to_bits());
                        self.binary(Binary::Mul, x, y)?
                    }
                    (Binary::Div, &Real::Constant(divisor))
                        if !strict && MODERATE.contains(&divisor.abs()) =>
                    {
                        let [high, low] =
                            reciprocal(divisor).map(|it| self.code.constant(it.to_bits()));
                        let tail = self.code.operate(MadOp::QuietMulSub, [x, low, Reg::ZERO]);
                        self.code.operate(MadOp::MulAdd, [x, high, tail])
                    }
                    _ => self.binary(function, x, y)?,
                }
            }
            Real::Fma(a, b, c) => {
                let operands = [self.real(a)?, self.real(b)?, self.real(c)?];
                self.code.operate(MadOp::MulAdd, operands)
            }
            Real::Quotient(part, parts) => {
                let [a, b, c, d] = parts.map(|it| self.real(it));
                math::complex_quotient(&mut self.code, [a?, b?, c?, d?], part, strict)
            }
            Real::IfEqual(operands) => {
                let [a, b, c] = operands.map(|it| self.real(it));
                let equal = self.code.compare(a?, Relation::EQUAL, b?);
                self.code.operate(MadOp::Select, [c?, equal, Reg::ZERO])
            }
        })
    }

    fn unary(&mut self, function: Unary, x: Reg) -> Lowered<Reg> {
        let code = &mut self.code;
        Ok(match function {
            Unary::Round | Unary::Single => {
                code.function.rounded.insert(x);
                x
            }
            Unary::Local | Unary::Double => x,
            Unary::Negate => code.value(Class::Mad, Op::Loose(MadOp::QuietNegSub), [x, Reg::ONE]),
            Unary::Abs => math::abs(code, x),
            Unary::Floor => math::floor(code, x),
            Unary::Sqrt => math::sqrt(code, x, self.tree.options.strict),
            Unary::Isqrt => math::isqrt(code, x),
            Unary::Exp => math::exp(code, x),
            Unary::Log => math::log(code, x),
            Unary::Sin => math::sin(code, x),
            Unary::Cos => math::cos(code, x),
            Unary::Tan => math::tan(code, x),
            Unary::Asin => math::asin(code, x),
            Unary::Acos => math::acos(code, x),
            Unary::Atan => math::atan(code, x),
            Unary::Tanh => math::tanh(code, x),
            Unary::GlobalSum => self.global_sum(x, None)?,
            Unary::GlobalMin => self.global_extreme(x, math::min, f32::INFINITY)?,
            Unary::GlobalMax => self.global_extreme(x, math::max, f32::NEG_INFINITY)?,
        })
    }

    fn binary(&mut self, function: Binary, x: Reg, y: Reg) -> Lowered<Reg> {
        let code = &mut self.code;
        let (op, operands) = match function {
            Binary::Add => (MadOp::MulAdd, [x, Reg::ONE, y]),
            Binary::Sub => (MadOp::MulSub, [x, Reg::ONE, y]),
            Binary::Mul => (MadOp::MulSub, [x, y, Reg::ZERO]),
            Binary::Div => return Ok(math::divide(code, x, y, self.tree.options.strict)),
            Binary::Min => return Ok(math::min(code, x, y)),
            Binary::Max => return Ok(math::max(code, x, y)),
            Binary::Hypot => return Ok(math::hypot(code, x, y, self.tree.options.strict)),
            Binary::Pow => return Ok(math::pow(code, x, y)),
            Binary::Atan2 => return Ok(math::atan2(code, x, y)),
            Binary::ScaledExp => return Ok(math::scaled_exp(code, x, y)),
            Binary::Gaussian => return Ok(math::gaussian(code, x, y)),
            Binary::Residue => return Ok(math::residue(code, x, y)),
            Binary::GlobalSum => return self.global_sum(x, Some(y)),
        };
        Ok(code.value(Class::Mad, Op::Loose(op), operands))
    }

    /// The bits of an integer, on every node.
    pub(super) fn send(&mut self, value: &Linear) -> Reg {
        let (registers, rest) = self.code.address(value);
        self.code.value(Class::Mad, Op::Transfer(Transfer::Send, Offset::number(rest)), registers)
    }

    fn promote(&mut self, value: Linear) -> Reg {
        if let Some(value) = value.as_constant() {
            return self.code.constant((value as f32).to_bits());
        }
        let span = self.code.span(&value);
        if span.least < -MAGIC_REACH || span.most > MAGIC_REACH {
            let bits = self.send(&value);
            return math::from_integer(&mut self.code, bits);
        }
        let sum = self.send(&(value + MAGIC.to_bits() as i32));
        let magic = self.code.constant(MAGIC.to_bits());
        self.code.operate(MadOp::QuietMulSub, [sum, Reg::ONE, magic])
    }

    pub(super) fn preset(&mut self, preset: Preset) -> Pointer {
        let (area, used) = &mut self.unit.presets;
        used.insert(preset);
        Pointer::to(*area, true).plus(Preset::ALL.partition_point(|&other| other < preset) as i32)
    }

    pub(super) fn coordinate(&mut self, axis: usize) -> Reg {
        let from = self.preset([Preset::X, Preset::Y, Preset::Z][axis]);
        self.load(&from)
    }
}

fn has_exact_reciprocal(divisor: f32) -> bool {
    let is_power_of_two = divisor.to_bits() << 9 == 0;
    is_power_of_two && divisor.is_normal() && divisor.recip().is_normal()
}

/// Two reals whose sum is 1/`divisor` to 46 bits. They have one sign, so ∞ and −0 divide rightly.
fn reciprocal(divisor: f32) -> [f32; 2] {
    let exact = f64::from(divisor).recip();
    let dropped = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
    let high = f64::from_bits(exact.to_bits() >> dropped << dropped);
    [high as f32, (exact - high) as f32]
}
