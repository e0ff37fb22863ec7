//! Adds to each sweep what its plan asks for.

use std::{collections::BTreeMap, mem::take};

use troop_spec::isa::Relation;

use super::additions::{Additions, located};
use super::gather;
use super::order::Clash;
use super::roles::Role;
use super::shares::{Needs, Start};
use super::sums::{Sums, rewrite_stores};
use super::{Plan, Plans};
use crate::front::kernel::Kernel;
use crate::front::lattice::Sweep;
use crate::tree::*;

struct Rewriter<'k> {
    kernel: &'k mut Kernel,
    plans: &'k Plans,
    needs: &'k Needs,
    sums: Sums,
    /// Whether anything may draw random numbers.
    draws: bool,
}

pub fn program(kernel: &mut Kernel, plans: &Plans, needs: &Needs, order: &[SubroutineId]) {
    let draws = kernel.build.tree.is_module || kernel.build.tree.reals.contains(&Real::Random);
    let mut bodies: Vec<_> = kernel.build.tree.bodies_mut().into_iter().map(take).collect();
    let mut sums = Sums::default();
    let inner: BTreeMap<_, _> = plans.values().flat_map(|plan| &plan.inner_terms).collect();
    for body in &mut bodies {
        rewrite_stores(body, false, &mut |to, value, _| {
            let term = inner.get(&value).filter(|_| !kernel.build.tree.is_double(value))?;
            Some(sums.add_within_pass(kernel, to.clone(), **term))
        });
    }
    let mut rewriter = Rewriter { kernel, plans, needs, sums, draws };
    bodies.iter_mut().for_each(|body| rewriter.body(body));
    let mut sums = rewriter.sums;
    for &(vote, side) in &needs.votes {
        if let Local::Compare(relation, a, b) = kernel.build.tree[vote] {
            let mut sides = [a, b];
            sides[side] = kernel.build.unary(Unary::GlobalSum, sides[side]);
            kernel.build.tree.locals[vote.0 as usize] =
                Local::Compare(relation, sides[0], sides[1]);
        }
    }
    for body in order.iter().map(|it| it.0 as usize).chain([order.len()]) {
        sums.pass_shadows(kernel, &mut bodies[body]);
    }
    sums.combine(kernel);
    let tree = &mut kernel.build.tree;
    tree.bodies_mut().into_iter().zip(bodies).for_each(|(empty, body)| *empty = body);
    if let Some(&Statement { at, .. }) = tree.body.first().filter(|_| draws) {
        tree.body.insert(0, Statement { action: Action::Generator(Generator::Share), at });
    }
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
        let loops = Vec::from_iter(plan.axes.iter().map(|&axis| loops[axis].clone()));
        let (before, start, end) = Default::default();
        let mut additions =
            Additions { at, pass, before, start, end, after: vec![Vec::new(); sweep.loops.len()] };

        for (number, clash) in plan.clashes.iter().enumerate() {
            if self.needs.clashes.contains(&(counter, number)) {
                body.push(self.check(clash));
            }
        }
        for (number, target) in plan.targets.iter().enumerate() {
            let origin = (counter, number);
            let is_shared = !target.is_local && self.kernel.build.tree.options.mesh.nodes() > 1;
            match (&target.role, self.needs.picks.get(&origin)) {
                (&Role::Extreme(op), _) if is_shared => {
                    gather::extreme(self.kernel, target, op, &mut additions)
                }
                (Role::Picked, Some(&is_summed)) => {
                    gather::picked(self.kernel, target, is_summed, &mut additions)
                }
                (Role::Added(_) | Role::Summed, _) => {
                    let start = self.needs.starts.get(&origin).copied().unwrap_or_default();
                    let start = if is_shared { start } else { start.min(Start::Share) };
                    self.sums.compensate(self.kernel, (sweep, plan), target, start, &mut additions);
                }
                _ => {}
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
        for &(counter, bounds) in clash.loops.iter().rev() {
            check = Statement { action: Action::Do { counter, bounds, body: vec![check] }, at };
        }
        if clash.loops.is_empty() {
            return check;
        }
        let arms = vec![Arm { test: outer, body: vec![check], at }];
        Statement { action: Action::If { arms, otherwise: Vec::new() }, at }
    }
}
