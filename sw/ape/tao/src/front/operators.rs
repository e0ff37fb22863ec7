//! Arithmetic, comparisons and logic.

use troop_spec::isa::Relation;
use troop_zz::{Call, Error, Result, Token, Value};

use super::kernel::Kernel;
use super::operand::{Condition, Number, Operand};
use crate::tree::{Binary, Int, IntId, IntOp, Real, RealId, Test, Unary};

impl Kernel {
    pub fn operate(&mut self, call: &Call) -> Result<Operand> {
        let (a, b) = (self.numeric(&call.arguments[0])?, self.numeric(&call.arguments[2])?);
        let (on_integers, op) = match call.arguments[1].text() {
            "+" => (IntOp::Add, Binary::Add),
            "-" => (IntOp::Sub, Binary::Sub),
            "*" => (IntOp::Mul, Binary::Mul),
            _ => (IntOp::Div, Binary::Div),
        };
        if let (Number::Int(a), Number::Int(b)) = (a, b) {
            let result = self.on_integers(on_integers, a, b, &call.arguments[2])?;
            self.note_truncation(call, result, on_integers, [a, b]);
            return Ok(Number::Int(result).into());
        }
        Ok(self.arithmetic(op, a, b).into())
    }

    pub fn on_integers(&mut self, op: IntOp, a: IntId, b: IntId, second: &Token) -> Result<IntId> {
        let divides = matches!(op, IntOp::Div | IntOp::Mod);
        if divides && self.build.int_value(b) == Some(0) && self.block().may_run() {
            return Err(Error::new(
                second.span,
                "integer division by zero",
                "this divisor is always 0",
            ));
        }
        Ok(self.build.int(Int::Binary(op, a, b)))
    }

    /// A real operand meets each part of a complex one by itself, without a zero to multiply.
    fn arithmetic(&mut self, op: Binary, left: Number, right: Number) -> Number {
        use Binary::{Add, Div, Mul, Sub};
        let ((a, b), (c, d)) = (self.build.parts(left), self.build.parts(right));
        let build = &mut self.build;
        let (re, im) = match (op, b, d) {
            (_, None, None) => return Number::Real(build.binary(op, a, c)),
            (Mul, Some(b), Some(d)) => {
                (self.products([a, c], Sub, [b, d]), self.products([a, d], Add, [b, c]))
            }
            (Mul, None, Some(d)) => (build.binary(Mul, a, c), build.binary(Mul, a, d)),
            (Mul | Div, Some(b), None) => (build.binary(op, a, c), build.binary(op, b, c)),
            (Div, _, Some(d)) => {
                let parts = [a, b.unwrap_or_else(|| build.float(0.0)), c, d];
                (build.real(Real::Quotient(0, parts)), build.real(Real::Quotient(1, parts)))
            }
            (_, Some(b), Some(d)) => (build.binary(op, a, c), build.binary(op, b, d)),
            (Sub, None, Some(d)) => {
                let zero = build.float(0.0);
                (build.binary(Sub, a, c), build.binary(Sub, zero, d))
            }
            (_, Some(im), None) | (_, None, Some(im)) => (build.binary(op, a, c), im),
        };
        Number::Complex(re, im)
    }

    /// The sum or difference of two products.
    fn products(&mut self, first: [RealId; 2], op: Binary, second: [RealId; 2]) -> RealId {
        let [first, second] = [first, second].map(|[a, b]| self.build.binary(Binary::Mul, a, b));
        self.build.binary(op, first, second)
    }

    /// What the user has bracketed is rounded by itself. A library's brackets only group.
    pub fn bracket(&mut self, call: &Call) -> Result<Operand> {
        let (operand, build) = (self.operand(&call.arguments[0])?, &mut self.build);
        Ok(match operand {
            _ if call.in_library() => operand,
            Operand::Number(Number::Real(id)) => Number::Real(build.rounded(id)).into(),
            Operand::Number(Number::Complex(re, im)) => {
                Number::Complex(build.rounded(re), build.rounded(im)).into()
            }
            Operand::Stored(ref stored) => {
                build.tree.variables[stored.places[0].variable.0 as usize].loose = false;
                operand
            }
            _ => operand,
        })
    }

    pub fn sign(&mut self, call: &Call) -> Result<Operand> {
        let (is_minus, token) = (call.arguments[0].text() == "-", &call.arguments[1]);
        if let (true, Value::Int(number)) = (is_minus, &token.value) {
            return self.sized(number.wrapping_neg(), call.span);
        }
        let number = match self.numeric(token)? {
            number if !is_minus => number,
            Number::Int(id) => Number::Int(self.build.negated(id)),
            number => self.build.on_parts(Unary::Negate, number),
        };
        Ok(number.into())
    }

    pub fn relate(&mut self, call: &Call) -> Result<Operand> {
        let (a, b) = (self.numeric(&call.arguments[0])?, self.numeric(&call.arguments[2])?);
        let operator = call.arguments[1].text();
        let relation = match operator {
            "==" => Relation::EQUAL,
            "!=" => !Relation::EQUAL,
            "<" => Relation::LESS,
            "<=" => Relation::LESS | Relation::EQUAL,
            ">" => Relation::GREATER,
            _ => Relation::GREATER | Relation::EQUAL,
        };
        let build = &mut self.build;
        Ok(Operand::Condition(match (a, b) {
            (Number::Int(a), Number::Int(b)) => {
                Condition::Test(build.test(Test::Compare(relation, a, b)))
            }
            (Number::Complex(..), _) | (_, Number::Complex(..)) => {
                if !matches!(operator, "==" | "!=") {
                    let hint = "compare `.re`, `.im` or `abs(…)`";
                    return Err(Error::new(call.span, "complex numbers have no order", hint));
                }
                let (a, b) = (build.complex_parts(a), build.complex_parts(b));
                let [re, im] = [0, 1].map(|part| build.compare(relation, a[part], b[part]));
                build.connect(operator == "==", re, im)
            }
            _ => {
                let ((a, _), (b, _)) = (build.parts(a), build.parts(b));
                build.compare(relation, a, b)
            }
        }))
    }

    pub fn connect(&mut self, call: &Call) -> Result<Operand> {
        let (a, b) = (self.condition(&call.arguments[0])?, self.condition(&call.arguments[2])?);
        Ok(Operand::Condition(self.build.connect(call.arguments[1].text() == "&&", a, b)))
    }

    pub fn invert(&mut self, call: &Call) -> Result<Operand> {
        let condition = self.condition(&call.arguments[0])?;
        Ok(Operand::Condition(self.build.invert(condition)))
    }
}
