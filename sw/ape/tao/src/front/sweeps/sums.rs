//! Sums that do not lose their small terms.
//!
//! Beside a sum lies its *residue*: the rounding errors of its additions, summed. Now and then that is
//! *settled*: added in, as far as it will go. What is left serves the next sweep and `global_sum`,
//! unless the sum is no longer what it was *seen* to be when the sweep ended.

use std::collections::BTreeMap;

use troop_spec::isa::Relation;

use super::Plan;
use super::additions::{Additions, EachWord, beside, masked, shadow_of};
use super::roles::{Role, Target};
use super::shares::Start;
use crate::front::build::Builder;
use crate::front::kernel::Kernel;
use crate::front::lattice::Sweep;
use crate::tree::*;

/// After n additions a residue's own error is below n² · 2⁻⁴⁹ of the terms' magnitudes.
const UNSETTLED: u64 = 4096;
/// A `global_sum` with no more additions in a row than this is accurate enough without residues.
const SHORT_CHAIN: u32 = 6;

type Stores = Vec<(Place, RealId)>;

/// The residue of a sum, and what that was seen to be.
type Shadows = [VariableId; 2];

#[derive(Default)]
pub struct Sums {
    /// They have their variable's words, and a parameter's are parameters.
    shadows: BTreeMap<VariableId, Shadows>,
    /// These are single words, for the parts that passes add. They go by a variable and an offset.
    inner: BTreeMap<(VariableId, u32), Shadows>,
}

/// The sum of two reals, and its rounding error, which is a NaN if the sum is not finite.
fn two_sum(build: &mut Builder, parts: [RealId; 2]) -> [RealId; 2] {
    let [a, b] = parts.map(|it| build.rounded(it));
    [Binary::Add, Binary::Residue].map(|op| build.binary(op, a, b))
}

fn settled(build: &mut Builder, [sum, residue]: [RealId; 2]) -> [RealId; 2] {
    let residue = build.real(Real::IfEqual([residue; 3]));
    two_sum(build, [sum, residue])
}

/// The sum of `parts`, and its residue, which was `lost`.
fn add(build: &mut Builder, parts: [RealId; 2], lost: RealId, settles: bool) -> [RealId; 2] {
    let [sum, error] = two_sum(build, parts);
    let pair = [sum, build.binary(Binary::Add, lost, error)];
    if settles { settled(build, pair) } else { pair }
}

/// The residue of a sum, if it is still good.
fn surviving(build: &mut Builder, sum: &Place, [residue, seen]: &[Place; 2]) -> RealId {
    let operands = [sum, seen, residue].map(|it| build.read(it.clone()));
    build.real(Real::IfEqual(operands))
}

/// The stores that leave the sum of `parts` at the first place, with its residue at the second.
fn accumulate(
    build: &mut Builder,
    places: [Place; 2],
    parts: [RealId; 2],
    settles: bool,
) -> Stores {
    let lost = build.read(places[1].clone());
    places.into_iter().zip(add(build, parts, lost, settles)).collect()
}

/// The actions, before a sweep and after it, that fault if it has added to a value that is the same on
/// all nodes and that no sweep has left. Meanwhile `seen` holds any value that no sweep has left.
fn check_start(build: &mut Builder, sum: &Place, seen: &Place, at: Location) -> [Action; 2] {
    let ([now, start], zero) = ([sum, seen].map(|it| build.read(it.clone())), build.float(0.0));
    let greatest = build.unary(Unary::GlobalMax, start);
    let [is_same, is_zero, is_common] = [now, zero, greatest]
        .map(|it| build.tree.local(Local::Compare(Relation::EQUAL, start, it)));
    let is_harmless = build.tree.local(Local::Or(is_same, is_zero));
    let [is_harmless, is_common] = [is_harmless, is_common].map(|it| build.test(Test::All(it)));
    let differs = build.test(Test::Not(is_common));
    let name = &build.tree[sum.variable].name;
    let message = format!(
        "this sweep adds to `{name}`, whose earlier value every node would count; set it to 0 first"
    );
    let [clear, keep] = [zero, now].map(|it| vec![Action::Assign(vec![(seen.clone(), it)])]);
    [
        masked(is_same, clear, keep, at),
        Action::Assert(build.test(Test::Or(is_harmless, differs)), message),
    ]
}

/// The outermost of a sweep's loops that may run to its end before the residue is settled.
fn settling_level(sweep: &Sweep, additions: usize) -> Option<usize> {
    let within = |level: &usize| {
        let passes = sweep.loops[*level..].iter().map(|it| u64::from(it.1));
        passes.fold(additions.max(1) as u64, u64::saturating_mul) <= UNSETTLED
    };
    (0..sweep.loops.len()).find(within)
}

/// Puts what `by` gives in the place of each store of reals. It is told whether that lies in a loop.
pub fn rewrite_stores(
    body: &mut [Statement],
    is_looped: bool,
    by: &mut impl FnMut(&Place, RealId, bool) -> Option<Stores>,
) {
    for Statement { action, .. } in body {
        if let Action::Assign(stores) = action {
            let each = |(to, value)| by(&to, value, is_looped).unwrap_or(vec![(to, value)]);
            *stores = std::mem::take(stores).into_iter().flat_map(each).collect();
        }
        let is_looped = is_looped || matches!(action, Action::Do { .. } | Action::While { .. });
        action.bodies_mut().into_iter().for_each(|inner| rewrite_stores(inner, is_looped, by));
    }
}

impl Sums {
    fn shadows(&mut self, kernel: &mut Kernel, sum: &Place) -> [Place; 2] {
        let shadows = self.shadows.entry(sum.variable).or_insert_with(|| {
            let shadows = ["residue", "seen"].map(|name| shadow_of(kernel, name, sum.variable));
            // Other modules know a subroutine by its parameters.
            let Tree { subroutines, variables, is_module, .. } = &mut kernel.build.tree;
            let owner = subroutines.iter_mut().find(|it| it.parameters.contains(&sum.variable));
            if let Some(owner) = owner.filter(|_| !*is_module) {
                owner.parameters.extend(shadows);
                shadows.iter().for_each(|it| variables[it.0 as usize].scope = Scope::Parameter);
            }
            shadows
        });
        shadows.map(|it| beside(sum, it))
    }

    /// Gives the calls in `body` the shadows that their subroutines have come to take.
    pub fn pass_shadows(&mut self, kernel: &mut Kernel, body: &mut [Statement]) {
        for Statement { action, .. } in body {
            if let Action::Call(callee, arguments) = action {
                let parameters = kernel.build.tree[*callee].parameters.clone();
                for added in parameters[arguments.len()..].chunks(2) {
                    let of = parameters
                        .iter()
                        .position(|it| self.shadows.get(it).is_some_and(|it| it == added));
                    if let Some(Argument::Reference(sum)) = of.map(|at| arguments[at].clone()) {
                        arguments.extend(self.shadows(kernel, &sum).map(Argument::Reference));
                    }
                }
            }
            action.bodies_mut().into_iter().for_each(|inner| self.pass_shadows(kernel, inner));
        }
    }

    /// The stores that add `term` to one pass's part of a sum. They are right anywhere.
    pub fn add_within_pass(&mut self, kernel: &mut Kernel, to: Place, term: RealId) -> Stores {
        let at = kernel.build.tree[to.variable].at;
        let new = || ["residue", "seen"].map(|name| kernel.hidden(name, Element::Real, at));
        let shadows =
            self.inner.entry((to.variable, to.offset)).or_insert_with(new).map(Place::from);
        let (lost, before) =
            (surviving(&mut kernel.build, &to, &shadows), kernel.build.read(to.clone()));
        let ([sum, lost], [residue, seen]) =
            (add(&mut kernel.build, [before, term], lost, true), shadows);
        vec![(to, sum), (residue, lost), (seen, sum)]
    }

    /// Makes a sum of the sweep accurate.
    pub fn compensate(
        &mut self,
        kernel: &mut Kernel,
        (sweep, plan): (&Sweep, &Plan),
        target: &Target,
        start: Start,
        additions: &mut Additions,
    ) {
        let values = if let Role::Added(values) = &target.role { &values[..] } else { &[] };
        let (at, each) = (additions.at, EachWord::of(kernel, target, additions.at));
        let (sum, shadows) = (&each.place, self.shadows(kernel, &each.place));
        let found = kernel.build.read(sum.clone());
        let [mut before, mut after] = [Vec::new(), Vec::new()];
        if start == Start::Doubtful {
            let [note, check] = check_start(&mut kernel.build, sum, &shadows[1], at);
            before.push(note);
            after.push(check);
        }
        after.push(Action::Assign(vec![(shadows[1].clone(), found)]));
        // A double has its residue within it.
        if kernel.build.tree.is_double(found) {
            additions.before.extend(each.run(before));
            return additions.after[0].extend(each.run(after));
        }
        let strict = kernel.build.tree.options.strict;
        let level = settling_level(sweep, values.len()).filter(|_| target.is_steady && !strict);

        // Only a word with a fixed address can stay in a register. Any other would hold up every load.
        let is_fixed =
            sum.subscripts.is_empty() && kernel.build.tree[sum.variable].scope != Scope::Parameter;
        let [running_sum, running_residue] = [!values.is_empty(), true].map(|may| {
            (may && target.is_steady && !is_fixed)
                .then(|| Place::from(kernel.hidden("running", Element::Real, at)))
        });
        let running = |to: &Place| {
            [
                running_sum.clone().unwrap_or(to.clone()),
                running_residue.clone().unwrap_or(beside(to, shadows[0].variable)),
            ]
        };
        if let (Some(place), []) = (&target.place, values) {
            let kept = Place::from(kernel.hidden("kept", Element::Real, at));
            let parts = [&kept, place].map(|it| kernel.build.read(it.clone()));
            let start = vec![(kept, parts[1]), (place.clone(), kernel.build.float(-0.0))];
            additions.start.push(Action::Assign(start));
            let end = accumulate(&mut kernel.build, running(place), parts, level.is_none());
            additions.end.push(Action::Assign(end));
        }
        let build = &mut kernel.build;
        rewrite_stores(&mut additions.pass, false, &mut |to, value, is_looped| {
            let is_sum = to.variable == target.variable && values.contains(&value);
            let (term, places) = (*plan.terms.get(&value).filter(|_| is_sum)?, running(to));
            let parts = [build.read(places[0].clone()), term];
            Some(accumulate(build, places, parts, is_looped || level.is_none()))
        });

        let lost =
            if start == Start::Zero { build.float(0.0) } else { surviving(build, sum, &shadows) };
        let (residue, places) = (&shadows[0], running(sum));
        let pair = places.clone().map(|it| build.read(it));
        let taken =
            running_sum.iter().map(|it| (it.clone(), found)).chain([(places[1].clone(), lost)]);
        let given = running_sum.iter().map(|_| (sum.clone(), pair[0]));
        let given = given.chain(running_residue.iter().map(|_| (residue.clone(), pair[1])));
        before.insert(0, Action::Assign(taken.collect()));
        after.insert(0, Action::Assign(given.collect()));
        for level in level.into_iter().chain(level.filter(|&it| it > 0).map(|_| 0)) {
            let stores = places.clone().into_iter().zip(settled(build, pair));
            additions.after[level].push(Action::Assign(stores.collect()));
        }
        additions.before.extend(each.run(before));
        additions.after[0].extend(each.run(after));
    }

    /// Gives each `global_sum` the residues, where its own roundings would count.
    pub fn combine(&self, kernel: &mut Kernel) {
        let chain: u32 = kernel.build.tree.options.mesh.extents().iter().map(|it| it - 1).sum();
        if chain == 0 || chain <= SHORT_CHAIN && !kernel.build.tree.options.strict {
            return;
        }
        for number in 0..kernel.build.tree.reals.len() {
            let Real::Unary(Unary::GlobalSum, share) = kernel.build.tree.reals[number] else {
                continue;
            };
            if kernel.build.tree.is_double(share) {
                continue;
            }
            let mut residue = kernel.build.float(0.0);
            if let Real::Read(sum) = kernel.build.tree[share].clone()
                && let Some(shadows) = self.shadows.get(&sum.variable)
            {
                residue = surviving(&mut kernel.build, &sum, &shadows.map(|it| beside(&sum, it)));
            }
            kernel.build.tree.reals[number] = Real::Binary(Binary::GlobalSum, share, residue);
        }
    }
}
