//! Adds expressions to the tree, and keeps track of what is known of them when compiling.
//!
//! Integers and conditions are folded. Reals are left for the back end, since their operations raise
//! flags; their values serve only for `constant` and for Zz.

use rustc_hash::FxHashMap;
use troop_spec::isa::Relation;

use super::operand::{Condition, Number};
use super::quotients::Truncations;
use crate::math::{self, Scalar};
use crate::tree::*;

pub struct Builder {
    pub tree: Tree,
    pub truncations: Truncations,
    /// For each integer, the sum of its constant terms, which shows the directions added to it.
    biases: Vec<i32>,
    /// For each real, its value if that is known.
    values: Vec<Option<f32>>,
    /// Likewise, as it would be if nothing were rounded to single precision. A double has only this.
    full_values: Vec<Option<f64>>,
    /// For each real that is arithmetic on integers and constants alone: the same in doubles, once that is needed.
    pub of_integers: FxHashMap<RealId, Option<RealId>>,
}

impl Builder {
    pub fn new(tree: Tree) -> Self {
        let (truncations, biases, values, full_values, of_integers) = Default::default();
        Self { tree, truncations, biases, values, full_values, of_integers }
    }

    pub fn int_value(&self, id: IntId) -> Option<i32> {
        match self.tree[id] {
            Int::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn real_value(&self, id: RealId) -> Option<f32> {
        self.values[id.0 as usize]
    }

    pub fn full_value(&self, id: RealId) -> Option<f64> {
        self.full_values[id.0 as usize]
    }

    pub fn test_value(&self, id: TestId) -> Option<bool> {
        match self.tree[id] {
            Test::Constant(holds) => Some(holds),
            _ => None,
        }
    }

    pub fn bias(&self, id: IntId) -> i32 {
        self.biases[id.0 as usize]
    }

    pub fn integer(&mut self, value: i32) -> IntId {
        self.int(Int::Constant(value))
    }

    pub fn int(&mut self, int: Int) -> IntId {
        let int = self.fold_int(&int).map_or(int, Int::Constant);
        self.biases.push(match int {
            Int::Constant(value) => value,
            Int::Binary(IntOp::Add, a, b) => self.bias(a).wrapping_add(self.bias(b)),
            Int::Binary(IntOp::Sub, a, b) => self.bias(a).wrapping_sub(self.bias(b)),
            _ => 0,
        });
        self.tree.int(int)
    }

    /// The same integer under a new number, of which nothing has been noted.
    pub fn renumbered(&mut self, id: IntId) -> IntId {
        self.int(self.tree[id].clone())
    }

    pub fn negated(&mut self, id: IntId) -> IntId {
        let zero = self.integer(0);
        let negated = self.int(Int::Binary(IntOp::Sub, zero, id));
        self.truncations.pass_on(id, negated);
        negated
    }

    pub fn read(&mut self, place: impl Into<Place>) -> RealId {
        self.real(Real::Read(place.into()))
    }

    /// A value that is rounded before anything uses it.
    pub fn rounded(&mut self, id: RealId) -> RealId {
        match self.tree[id] {
            Real::Constant(_) | Real::Read(_) | Real::Unary(Unary::Round, _) => id,
            _ => self.unary(Unary::Round, id),
        }
    }

    fn fold_int(&self, int: &Int) -> Option<i32> {
        let &Int::Binary(op, a, b) = int else { return None };
        let (a, b) = (self.int_value(a)?, self.int_value(b)?);
        Some(match op {
            IntOp::Add => a.wrapping_add(b),
            IntOp::Sub => a.wrapping_sub(b),
            IntOp::Mul => a.wrapping_mul(b),
            IntOp::Div | IntOp::Mod if b == 0 => return None,
            IntOp::Div => a.wrapping_div(b),
            IntOp::Mod => a.wrapping_rem(b),
            IntOp::Min => a.min(b),
            IntOp::Max => a.max(b),
        })
    }

    pub fn float(&mut self, value: f32) -> RealId {
        self.real(Real::Constant(value))
    }

    /// A constant that is `value` as a real, and `full` where it meets a double.
    pub fn constant(&mut self, value: f32, full: f64) -> RealId {
        let id = self.float(value);
        self.full_values[id.0 as usize] = Some(full);
        id
    }

    pub fn unary(&mut self, op: Unary, a: RealId) -> RealId {
        self.real(Real::Unary(op, a))
    }

    pub fn binary(&mut self, op: Binary, a: RealId, b: RealId) -> RealId {
        self.real(Real::Binary(op, a, b))
    }

    pub fn real(&mut self, real: Real) -> RealId {
        let (real, is_double) = self.promoted(real);
        let value = self.evaluate(&real).filter(|_| !is_double);
        self.values.push(value);
        self.full_values.push(self.evaluate_fully(&real).or(value.map(f64::from)));
        let raises_nothing = match real {
            Real::FromInt(_) => true,
            Real::Unary(Unary::Negate, a) => matches!(self.tree[a], Real::Constant(_)),
            _ => false,
        };
        let id = self.tree.real(value.filter(|_| raises_nothing).map_or(real, Real::Constant));
        self.tree.doubles.extend(is_double.then_some(id));
        if !is_double && self.is_of_integers(id) {
            self.of_integers.insert(id, None);
        }
        id
    }

    /// The bits that a node gives under `--strict`.
    fn evaluate(&self, real: &Real) -> Option<f32> {
        let mad = &mut Scalar::default();
        let bits = |id| self.real_value(id).map(f32::to_bits);
        let value = |id| self.real_value(id);
        Some(match *real {
            Real::Constant(value) => value,
            Real::FromInt(id) => self.int_value(id)? as f32,
            Real::Fma(a, b, c) => value(a)?.mul_add(value(b)?, value(c)?),
            Real::Quotient(part, [a, b, c, d]) => {
                let parts = [bits(a)?, bits(b)?, bits(c)?, bits(d)?];
                f32::from_bits(math::complex_quotient(mad, parts, part, true))
            }
            Real::Unary(op, a) => match op {
                Unary::Round | Unary::Double => value(a)?,
                Unary::Single => value(a).or(self.full_value(a).map(|it| it as f32))?,
                Unary::Negate => -value(a)?,
                Unary::Abs => value(a)?.abs(),
                Unary::Floor => value(a)?.floor(),
                Unary::Sqrt => value(a)?.sqrt(),
                Unary::Isqrt => f32::from_bits(math::isqrt(mad, bits(a)?)),
                Unary::Exp => f32::from_bits(math::exp(mad, bits(a)?)),
                Unary::Log => f32::from_bits(math::log(mad, bits(a)?)),
                Unary::Sin => f32::from_bits(math::sin(mad, bits(a)?)),
                Unary::Cos => f32::from_bits(math::cos(mad, bits(a)?)),
                Unary::Tan => f32::from_bits(math::tan(mad, bits(a)?)),
                Unary::Asin => f32::from_bits(math::asin(mad, bits(a)?)),
                Unary::Acos => f32::from_bits(math::acos(mad, bits(a)?)),
                Unary::Atan => f32::from_bits(math::atan(mad, bits(a)?)),
                Unary::Tanh => f32::from_bits(math::tanh(mad, bits(a)?)),
                Unary::Local | Unary::GlobalSum | Unary::GlobalMin | Unary::GlobalMax => {
                    return None;
                }
            },
            Real::Binary(op, a, b) => match op {
                Binary::Add => value(a)? + value(b)?,
                Binary::Sub => value(a)? - value(b)?,
                Binary::Mul => value(a)? * value(b)?,
                Binary::Div => value(a)? / value(b)?,
                Binary::Min => f32::from_bits(math::min(mad, bits(a)?, bits(b)?)),
                Binary::Max => f32::from_bits(math::max(mad, bits(a)?, bits(b)?)),
                Binary::Hypot => f32::from_bits(math::hypot(mad, bits(a)?, bits(b)?, true)),
                Binary::Pow => f32::from_bits(math::pow(mad, bits(a)?, bits(b)?)),
                Binary::Atan2 => f32::from_bits(math::atan2(mad, bits(a)?, bits(b)?)),
                Binary::ScaledExp => f32::from_bits(math::scaled_exp(mad, bits(a)?, bits(b)?)),
                Binary::Gaussian => f32::from_bits(math::gaussian(mad, bits(a)?, bits(b)?)),
                Binary::Residue | Binary::GlobalSum => return None,
            },
            Real::IfEqual(_)
            | Real::Read(_)
            | Real::Coordinate(_)
            | Real::NodeId
            | Real::Random => return None,
        })
    }

    /// The real part of a number, and the imaginary part if it has one.
    pub fn parts(&mut self, number: Number) -> (RealId, Option<RealId>) {
        match number {
            Number::Int(id) => {
                self.truncations.promote(id);
                (self.real(Real::FromInt(id)), None)
            }
            Number::Real(id) => (id, None),
            Number::Complex(re, im) => (re, Some(im)),
        }
    }

    /// A function of each part by itself.
    pub fn on_parts(&mut self, op: Unary, number: Number) -> Number {
        match self.parts(number) {
            (re, None) => Number::Real(self.unary(op, re)),
            (re, Some(im)) => Number::Complex(self.unary(op, re), self.unary(op, im)),
        }
    }

    pub fn complex_parts(&mut self, number: Number) -> [RealId; 2] {
        let (re, im) = self.parts(number);
        [re, im.unwrap_or_else(|| self.float(0.0))]
    }

    pub fn test(&mut self, test: Test) -> TestId {
        let folded = match test {
            Test::Compare(relation, a, b) => match (self.int_value(a), self.int_value(b)) {
                (Some(a), Some(b)) => {
                    let sign = f32::from(a.cmp(&b) as i8);
                    Test::Constant(relation.holds(sign.to_bits(), 0))
                }
                _ => test,
            },
            Test::Not(a) => self.test_value(a).map_or(test, |holds| Test::Constant(!holds)),
            Test::And(a, b) | Test::Or(a, b) => match self.test_value(a) {
                Some(holds) => return if holds == matches!(test, Test::Or(..)) { a } else { b },
                None => test,
            },
            _ => test,
        };
        self.tree.test(folded)
    }

    /// A comparison of reals is local, unless both are known.
    pub fn compare(&mut self, relation: Relation, a: RealId, b: RealId) -> Condition {
        let [a, b] = self.alike([a, b]);
        match (self.real_value(a), self.real_value(b)) {
            (Some(a), Some(b)) => {
                Condition::Test(self.test(Test::Constant(relation.holds(a.to_bits(), b.to_bits()))))
            }
            _ => Condition::Local(self.tree.local(Local::Compare(relation, a, b))),
        }
    }

    pub fn local(&mut self, condition: Condition) -> LocalId {
        match condition {
            Condition::Test(test) => self.tree.local(Local::Uniform(test)),
            Condition::Local(local) => local,
        }
    }

    /// Both conditions, or else either.
    pub fn connect(&mut self, both: bool, a: Condition, b: Condition) -> Condition {
        if let (Condition::Test(a), Condition::Test(b)) = (a, b) {
            return Condition::Test(self.test(if both { Test::And(a, b) } else { Test::Or(a, b) }));
        }
        let (a, b) = (self.local(a), self.local(b));
        Condition::Local(self.tree.local(if both { Local::And(a, b) } else { Local::Or(a, b) }))
    }

    pub fn invert(&mut self, condition: Condition) -> Condition {
        match condition {
            Condition::Test(test) => Condition::Test(self.test(Test::Not(test))),
            Condition::Local(local) => Condition::Local(self.tree.local(Local::Not(local))),
        }
    }
}
