//! Adds to each sweep what its plan asks for.

use std::{collections::BTreeMap, mem::take};

use troop_spec::isa::Relation;

use super::order::Clash;
use super::shares::Needs;
use super::sums::{Sums, rewrite_stores};
use super::{Plan, Plans};
use crate::front::kernel::Kernel;
use crate::front::lattice::Sweep;
use crate::tree::*;

/// A real that no site will pick.
const UNSET: f32 = f32::from_bits(0x8055_aa33);

/// A sweep's pass, and the actions to put around it.
pub struct Additions {
    pub at: Location,
    pub pass: Vec<Statement>,
    /// Before the sweep; at the start and at the end of each pass.
    pub before: Vec<Action>,
    pub start: Vec<Action>,
    pub end: Vec<Action>,
    /// After each of its loops, from the outermost.
    pub after: Vec<Vec<Action>>,
}

struct Rewriter<'k> {
    kernel: &'k mut Kernel,
    plans: &'k Plans,
    needs: &'k Needs,
    sums: Sums,
    /// Whether anything may draw random numbers.
    draws: bool,
}

pub fn program(kernel: &mut Kernel, plans: &Plans, needs: &Needs, is_module: bool, strict: bool) {
    let draws = is_module || kernel.build.tree.reals.contains(&Real::Random);
    let mut bodies: Vec<_> = kernel.build.tree.bodies_mut().into_iter().map(take).collect();
    let mut sums = Sums::new(strict);
    let inner: BTreeMap<_, _> = plans.values().flat_map(|plan| &plan.inner_terms).collect();
    for body in &mut bodies {
        rewrite_stores(body, false, &mut |to, value, _| {
            Some(sums.add_within_pass(kernel, to.clone(), **inner.get(&value)?))
        });
    }
    let mut rewriter = Rewriter { kernel, plans, needs, sums, draws };
    bodies.iter_mut().for_each(|body| rewriter.body(body));
    rewriter.sums.combine(rewriter.kernel);
    let tree = &mut kernel.build.tree;
    tree.bodies_mut().into_iter().zip(bodies).for_each(|(empty, body)| *empty = body);
    if let Some(&Statement { at, .. }) = tree.body.first().filter(|_| draws) {
        tree.body.insert(0, Statement { action: Action::Generator(Generator::Share), at });
    }
}

fn located(actions: Vec<Action>, at: Location) -> impl Iterator<Item = Statement> {
    actions.into_iter().map(move |action| Statement { action, at })
}

impl Rewriter<'_> {
    fn body(&mut self, body: &mut Vec<Statement>) {
        for mut statement in take(body) {
            if let Some((counter, sweep)) = self.kernel.lattice.sweep(&statement.action) {
                self.sweep(statement, (counter, &sweep.clone(), &self.plans[&counter]), body);
                continue;
            }
            statement.action.bodies_mut().into_iter().for_each(|inner| self.body(inner));
            let (at, restarts) =
                (statement.at, self.draws && matches!(statement.action, Action::Seed(_)));
            body.push(statement);
            body.extend(
                restarts.then_some(Statement { action: Action::Generator(Generator::Share), at }),
            );
        }
    }

    fn sweep(
        &mut self,
        statement: Statement,
        (counter, sweep, plan): (VariableId, &Sweep, &Plan),
        body: &mut Vec<Statement>,
    ) {
        let (at, mut pass, mut loops) = (statement.at, vec![statement], Vec::new());
        while loops.len() < sweep.loops.len()
            && let Some(mut inner) = pass.pop_if(|it| matches!(it.action, Action::Do { .. }))
        {
            pass = inner.action.bodies_mut().pop().map(take).unwrap_or_default();
            loops.push(inner);
        }
        let (before, start, end) = Default::default();
        let mut additions =
            Additions { at, pass, before, start, end, after: vec![Vec::new(); sweep.loops.len()] };

        for (number, clash) in plan.clashes.iter().enumerate() {
            if self.needs.clashes.contains(&(counter, number)) {
                body.push(self.check(clash));
            }
        }
        for (number, target) in plan.targets.iter().enumerate() {
            let resumes = self.needs.resumed.contains(&(counter, number));
            self.sums.compensate(self.kernel, (sweep, plan), target, resumes, &mut additions);
            if let Some(place) =
                target.place.as_ref().filter(|_| self.needs.picks.contains(&(counter, number)))
            {
                self.pick_once(place, &mut additions);
            }
        }
        if plan.draws {
            additions.before.push(Action::Generator(Generator::Suspend));
            additions.start.push(Action::Generator(Generator::Site(sweep.coordinates)));
            additions.after[0].push(Action::Generator(Generator::Resume));
        }

        let Additions { pass, before, start, end, after, .. } = additions;
        let mut inner: Vec<_> = located(start, at).chain(pass).chain(located(end, at)).collect();
        for (mut outer, after) in loops.into_iter().zip(after).rev() {
            outer.action.bodies_mut().into_iter().for_each(|it| *it = take(&mut inner));
            inner = [outer].into_iter().chain(located(after, at)).collect();
        }
        body.extend(located(before, at).chain(inner));
    }

    /// The statement that faults if a clash comes about.
    fn check(&mut self, clash: &Clash) -> Statement {
        let (build, at) = (&mut self.kernel.build, clash.at);
        let [zero, one] = [0, 1].map(|it| build.integer(it));
        let [mut outer, inner] = clash.conditions.each_ref().map(|conditions| {
            let all =
                conditions.iter().fold(one, |all, &it| build.int(Int::Binary(IntOp::Min, all, it)));
            build.test(Test::Compare(!Relation::EQUAL, all, zero))
        });
        if clash.variables[0] != clash.variables[1] {
            let [a, b] = clash.variables.map(|it| build.int(Int::Address(it.into())));
            let is_same = build.test(Test::Compare(Relation::EQUAL, a, b));
            outer = build.test(Test::And(outer, is_same));
        }
        let fails =
            if clash.loops.is_empty() { build.test(Test::And(inner, outer)) } else { inner };
        let mut check = Statement {
            action: Action::Assert(build.test(Test::Not(fails)), clash.message.clone()),
            at,
        };
        for &(counter, [first, last, step]) in clash.loops.iter().rev() {
            check = Statement {
                action: Action::Do { counter, first, last, step, body: vec![check] },
                at,
            };
        }
        if clash.loops.is_empty() {
            return check;
        }
        let arms = vec![Arm { test: outer, body: vec![check], at }];
        Statement { action: Action::If { arms, otherwise: Vec::new() }, at }
    }

    /// Counts the sites that set a word, and faults if there are several.
    fn pick_once(&mut self, place: &Place, additions: &mut Additions) {
        let at = additions.at;
        let [kept, picks] =
            ["kept", "picks"].map(|it| Place::from(self.kernel.hidden(it, Element::Real, at)));
        let build = &mut self.kernel.build;
        let [now, before, so_far] = [place, &kept, &picks].map(|it| build.read(it.clone()));
        let [zero, one, unset] = [0.0, 1.0, UNSET].map(|it| build.float(it));
        let (more, all) =
            (build.binary(Binary::Add, so_far, one), build.unary(Unary::GlobalSum, so_far));
        let [condition, is_single] =
            [(!Relation::EQUAL, now, unset), (!Relation::GREATER, all, one)]
                .map(|(relation, a, b)| build.tree.local(Local::Compare(relation, a, b)));
        let then =
            located(vec![Action::Assign(vec![(kept.clone(), now), (picks.clone(), more)])], at)
                .collect();
        let name = &build.tree[place.variable].name;
        let message = format!(
            "several sites set `{name}`, so it would depend on the order of sites; sum them, or take their `min` or `max`"
        );
        additions.before.push(Action::Assign(vec![(kept, now), (picks, zero)]));
        additions.start.push(Action::Assign(vec![(place.clone(), unset)]));
        additions.end.push(Action::Where { condition, then, otherwise: Vec::new() });
        additions.after[0].push(Action::Assign(vec![(place.clone(), before)]));
        additions.after[0].push(Action::Assert(build.test(Test::All(is_single)), message));
    }
}
