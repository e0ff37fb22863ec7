//! `double`: its types, and how reals and doubles meet.
//!
//! An expression is a double if an operand is. A real that meets one keeps its value, except that integers,
//! constants, and arithmetic on those alone are taken in full: `0.1 * i * d` has a double's precision.

use std::rc::Rc;

use troop_zz::{Call, Error, Result, Token, Value};

use super::build::Builder;
use super::kernel::Kernel;
use super::operand::{Number, Operand};
use super::types::{Fields, Form, Grid, Type};
use crate::tree::*;

/// The bits that a real and a double are sure to have right.
const DIGITS: [i64; 2] = [24, 44];
/// The functions that may be given doubles.
const TAKE_DOUBLES: &str = "abs complex double fetch floor fma global_max global_min global_sum isqrt local \
    max min single sqrt temporary";

impl Builder {
    pub fn is_double(&self, number: Number) -> bool {
        match number {
            Number::Int(_) => false,
            Number::Real(id) => self.tree.is_double(id),
            Number::Complex(re, im) => self.tree.is_double(re) || self.tree.is_double(im),
        }
    }

    pub fn element(&self, number: Number) -> Element {
        match (number, self.is_double(number)) {
            (Number::Int(_), _) => Element::Integer,
            (Number::Real(_), false) => Element::Real,
            (Number::Complex(..), false) => Element::Complex,
            (Number::Real(_), true) => Element::Double,
            (Number::Complex(..), true) => Element::DoubleComplex,
        }
    }

    pub fn widened(&mut self, id: RealId) -> RealId {
        match self.full_value(id) {
            _ if self.tree.is_double(id) => id,
            Some(full)
                if (full as f32).is_finite()
                    && Some(full) != self.real_value(id).map(f64::from) =>
            {
                let [high, low] =
                    [full, full - f64::from(full as f32)].map(|it| self.float(it as f32));
                let high = self.unary(Unary::Double, high);
                let sum = self.binary(Binary::Add, high, low);
                self.rounded(sum)
            }
            None if self.of_integers.contains_key(&id) => self.redone(id),
            _ => self.unary(Unary::Double, id),
        }
    }

    /// Whether a real has no operand that is less exact than a double, and doubles have its operation.
    pub fn is_of_integers(&self, id: RealId) -> bool {
        use {Binary::*, Unary::*};
        let all = |ids: &[RealId]| ids.iter().all(|it| self.of_integers.contains_key(it));
        match self.tree[id] {
            _ if self.real_value(id).is_some() => true,
            Real::FromInt(_) | Real::Coordinate(_) | Real::NodeId => true,
            Real::Unary(Round | Negate | Abs | Floor | Sqrt | Isqrt, a) => all(&[a]),
            Real::Binary(Add | Sub | Mul | Div | Min | Max | Hypot, a, b) => all(&[a, b]),
            Real::Fma(a, b, c) => all(&[a, b, c]),
            Real::Quotient(_, parts) => all(&parts),
            _ => false,
        }
    }

    /// Such a real, computed in doubles.
    fn redone(&mut self, id: RealId) -> RealId {
        if let Some(&Some(known)) = self.of_integers.get(&id) {
            return known;
        }
        let real = match self.tree[id] {
            Real::Unary(op, a) => Real::Unary(op, self.widened(a)),
            Real::Binary(op, a, b) => Real::Binary(op, self.widened(a), b),
            Real::Fma(a, b, c) => Real::Fma(self.widened(a), b, c),
            Real::Quotient(part, parts) => Real::Quotient(part, parts.map(|it| self.widened(it))),
            _ => Real::Unary(Unary::Double, id),
        };
        let double = self.real(real);
        self.of_integers.insert(id, Some(double));
        double
    }

    /// The value of an operation on what is known, in the host's double precision.
    pub fn evaluate_fully(&self, real: &Real) -> Option<f64> {
        let value = |id| self.full_value(id);
        Some(match *real {
            Real::FromInt(id) => self.int_value(id)?.into(),
            Real::Fma(a, b, c) => value(a)?.mul_add(value(b)?, value(c)?),
            Real::Quotient(part, [a, b, c, d]) => {
                let [a, b, c, d] = [value(a)?, value(b)?, value(c)?, value(d)?];
                [a * c + b * d, b * c - a * d][part] / (c * c + d * d)
            }
            Real::Unary(op, a) => match (op, value(a)?) {
                (Unary::Round | Unary::Double, x) => x,
                (Unary::Negate, x) => -x,
                (Unary::Abs, x) => x.abs(),
                (Unary::Floor, x) => x.floor(),
                (Unary::Sqrt, x) => x.sqrt(),
                (Unary::Isqrt, x) => x.sqrt().recip(),
                (Unary::Exp, x) => x.exp(),
                (Unary::Log, x) => x.ln(),
                (Unary::Sin, x) => x.sin(),
                (Unary::Cos, x) => x.cos(),
                (Unary::Tan, x) => x.tan(),
                (Unary::Asin, x) => x.asin(),
                (Unary::Acos, x) => x.acos(),
                (Unary::Atan, x) => x.atan(),
                (Unary::Tanh, x) => x.tanh(),
                (Unary::Single | Unary::Local, _)
                | (Unary::GlobalSum | Unary::GlobalMin | Unary::GlobalMax, _) => return None,
            },
            Real::Binary(op, a, b) => match (op, value(a)?, value(b)?) {
                (Binary::Add, x, y) => x + y,
                (Binary::Sub, x, y) => x - y,
                (Binary::Mul, x, y) => x * y,
                (Binary::Div, x, y) => x / y,
                (_, x, y) if x.is_nan() || y.is_nan() => return None,
                (Binary::Min, x, y) => x.min(y),
                (Binary::Max, x, y) => x.max(y),
                (Binary::Hypot, x, y) => x.hypot(y),
                (Binary::Pow, x, y) => x.powf(y),
                (Binary::Atan2, y, x) => y.atan2(x),
                (Binary::ScaledExp, x, y) => x.exp() * y,
                (Binary::Gaussian | Binary::Residue | Binary::GlobalSum, ..) => return None,
            },
            _ => return None,
        })
    }

    /// A number with each part widened.
    pub fn doubled(&mut self, number: Number) -> Number {
        match self.parts(number) {
            (re, None) => Number::Real(self.widened(re)),
            (re, Some(im)) => Number::Complex(self.widened(re), self.widened(im)),
        }
    }

    /// All as doubles, if one is.
    pub fn alike<const N: usize>(&mut self, ids: [RealId; N]) -> [RealId; N] {
        let has_double = ids.iter().any(|&id| self.tree.is_double(id));
        ids.map(|id| if has_double { self.widened(id) } else { id })
    }

    /// The operation with operands of one precision, and whether it gives a double.
    pub fn promoted(&mut self, real: Real) -> (Real, bool) {
        let (real, last) = match real {
            Real::Read(ref place) => {
                let is_double = self.tree[place.variable].element.is_double();
                return (real, is_double);
            }
            Real::Unary(op @ (Unary::Single | Unary::Double), _) => {
                return (real, op == Unary::Double);
            }
            Real::Unary(_, last) | Real::IfEqual([.., last]) => (real, last),
            Real::Binary(op, a, b) => {
                let [a, b] = self.alike([a, b]);
                (Real::Binary(op, a, b), b)
            }
            Real::Fma(a, b, c) => {
                let [a, b, c] = self.alike([a, b, c]);
                (Real::Fma(a, b, c), c)
            }
            Real::Quotient(part, parts) => {
                let parts = self.alike(parts);
                (Real::Quotient(part, parts), parts[3])
            }
            _ => return (real, false),
        };
        (real, self.tree.is_double(last))
    }
}

impl Kernel {
    /// `double T`.
    pub fn double_type(&mut self, call: &Call) -> Result<Value> {
        let ty = self.named_type(&call.arguments[0])?;
        if ty.words[0] == 0 {
            let message = "only reals, and what is made of them, can be double";
            return Err(Error::new(call.span, message, "integers have 32 bits"));
        }
        Ok(Value::Host(self.with_precision(&ty, true)))
    }

    /// The type that is laid out like `ty`, with doubles for its reals, or else with reals for its doubles.
    pub fn with_precision(&mut self, ty: &Rc<Type>, is_double: bool) -> Rc<Type> {
        if ty.is_double == is_double || ty.words[0] == 0 {
            return ty.clone();
        }
        if let Some((_, other)) = self.counterparts.get(&Rc::as_ptr(ty)) {
            return other.clone();
        }
        let mut grid = |it: &Grid| Grid {
            item: self.with_precision(&it.item, is_double),
            extents: it.extents.clone(),
            is_field: it.is_field,
        };
        let form = match &ty.form {
            Form::Scalar(element) => {
                let is_other = |it: &Element| {
                    it.on_nodes()
                        && (it.is_complex(), it.is_double()) == (element.is_complex(), is_double)
                };
                let other = Element::ALL.into_iter().find(is_other).unwrap_or(*element);
                return self.names.scalar(other).clone();
            }
            Form::Array(it) => Form::Array(grid(it)),
            Form::Matrix(it) => Form::Matrix(grid(it)),
            Form::Record(fields) => {
                let mut others = Fields::default();
                for (name, field) in fields.in_order() {
                    others.add(name.clone(), self.with_precision(field, is_double));
                }
                Form::Record(others)
            }
        };
        let other = Type::new(ty.name.clone(), form);
        for (from, to) in [(ty, &other), (&other, ty)] {
            self.counterparts.insert(Rc::as_ptr(from), (from.clone(), to.clone()));
        }
        other
    }

    /// `single(x)` and `double(x)`.
    pub fn converted(&mut self, call: &Call, from: &Token, to_double: bool) -> Result<Operand> {
        let convert = |kernel: &mut Self, number| match to_double {
            true => kernel.build.doubled(number),
            false => kernel.build.on_parts(Unary::Single, number),
        };
        let stored = match self.operand(from)? {
            Operand::Stored(stored)
                if stored.ty.flat().0.scalar().is_some() && stored.ty.scalar().is_none() =>
            {
                stored
            }
            _ => return self.numeric(from).map(|number| convert(self, number).into()),
        };
        if stored.ty.is_field() {
            let message = "a whole field is converted only in an assignment";
            return Err(Error::new(call.span, message, "write `a = single(b)`, or convert `b[s]`"));
        }
        let (ty, at) = (self.with_precision(&stored.ty, to_double), self.locate(call, call.span));
        if Rc::ptr_eq(&ty, &stored.ty) {
            return Ok(Operand::Stored(stored));
        }
        let copy = self.allocate("converted", ty, Scope::Hidden, at);
        let action =
            self.each_element(&copy, Some(&stored), at, |it, number| Some(convert(it, number?)));
        self.block_mut().body.extend(action.map(|action| Statement { action, at }));
        Ok(Operand::Stored(copy))
    }

    /// `digits(x)`, for a rule that suits its work to its operand.
    pub fn digits(&mut self, token: &Token) -> Result<Operand> {
        let is_double = self.type_of(token)?.is_double;
        self.sized(DIGITS[usize::from(is_double)], token.span)
    }

    /// Refuses a double where a function has no form for it.
    pub fn check_precision(&mut self, name: &str, arguments: &[Token]) -> Result<()> {
        for argument in arguments.iter().filter(|_| !TAKE_DOUBLES.split(' ').any(|it| it == name)) {
            if self.type_of(argument).is_ok_and(|ty| ty.is_double) {
                let hint = "round the argument first, with `single(…)`";
                return Err(Error::new(argument.span, format!("`{name}` takes no double"), hint));
            }
        }
        Ok(())
    }
}
