//! Reals. Their sums are exact here, so what only carries a rounding error comes out as zero.

use std::collections::BTreeMap;

use troop_spec::isa::Relation;

use super::{Cell, Function, Taint, Term, Traits, Value, Values};
use crate::tree::Binary;

/// A sum of more terms than this forgets those that no other site has a part in.
const MAX_TERMS: usize = 32;

impl Values<'_> {
    pub fn zero(&mut self) -> Value {
        self.sum([])
    }

    pub fn is_zero(&self, value: Value) -> bool {
        matches!(self.term(value), Term::Sum(terms) if terms.is_empty())
    }

    /// The integer that a real is, if it is one at all.
    pub fn whole(&mut self, value: Value) -> Option<Value> {
        match *self.term(value) {
            _ if self.is_zero(value) => Some(self.integer(0)),
            Term::Apply(Function::FromInt, ref operands) => Some(operands[0]),
            Term::Apply(Function::Constant(bits), _) => {
                Some(self.integer(f32::from_bits(bits) as i32))
            }
            _ => None,
        }
    }

    pub fn terms(&self, value: Value) -> Vec<(Value, i32)> {
        match self.term(value) {
            Term::Sum(terms) => terms.clone(),
            _ => vec![(value, 1)],
        }
    }

    pub fn sum(&mut self, parts: impl IntoIterator<Item = (Value, i32)>) -> Value {
        let mut counts = BTreeMap::<Value, i32>::new();
        for (part, factor) in parts {
            for (term, times) in self.terms(part) {
                let count = counts.entry(term).or_default();
                *count = count.saturating_add(times.saturating_mul(factor));
                if let (0, &Term::Initial(cell)) = (*count, self.term(term)) {
                    self.cancelled.insert(cell);
                }
            }
        }
        let mut terms: Vec<_> = counts.into_iter().filter(|(_, count)| *count != 0).collect();
        let traits = |values: &Self, terms: &[(Value, i32)]| {
            values.traits_of(&Vec::from_iter(terms.iter().map(|it| it.0)))
        };
        if terms.len() > MAX_TERMS {
            let is_initial =
                |(term, _): &(Value, i32)| matches!(self.term(*term), Term::Initial(_));
            let (initial, others): (Vec<_>, Vec<_>) = terms.into_iter().partition(is_initial);
            terms = [initial, vec![(self.unknown(traits(self, &others)), 1)]].concat();
        }
        match terms[..] {
            [(only, 1)] => only,
            _ => {
                let traits = traits(self, &terms);
                self.enter(Term::Sum(terms), traits)
            }
        }
    }

    /// The cell whose initial value this is, or is an extreme of by `op`.
    fn seeker(&self, value: Value, op: Binary) -> Option<Cell> {
        match *self.term(value) {
            Term::Initial(cell) => Some(cell),
            Term::Extreme(cell, by, _) if by == op => Some(cell),
            _ => None,
        }
    }

    fn extreme_of(&mut self, cell: Cell, op: Binary) -> Value {
        let traits = Traits::tainted(Taint::Carried(cell));
        self.enter(Term::Extreme(cell, op, self.entries.len() as u32), traits)
    }

    /// `min` or `max`.
    pub fn extreme(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let sought =
            |(one, other)| self.seeker(one, op).filter(|_| self.traits(other).taint.is_none());
        match [(a, b), (b, a)].into_iter().find_map(sought) {
            Some(cell) => self.extreme_of(cell, op),
            None => self.apply(Function::Binary(op), &[a, b]),
        }
    }

    /// The real that is `a` where `condition` holds, and else `b`.
    pub fn choose_real(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let mut tainted = self.conjuncts(condition);
        tainted.retain(|&it| self.traits(it).taint.is_some());
        for (op, wins, loses) in [
            (Binary::Max, Relation::GREATER, Relation::LESS),
            (Binary::Min, Relation::LESS, Relation::GREATER),
        ] {
            let Some(cell) = self.seeker(b, op) else { continue };
            let is_order =
                |relation: Relation, side: Relation| relation.0 & (wins | loses).0 == side.0;
            let is_extreme = match tainted[..] {
                [] => {
                    self.seeker(a, op) == Some(cell)
                        && [a, b].iter().any(|&it| matches!(self.term(it), Term::Extreme(..)))
                }
                // As in `where (x > peak); peak = x; endwhere`.
                [race] if self.traits(a).taint.is_none() => {
                    matches!(*self.term(race), Term::Compare(relation, pair)
                    if pair == [a, b] && is_order(relation, wins) || pair == [b, a] && is_order(relation, loses))
                }
                _ => false,
            };
            if is_extreme {
                return self.extreme_of(cell, op);
            }
        }
        let theirs = self.terms(b);
        let (mut common, ours): (Vec<_>, Vec<_>) =
            self.terms(a).into_iter().partition(|it| theirs.contains(it));
        let theirs = self.sum(theirs.into_iter().filter(|it| !common.contains(it)));
        let ours = self.sum(ours);
        common.push((self.choice([condition, ours, theirs]), 1));
        self.sum(common)
    }
}
