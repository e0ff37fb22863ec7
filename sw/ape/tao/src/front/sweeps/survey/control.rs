//! Branches, masks and loops.
//!
//! `any` and `all` are *votes*. The sites that share one depend on the mesh, so what runs under a vote
//! counts only where the site's own condition would have carried it.

use std::collections::{BTreeMap, BTreeSet};

use troop_spec::isa::Relation;
use troop_zz::Result;

use super::Survey;
use crate::front::sweeps::order::Loop;
use crate::front::sweeps::values::{Cell, Function, Taint, Term, Traits, Value};
use crate::tree::*;
use crate::walk::Node;

/// Loops with constant bounds are unrolled while that makes no more copies than this.
const MAX_COPIES: u64 = 128;

type Changes = BTreeMap<Cell, Value>;

/// A body that runs on a condition.
#[derive(Default)]
pub struct Frame {
    /// What holds within it.
    conditions: Vec<Value>,
    pub changes: Changes,
    vote: Option<Vote>,
}

struct Vote {
    at: Location,
    /// The conditions under which a site carries it alone, if there are such.
    own: Option<Vec<Value>>,
    /// The cells that have been set elsewhere.
    swayed: BTreeSet<Cell>,
}

impl<'k> Survey<'k> {
    fn holds(&self, conditions: &[Value]) -> bool {
        conditions.iter().all(|it| self.frames.iter().any(|frame| frame.conditions.contains(it)))
    }

    /// The conditions in force that are known before the sweep.
    pub(super) fn guards(&self) -> Vec<Value> {
        let conditions = self.frames.iter().flat_map(|frame| &frame.conditions).copied();
        conditions
            .filter(|&it| self.values.exact(it).is_some() && !self.values.traits(it).varies)
            .collect()
    }

    /// For each axis, the integer that a condition in force says the site's coordinate is.
    pub(super) fn planes(&mut self) -> [Option<Value>; 4] {
        let mut planes = [None; 4];
        for &condition in self.frames.iter().flat_map(|frame| &frame.conditions) {
            let Term::Compare(Relation::EQUAL, [a, b]) = *self.values.term(condition) else {
                continue;
            };
            for (one, other) in [(a, b), (b, a)] {
                if let Some(axis) = self.coordinates.iter().position(|&it| it == one) {
                    planes[axis] = self.values.whole(other);
                }
            }
        }
        planes
    }

    /// A value, given the conditions in force.
    pub(super) fn as_guarded(&mut self, mut value: Value) -> Value {
        while let Term::Choice([condition, a, b]) = *self.values.term(value) {
            let opposite = self.values.not(condition);
            match [condition, opposite].map(|it| self.holds(&self.values.conjuncts(it))) {
                [true, _] => value = a,
                [_, true] => value = b,
                _ => break,
            }
        }
        value
    }

    /// The frames whose votes decide whether the statement in hand counts.
    fn swaying(&self) -> Vec<usize> {
        let sways = |vote: &Vote| !vote.own.as_ref().is_some_and(|own| self.holds(own));
        (0..self.frames.len())
            .filter(|&at| self.frames[at].vote.as_ref().is_some_and(sways))
            .collect()
    }

    pub(super) fn set(&mut self, cell: Cell, value: Value) {
        // An integer heeds no mask.
        let frames =
            if self.is_integer(cell) { (0..self.frames.len()).collect() } else { self.swaying() };
        for at in frames {
            if let Some(vote) = &mut self.frames[at].vote {
                vote.swayed.insert(cell);
            }
        }
        self.findings.written.insert(cell);
        self.keep([(cell, value)]);
    }

    /// Notes that the statement in hand puts `value` into the sweep's result.
    pub(super) fn take_effect(&mut self, value: Value) {
        let mut causes: Vec<_> =
            self.frames.iter().flat_map(|it| &it.conditions).copied().chain([value]).collect();
        if let Some(vote) = self.swaying().first().and_then(|&at| self.frames[at].vote.as_ref()) {
            causes.push(self.values.unknown(Traits::tainted(Taint::Vote(vote.at))));
        }
        self.deliver(&causes);
    }

    fn is_integer(&self, cell: Cell) -> bool {
        cell.variable().is_some_and(|it| !self.tree()[it].element.on_nodes())
    }

    /// Whether sites may vote differently on a test.
    fn is_vote(&self, test: Value) -> bool {
        match self.values.term(test) {
            Term::Apply(Function::Other("any", _), _) => {
                matches!(self.values.traits(test), Traits { varies: true, is_local: false, .. })
            }
            Term::Not(opposite) => self.is_vote(*opposite),
            Term::All(all) => all.iter().any(|&it| self.is_vote(it)),
            _ => false,
        }
    }

    fn frame(&self, condition: Value) -> Frame {
        let conditions = self.values.conjuncts(condition);
        let own = |&vote: &Value| match self.values.term(vote) {
            Term::Apply(_, operands) => Some(self.values.conjuncts(operands[0])),
            _ => None,
        };
        let own: Option<Vec<_>> =
            conditions.iter().filter(|&&it| self.is_vote(it)).map(own).collect();
        let vote = Vote { at: self.at, own: own.map(|it| it.concat()), swayed: BTreeSet::new() };
        Frame { vote: self.is_vote(condition).then_some(vote), conditions, changes: Changes::new() }
    }

    /// Runs a part on a condition. Gives what it has set, and which of that a vote has swayed.
    fn within(
        &mut self,
        frame: Frame,
        part: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(Changes, Changes)> {
        self.frames.push(frame);
        part(self)?;
        let Frame { changes, vote, .. } = self.frames.pop().unwrap_or_default();
        self.budget.spend(changes.len(), self.values.kernel, self.at)?;
        let swayed = vote.map(|Vote { at, swayed, .. }| {
            let spoilt = self.values.unknown(Traits::tainted(Taint::Vote(at)));
            swayed.into_iter().map(|cell| (cell, spoilt)).collect()
        });
        Ok((changes, swayed.unwrap_or_default()))
    }

    fn keep(&mut self, changes: impl IntoIterator<Item = (Cell, Value)>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.changes.extend(changes);
        }
    }

    /// Takes `then` where the condition holds, and else `otherwise`.
    fn merge(&mut self, condition: Value, then: &Changes, otherwise: &Changes) {
        let mut merged = Changes::new();
        for &cell in then.keys().chain(otherwise.keys()) {
            let before = self.held(cell);
            let sides = [(then, condition), (otherwise, self.values.not(condition))];
            let [a, b] = sides.map(|(changes, holds)| {
                self.frames
                    .push(Frame { conditions: self.values.conjuncts(holds), ..Frame::default() });
                let kept = self.as_guarded(before);
                self.frames.pop();
                changes.get(&cell).copied().unwrap_or(kept)
            });
            let set = [(a, b), (b, a)].into_iter().find(|it| self.is_initial(it.1, cell));
            let value = match set.map(|(set, _)| self.values.traits_of(&[condition, set])) {
                _ if a == b => a,
                // Every site sets it, or none does.
                Some(traits @ Traits { taint: None, .. })
                    if !self.values.traits(condition).varies =>
                {
                    self.values.unknown(traits)
                }
                _ if self.is_integer(cell) => self.values.choose_int(condition, a, b),
                _ => self.values.choose_real(condition, a, b),
            };
            merged.insert(cell, value);
        }
        self.keep(merged);
    }

    pub(super) fn mask(
        &mut self,
        condition: LocalId,
        then: &'k [Statement],
        otherwise: &'k [Statement],
    ) -> Result<()> {
        let condition = self.evaluate(Node::Local(condition));
        let mut sides = Vec::new();
        for (condition, body) in [(condition, then), (self.values.not(condition), otherwise)] {
            let (changes, swayed) = self.within(self.frame(condition), |it| it.body(body))?;
            let (integers, mut reals): (Changes, Changes) =
                changes.into_iter().partition(|it| self.is_integer(it.0));
            self.keep(integers);
            reals.extend(swayed.into_iter().filter(|it| !self.is_integer(it.0)));
            sides.push(reals);
        }
        self.merge(condition, &sides[0], &sides[1]);
        Ok(())
    }

    pub(super) fn choose(&mut self, arms: &'k [Arm], otherwise: &'k [Statement]) -> Result<()> {
        let Some((arm, others)) = arms.split_first() else { return self.body(otherwise) };
        self.begin(arm.at)?;
        let test = self.evaluate(Node::Test(arm.test));
        match self.values.known(test) {
            Some(0) => return self.choose(others, otherwise),
            Some(_) => return self.body(&arm.body),
            None => {}
        }
        let opposite = self.values.not(test);
        let [first, second] = [test, opposite].map(|it| self.frame(it));
        let (then, swayed) = self.within(first, |it| it.body(&arm.body))?;
        let (otherwise, also_swayed) = self.within(second, |it| it.choose(others, otherwise))?;
        self.merge(test, &then, &otherwise);
        self.keep(swayed);
        self.keep(also_swayed);
        Ok(())
    }

    pub(super) fn counted(
        &mut self,
        counter: VariableId,
        bounds: [Value; 3],
        body: &'k [Statement],
    ) -> Result<()> {
        let (cell, at) = (Cell::Word(counter, 0), self.at);
        if let [Some(first), Some(last), Some(step)] = bounds.map(|it| self.values.known(it))
            && let Some(passes) =
                crate::walk::passes(first, last, step).filter(|it| it * self.copies <= MAX_COPIES)
        {
            let copies = self.copies;
            self.copies *= passes;
            for pass in 0..=passes {
                let value = self.values.integer(first.wrapping_add(step.wrapping_mul(pass as i32)));
                self.set(cell, value);
                self.body(if pass < passes { body } else { &[] })?;
            }
            self.copies = copies;
            return Ok(());
        }
        let traits = Traits { looped: true, ..self.values.traits_of(&bounds) };
        let is_known = !traits.varies && bounds.iter().all(|&it| self.values.exact(it).is_some());
        let outer = self.loops.len();
        self.repeat(body, |survey| {
            survey.loops.truncate(outer);
            let mut value = survey.values.unknown(traits);
            if is_known {
                let variables =
                    [(); 2].map(|()| survey.values.kernel.hidden("round", Element::Integer, at));
                let counters = variables.map(|it| survey.values.counter(it, traits));
                survey.loops.push(Loop { variables, counters, bounds });
                value = counters[0];
            }
            survey.set(cell, value);
            Ok(survey.values.unknown(traits))
        })?;
        self.loops.truncate(outer);
        let end = self.values.unknown(traits);
        self.set(cell, end);
        Ok(())
    }

    pub(super) fn conditional(&mut self, test: TestId, body: &'k [Statement]) -> Result<()> {
        let at = self.at;
        self.repeat(body, |survey| survey.begin(at).map(|()| survey.evaluate(Node::Test(test))))
    }

    /// Runs a loop's body until what it leaves has the same traits as what it found. The last round
    /// then stands for all. `head` begins a round, and gives its condition.
    fn repeat(
        &mut self,
        body: &'k [Statement],
        mut head: impl FnMut(&mut Self) -> Result<Value>,
    ) -> Result<()> {
        let (accesses, mut before) = (self.accesses.len(), None);
        let repeats = std::mem::replace(&mut self.repeats, true);
        loop {
            self.accesses.truncate(accesses);
            let condition = head(self)?;
            let (changes, swayed) = self.within(self.frame(condition), |it| it.body(body))?;
            let goes_on =
                self.values.unknown(Traits { looped: true, ..self.values.traits(condition) });
            self.merge(goes_on, &changes, &Changes::new());
            let outline = |&cell: &Cell| {
                let held = self.held(cell);
                let Traits { varies, looped, is_local, taint } = self.values.traits(held);
                (
                    cell,
                    [varies, looped, is_local, taint.is_some(), self.values.exact(held).is_some()],
                )
            };
            let after = Some(changes.keys().map(outline).collect::<Vec<_>>());
            if after == before {
                self.keep(swayed);
                self.repeats = repeats;
                return Ok(());
            }
            before = after;
        }
    }
}
