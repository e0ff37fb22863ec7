//! `if` and `where`, and their conditions.

use troop_spec::isa::{Flags, MadOp, Operand, Relation, ZOp};

use super::{
    Lower, Lowered,
    builder::Label,
    linear::{Linear, Span},
};
use crate::{
    back::{
        deep,
        ir::{Class, Op, Reg},
    },
    math::Builder as _,
    tree::*,
};

/// A condition of the nodes, in the form that `where` and `test` take.
type Comparison = (Relation, [Reg; 2]);

impl<'t> Lower<'t> {
    pub(super) fn choose(
        &mut self,
        statement: &'t Statement,
        mut arms: &'t [Arm],
        otherwise: &'t [Statement],
    ) -> Lowered {
        while let Some((arm, rest)) = arms.split_first() {
            self.begin(arm.at)?;
            match self.decide(arm.test)? {
                Some(true) => return self.body(&arm.body),
                Some(false) => arms = rest,
                None => return self.branch_on(statement, arms, otherwise),
            }
        }
        self.body(otherwise)
    }

    fn branch_on(
        &mut self,
        statement: &'t Statement,
        arms: &'t [Arm],
        otherwise: &'t [Statement],
    ) -> Lowered {
        let summary = self.survey.statement(statement);
        let carriers = self.carriers(&summary);
        let before: Vec<_> =
            summary.integers.iter().map(|&it| (it, self.integers.get(&it).cloned())).collect();
        let starts: Vec<_> = carriers.iter().map(|&(variable, _)| self.integer(variable)).collect();
        let mut spans: Vec<Option<Span>> = vec![None; carriers.len()];
        let mut arm = |lower: &mut Self, body: &'t [Statement]| {
            lower.scoped(|lower| {
                lower.body(body)?;
                for ((&carried, start), span) in carriers.iter().zip(&starts).zip(&mut spans) {
                    let value = lower.integer(carried.0);
                    let reached = lower.code.span(&value);
                    *span = Some(span.map_or(reached, |span| span.hull(reached)));
                    if value != *start {
                        lower.fill(&[carried]);
                    }
                }
                Ok(())
            })?;
            if summary.opaque {
                lower.forget_integers();
            }
            for (variable, value) in before.iter().filter(|_| !summary.opaque) {
                match value {
                    Some(value) => lower.integers.insert(*variable, value.clone()),
                    None => lower.integers.remove(variable),
                };
            }
            Ok(())
        };
        let (end, mut scopes, mut rest) = (self.code.label(), 0, otherwise);
        for (number, Arm { test, body, at }) in arms.iter().enumerate() {
            if number > 0 {
                self.begin(*at)?;
            }
            match self.decide(*test)? {
                Some(false) => continue,
                Some(true) => {
                    rest = body;
                    break;
                }
                None => {}
            }
            let next = self.code.label();
            self.branch(*test, false, next)?;
            arm(self, body)?;
            if number + 1 < arms.len() || !otherwise.is_empty() {
                self.code.end(Op::Jump(end.0), []);
            }
            self.code.place(next);
            self.code.open_scope();
            scopes += 1;
        }
        arm(self, rest)?;
        (0..scopes).for_each(|_| self.code.close_scope());
        self.code.place(end);
        for variable in &summary.assigned {
            self.integers.remove(variable);
        }
        for ((variable, carrier), span) in carriers.into_iter().zip(spans) {
            self.code.facts[carrier.index()].span = span.unwrap_or(Span::ANY);
            self.integers.insert(variable, carrier.into());
        }
        Ok(())
    }

    /// The outcome of a test, if it is known. Only what is sure to be evaluated is evaluated.
    pub(super) fn decide(&mut self, test: TestId) -> Lowered<Option<bool>> {
        let known = self.evaluated.tests.get(&test);
        if let Some(&(holds, _)) = known.filter(|known| self.code.is_open(known.1)) {
            return Ok(Some(holds));
        }
        let outcome = deep(|| match self.tree[test] {
            Test::Constant(holds) => Ok(Some(holds)),
            Test::Compare(relation, a, b) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                Ok(self.compare(&a, relation, &b))
            }
            Test::Any(_) | Test::All(_) => Ok(None),
            Test::Not(test) => Ok(self.decide(test)?.map(|holds| !holds)),
            Test::And(a, b) | Test::Or(a, b) => {
                let settles = matches!(self.tree[test], Test::Or(..));
                match self.decide(a)? {
                    Some(first) if first != settles => self.decide(b),
                    first => Ok(first),
                }
            }
        })?;
        self.evaluated.tests.extend(outcome.map(|holds| (test, (holds, self.code.scope()))));
        Ok(outcome)
    }

    /// Whether two integers stand in a relation, if that is known.
    pub(super) fn compare(&self, a: &Linear, relation: Relation, b: &Linear) -> Option<bool> {
        let (of_a, of_b) = (self.code.span(a), self.code.span(b));
        let difference = (a.clone() - b.clone()).as_constant();
        let overlap = of_a.least <= of_b.most && of_b.least <= of_a.most;
        let outcomes = [
            (Relation::LESS, of_a.least < of_b.most && difference != Some(0)),
            (Relation::EQUAL, overlap && difference.is_none_or(|difference| difference == 0)),
            (Relation::GREATER, of_a.most > of_b.least && difference != Some(0)),
        ];
        let possible: u8 = outcomes.iter().filter(|it| it.1).map(|it| it.0.0).sum();
        match possible & relation.0 {
            0 => Some(false),
            holding => (holding == possible).then_some(true),
        }
    }

    /// Goes to `target` if the test comes out as `sense`, and else goes on.
    pub(super) fn branch(&mut self, test: TestId, sense: bool, target: Label) -> Lowered {
        self.check_size()?;
        deep(|| match self.tree[test] {
            Test::Constant(holds) => {
                if holds == sense {
                    self.code.end(Op::Jump(target.0), []);
                }
                Ok(())
            }
            Test::Compare(relation, a, b) => {
                let (a, b) = (self.int(a)?, self.int(b)?);
                self.branch_if(&a, if sense { relation } else { !relation }, &b, target);
                Ok(())
            }
            Test::Any(local) => {
                self.vote(local, if sense { ZOp::IfAny } else { ZOp::IfNone }, target)
            }
            Test::All(local) => {
                self.vote(local, if sense { ZOp::IfAll } else { ZOp::IfNotAll }, target)
            }
            Test::Not(test) => self.branch(test, !sense, target),
            Test::And(a, b) | Test::Or(a, b) => {
                let settles = matches!(self.tree[test], Test::Or(..));
                let skip = self.code.label();
                self.branch(a, settles, if settles == sense { target } else { skip })?;
                self.code.open_scope();
                self.branch(b, sense, target)?;
                self.code.close_scope();
                self.code.place(skip);
                Ok(())
            }
        })
    }

    pub(super) fn branch_if(&mut self, a: &Linear, relation: Relation, b: &Linear, target: Label) {
        match self.compare(a, relation, b) {
            Some(true) => return self.code.end(Op::Jump(target.0), []),
            Some(false) => return,
            None => {}
        }
        let holds = |outcome: Relation| relation.0 & outcome.0 != 0;
        let (less, equal, greater) =
            (holds(Relation::LESS), holds(Relation::EQUAL), holds(Relation::GREATER));
        let (op, a, x) = match (less, equal, greater) {
            (false, true, false) => (ZOp::IfEqual, a, b),
            (true, false, true) => (ZOp::IfNotEqual, a, b),
            (true, false, false) => (ZOp::IfLess, a, b),
            (false, true, true) => (ZOp::IfNotLess, a, b),
            (false, ..) => (ZOp::IfLess, b, a),
            (true, ..) => (ZOp::IfNotLess, b, a),
        };
        let a = self.code.materialise(a);
        let (x, short) = match x.as_constant().filter(|&x| Operand::Immediate(x).is_short()) {
            Some(short) => (Reg::ZERO, short),
            None => (self.code.materialise(x), 0),
        };
        self.code.end(Op::Branch(op, short, target.0), [a, x]);
    }

    fn vote(&mut self, condition: LocalId, op: ZOp, target: Label) -> Lowered {
        let (relation, operands) = self.comparison(condition)?;
        self.code.effect(Op::Relate(MadOp::Test, relation, Flags::NONE), operands);
        self.code.end(Op::Branch(op, 0, target.0), []);
        Ok(())
    }

    pub(super) fn mask(
        &mut self,
        condition: LocalId,
        then: &'t [Statement],
        otherwise: &'t [Statement],
    ) -> Lowered {
        let (at, (relation, operands)) = (self.code.at, self.comparison(condition)?);
        self.code.effect(Op::Relate(MadOp::Where, relation, Flags::NONE), operands);
        let outer = std::mem::replace(&mut self.masked, true);
        self.body(then)?;
        if !otherwise.is_empty() {
            self.code.at = at;
            self.code.effect(Op::Mad(MadOp::Elsewhere), []);
            self.body(otherwise)?;
        }
        self.masked = outer;
        self.code.at = at;
        self.code.effect(Op::Mad(MadOp::Endwhere), []);
        Ok(())
    }

    fn comparison(&mut self, condition: LocalId) -> Lowered<Comparison> {
        match self.tree[condition] {
            Local::Compare(relation, a, b) => Ok((relation, self.comparands([a, b])?)),
            Local::Not(inner) => {
                let (relation, operands) = deep(|| self.comparison(inner))?;
                Ok((!relation, operands))
            }
            // A word of ones is a NaN.
            _ => Ok((Relation::UNORDERED, [self.ones_where(condition)?, Reg::ZERO])),
        }
    }

    /// All ones on the nodes where the condition holds, and zero on the others.
    pub(super) fn ones_where(&mut self, condition: LocalId) -> Lowered<Reg> {
        self.check_size()?;
        deep(|| match self.tree[condition] {
            Local::Compare(..) | Local::Not(_) => {
                let (relation, [a, b]) = self.comparison(condition)?;
                Ok(self.code.compare(a, relation, b))
            }
            Local::And(a, b) => {
                let (a, b) = (self.ones_where(a)?, self.ones_where(b)?);
                Ok(self.code.operate(MadOp::Xor, [a, b, Reg::ZERO]))
            }
            Local::Or(a, b) => {
                let (a, b) = (self.ones_where(a)?, self.ones_where(b)?);
                Ok(self.code.operate(MadOp::Select, [a, a, b]))
            }
            Local::Uniform(test) => {
                if let Some(holds) = self.decide(test)? {
                    return Ok(self.code.constant(if holds { u32::MAX } else { 0 }));
                }
                let (ones, fails) = (self.code.register(Class::Z), self.code.label());
                self.code.assign(self.code.block(), ones, &0.into());
                self.branch(test, false, fails)?;
                self.code.assign(self.code.block(), ones, &(-1).into());
                self.code.place(fails);
                Ok(self.send(&ones.into()))
            }
        })
    }
}
