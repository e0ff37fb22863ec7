//! Expressions, as symbols.

use rustc_hash::FxHashSet;

use super::{Survey, memory::Pointer};
use crate::front::sweeps::values::{Cell, Function, Term, Traits, Value};
use crate::tree::*;
use crate::walk::{Node, Use};

impl Survey<'_> {
    pub(super) fn evaluate(&mut self, node: Node) -> Value {
        if let Some(&known) = self.evaluated.get(&node) {
            return known;
        }
        let mut operands = Vec::new();
        let place = node.open(self.tree(), &mut operands).cloned();
        let operands: Vec<_> = operands.into_iter().map(|it| self.evaluate(it)).collect();
        let mut value = match (place, node) {
            (Some(place), _) => {
                let from = self.pointer(&place);
                self.load(&from)
            }
            (None, Node::Int(id)) => match self.tree()[id] {
                Int::Binary(op, ..) => self.values.int(op, operands[0], operands[1]),
                _ => self.values.integer(self.values.kernel.build.int_value(id).unwrap_or(0)),
            },
            (None, Node::Real(id)) => self.real(id, &operands),
            (None, Node::Test(id)) => self.test(id, &operands),
            (None, Node::Local(id)) => self.local(id, &operands),
        };
        if matches!(node, Node::Int(id) if self.values.kernel.lattice.locals.contains(&id)) {
            let traits = Traits { is_local: true, ..self.values.traits(value) };
            value =
                self.values.enter(Term::Apply(Function::Unary(Unary::Local), vec![value]), traits);
        }
        self.evaluated.insert(node, value);
        value
    }

    /// All that an action reads.
    pub(super) fn operands(&mut self, action: &Action) -> Vec<Value> {
        let read = |used| match used {
            Use::Evaluates(node) => self.evaluate(node),
            Use::Reads(place) | Use::Writes(place) => {
                let from = self.pointer(place);
                self.load(&from)
            }
        };
        action.uses().into_iter().map(read).collect()
    }

    fn real(&mut self, id: RealId, operands: &[Value]) -> Value {
        let (real, values) = (self.tree()[id].clone(), &mut self.values);
        let traits = values.traits_of(operands);
        let function = match (real, operands) {
            (Real::Constant(0.0), _) => return values.zero(),
            (Real::FromInt(_), &[a]) if values.known(a) == Some(0) => return values.zero(),
            (Real::Unary(Unary::Round | Unary::Single | Unary::Double, _), &[a]) => return a,
            (Real::Unary(Unary::Negate, _), &[a]) => return values.sum([(a, -1)]),
            (Real::Binary(Binary::Add, ..), &[a, b]) => return values.sum([(a, 1), (b, 1)]),
            (Real::Binary(Binary::Sub, ..), &[a, b]) => return values.sum([(a, 1), (b, -1)]),
            (Real::Binary(op @ (Binary::Min | Binary::Max), ..), &[a, b]) => {
                return values.extreme(op, a, b);
            }
            (Real::Fma(..), &[a, b, c]) => {
                let product = values.apply(Function::Binary(Binary::Mul), &[a, b]);
                return values.sum([(product, 1), (c, 1)]);
            }
            (Real::Unary(Unary::Local, _), _) | (Real::NodeId, _) => {
                return values.unknown(Traits { is_local: true, ..Traits::varying() });
            }
            (Real::Coordinate(axis), _) => {
                return values.enter(
                    Term::Apply(Function::Other("node", axis), Vec::new()),
                    Traits::varying(),
                );
            }
            (Real::Random, _) => return self.draw(),
            (Real::Unary(Unary::GlobalSum | Unary::GlobalMin | Unary::GlobalMax, _), _)
                if traits.varies && !traits.is_local =>
            {
                let message = "within a sweep, this would combine only the sites that the nodes happen to be at";
                let hint = "gather in a variable, as in `total = total + u[s]`, and combine that after the sweep";
                self.refuse(message.into(), hint);
                Function::Other("global", 0)
            }
            (Real::Constant(number), _) => Function::Constant(number.to_bits()),
            (Real::Unary(op, _), _) => Function::Unary(op),
            (Real::Binary(op, ..), _) => Function::Binary(op),
            (Real::FromInt(_), _) => Function::FromInt,
            (Real::Quotient(part, _), _) => Function::Other("quotient", part),
            _ => Function::Other("real", 0),
        };
        self.values.apply(function, operands)
    }

    fn draw(&mut self) -> Value {
        let state = self.held(Cell::Generator);
        let next = self.values.apply(Function::Other("next", 0), &[state]);
        self.set(Cell::Generator, next);
        self.draws = true;
        self.values.apply(Function::Other("random", 0), &[state])
    }

    fn test(&mut self, id: TestId, operands: &[Value]) -> Value {
        let (test, values) = (self.tree()[id].clone(), &mut self.values);
        match test {
            Test::Constant(holds) => values.integer(holds.into()),
            Test::Compare(relation, ..) => values.compare_ints(relation, operands[0], operands[1]),
            Test::Any(_) => values.apply(Function::Other("any", 0), operands),
            Test::All(_) => {
                let fails = values.not(operands[0]);
                let some_fail = values.apply(Function::Other("any", 0), &[fails]);
                values.not(some_fail)
            }
            Test::Not(_) => values.not(operands[0]),
            Test::And(..) => values.both(operands[0], operands[1]),
            Test::Or(..) => values.either(operands[0], operands[1]),
        }
    }

    fn local(&mut self, id: LocalId, operands: &[Value]) -> Value {
        let (local, values) = (self.tree()[id].clone(), &mut self.values);
        match local {
            Local::Compare(relation, ..) => values.compare(relation, [operands[0], operands[1]]),
            Local::Uniform(_) => operands[0],
            Local::Not(_) => values.not(operands[0]),
            Local::And(..) => values.both(operands[0], operands[1]),
            Local::Or(..) => values.either(operands[0], operands[1]),
        }
    }

    /// If `value` joins the word at `to` with other reals by `op`: those, if there are any.
    pub(super) fn without(
        &mut self,
        to: &Pointer,
        op: Binary,
        value: RealId,
    ) -> Option<Option<RealId>> {
        self.leave_out(to, op, value, &mut FxHashSet::default())
    }

    fn leave_out(
        &mut self,
        to: &Pointer,
        op: Binary,
        value: RealId,
        tried: &mut FxHashSet<RealId>,
    ) -> Option<Option<RealId>> {
        if !tried.insert(value) {
            return None;
        }
        let (rest, other) = match self.tree()[value].clone() {
            Real::Read(place) => return (self.pointer(&place) == *to).then_some(None),
            Real::Unary(Unary::Round, a) => return self.leave_out(to, op, a, tried),
            Real::Binary(by, a, b) if by == op => [(a, b), (b, a)]
                .into_iter()
                .find_map(|(a, b)| Some((self.leave_out(to, op, a, tried)?, b)))?,
            Real::Binary(Binary::Sub, a, b) if op == Binary::Add => (
                self.leave_out(to, op, a, tried)?,
                self.values.kernel.build.unary(Unary::Negate, b),
            ),
            Real::Fma(a, b, c) if op == Binary::Add => (
                self.leave_out(to, op, c, tried)?,
                self.values.kernel.build.binary(Binary::Mul, a, b),
            ),
            _ => return None,
        };
        Some(Some(rest.map_or(other, |rest| self.values.kernel.build.binary(op, rest, other))))
    }
}
