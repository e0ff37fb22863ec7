//! Expressions of doubles.

use troop_spec::isa::{MadOp, Relation};

use super::{Lower, Lowered};
use crate::{
    back::{deep, ir::Reg},
    math::{
        Builder as _,
        double::{self, Term},
    },
    tree::*,
};

pub(super) type Double = double::Double<Reg>;

/// A sum's error grows with the square of the terms that share one correction.
const MAX_TERMS: usize = 8;

impl Lower<'_> {
    /// Any real expression, as a double.
    pub(super) fn double(&mut self, id: RealId) -> Lowered<Double> {
        if !self.tree.is_double(id) {
            return self.real(id).map(Double::real);
        }
        let known = self.evaluated.doubles.get(&id);
        if let Some(&(value, _)) = known.filter(|known| self.code.is_open(known.1)) {
            return Ok(value);
        }
        self.check_size()?;
        let value = deep(|| self.evaluate_double(id))?;
        self.evaluated.doubles.insert(id, (value, self.code.scope()));
        Ok(value)
    }

    /// The words that hold a value as `element`, or as a part of it.
    pub(super) fn words(&mut self, id: RealId, element: Element) -> Lowered<Vec<Reg>> {
        Ok(match element.is_double() {
            true => self.double(id)?.words(&mut self.code).into(),
            false => vec![self.real(id)?],
        })
    }

    /// Two reals that compare as these expressions do.
    pub(super) fn comparands(&mut self, sides: [RealId; 2]) -> Lowered<[Reg; 2]> {
        let [a, b] = self.doubles(sides)?;
        Ok(match a.low.or(b.low) {
            Some(_) => double::comparands(&mut self.code, a, b),
            None => [a.high, b.high],
        })
    }

    fn doubles<const N: usize>(&mut self, ids: [RealId; N]) -> Lowered<[Double; N]> {
        let mut values = [Double::real(Reg::ZERO); N];
        for (value, id) in values.iter_mut().zip(ids) {
            *value = self.double(id)?;
        }
        Ok(values)
    }

    fn evaluate_double(&mut self, id: RealId) -> Lowered<Double> {
        Ok(match self.tree[id] {
            Real::Read(ref place) => {
                let from = self.pointer(place)?;
                Double::new([0, 1].map(|word| self.load(&from.plus(word))))
            }
            Real::Unary(Unary::Double, x) => match self.tree[x] {
                Real::FromInt(value) => {
                    let value = self.int(value)?;
                    let bits = self.send(&value);
                    double::from_integer(&mut self.code, bits)
                }
                _ => self.double(x)?,
            },
            Real::Unary(function, x) => {
                let x = self.double(x)?;
                self.unary_double(function, x)?
            }
            Real::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) | Real::Fma(..) => {
                let mut terms = Vec::new();
                let room = if self.tree.options.strict { 1 } else { MAX_TERMS - 1 };
                self.open_sum(id, false, &mut { room }, &mut terms)?;
                double::sum(&mut self.code, &terms)
            }
            Real::Binary(function, a, b) => {
                let ([a, b], code) = (self.doubles([a, b])?, &mut self.code);
                match function {
                    Binary::Div => double::divide(code, a, b),
                    Binary::Min => double::min(code, a, b),
                    Binary::Max => double::max(code, a, b),
                    Binary::Hypot => double::hypot(code, [a, b]),
                    _ => unreachable!("the front end gives {function:?} no double"),
                }
            }
            Real::Quotient(part, parts) => {
                let parts = self.doubles(parts)?;
                double::complex_quotient(&mut self.code, parts, part)
            }
            Real::IfEqual([a, b, c]) => {
                let [a, b] = self.comparands([a, b])?;
                let (equal, c) = (self.code.compare(a, Relation::EQUAL, b), self.double(c)?);
                c.map(|word| self.code.operate(MadOp::Select, [word, equal, Reg::ZERO]))
            }
            ref other => unreachable!("{other:?} is no double"),
        })
    }

    fn unary_double(&mut self, function: Unary, x: Double) -> Lowered<Double> {
        let code = &mut self.code;
        Ok(match function {
            Unary::Round | Unary::Local => x,
            Unary::Negate => double::negate(code, x),
            Unary::Abs => double::abs(code, x),
            Unary::Floor => double::floor(code, x),
            Unary::Sqrt => double::sqrt(code, x),
            Unary::Isqrt => {
                let root = double::sqrt(code, x);
                double::divide(code, Double::real(Reg::ONE), root)
            }
            Unary::GlobalSum => self.global_double_sum(x)?,
            Unary::GlobalMin => self.global_double(x, double::min, f32::INFINITY)?,
            Unary::GlobalMax => self.global_double(x, double::max, f32::NEG_INFINITY)?,
            _ => unreachable!("the front end gives {function:?} no double"),
        })
    }

    /// Adds the terms of a sum or a product to `terms`. Sums within it are opened while there is `room`.
    fn open_sum(
        &mut self,
        id: RealId,
        is_subtracted: bool,
        room: &mut usize,
        terms: &mut Vec<Term<Reg>>,
    ) -> Lowered {
        let (product, others) = match self.tree[id] {
            Real::Binary(Binary::Mul, a, b) => (Some([a, b]), vec![]),
            Real::Fma(a, b, c) => (Some([a, b]), vec![(c, false)]),
            Real::Binary(op, a, b) => (None, vec![(a, false), (b, op == Binary::Sub)]),
            _ => unreachable!("this is neither a sum nor a product"),
        };
        *room -= usize::from(!others.is_empty());
        if let Some(factors) = product {
            let [value, factor] = self.doubles(factors)?;
            terms.push(Term { is_subtracted, value, factor: Some(factor) });
        }
        for (other, is_negative) in others {
            let is_subtracted = is_subtracted ^ is_negative;
            let opens = match self.tree[other] {
                _ if self.tree.options.strict || !self.tree.is_double(other) => false,
                Real::Binary(Binary::Mul, ..) => true,
                Real::Binary(Binary::Add | Binary::Sub, ..) => *room > 0,
                _ => false,
            };
            match opens {
                true => self.open_sum(other, is_subtracted, room, terms)?,
                false => terms.push(Term { is_subtracted, ..Term::plain(self.double(other)?) }),
            }
        }
        Ok(())
    }
}
