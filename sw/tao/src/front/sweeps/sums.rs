//! Sums that do not lose their small terms.
//!
//! Beside a sum lies its *residue*: the rounding errors of its additions, summed. Now and then that is
//! *settled*: added in, as far as it will go. What is left serves the next sweep and `global_sum`,
//! unless the sum is no longer what it was *seen* to be when the sweep ended.

use std::collections::BTreeMap;

use super::Plan;
use super::rewrite::Additions;
use super::roles::{Role, Target};
use crate::front::build::Builder;
use crate::front::kernel::Kernel;
use crate::front::lattice::Sweep;
use crate::tree::*;

/// After n additions a residue's own error is below n² · 2⁻⁴⁹ of the terms' magnitudes.
const UNSETTLED: u64 = 4096;
/// A `global_sum` with no more additions in a row than this is accurate enough without residues.
const SHORT_CHAIN: u32 = 6;

type Stores = Vec<(Place, RealId)>;

/// The hidden variables beside a word, or beside all the words of a variable.
#[derive(Clone, Copy)]
struct Shadow {
    residue: VariableId,
    seen: VariableId,
    is_array: bool,
}

impl Shadow {
    /// The residue of the sum at `place`, and what that was seen to be.
    fn beside(self, place: &Place) -> [Place; 2] {
        let like = |variable| {
            if self.is_array { Place { variable, ..place.clone() } } else { variable.into() }
        };
        [self.residue, self.seen].map(like)
    }

    /// The stores that leave the sum of `parts` at `to`.
    fn add(self, build: &mut Builder, to: &Place, parts: [RealId; 2], settles: bool) -> Stores {
        let [residue, _] = self.beside(to);
        let lost = build.read(residue.clone());
        [to.clone(), residue].into_iter().zip(add(build, parts, lost, settles)).collect()
    }
}

/// By the variable, and by the constant part of a word's address.
type Shadows = BTreeMap<(VariableId, Option<u32>), Shadow>;

pub struct Sums {
    strict: bool,
    shadows: Shadows,
    inner_shadows: Shadows,
}

fn constant_part(kernel: &Kernel, place: &Place) -> u32 {
    let words = place
        .subscripts
        .iter()
        .filter_map(|it| Some(it.stride.wrapping_mul(kernel.build.int_value(it.value)? as u32)));
    words.fold(place.offset, u32::wrapping_add)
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

/// The residue of the sum at `place`, if it is still good.
fn surviving(kernel: &mut Kernel, shadow: Shadow, place: &Place) -> RealId {
    let [residue, seen] = shadow.beside(place);
    let operands = [place.clone(), seen, residue].map(|it| kernel.build.read(it));
    kernel.build.real(Real::IfEqual(operands))
}

fn shadow(
    shadows: &mut Shadows,
    kernel: &mut Kernel,
    variable: VariableId,
    word: Option<u32>,
) -> Shadow {
    *shadows.entry((variable, word)).or_insert_with(|| {
        let Variable { element, shape, at, .. } = kernel.build.tree[variable].clone();
        let [residue, seen] =
            ["residue", "seen"].map(|name| kernel.hidden(name, Element::Real, at));
        for hidden in [residue, seen].into_iter().filter(|_| word.is_none()) {
            let hidden = &mut kernel.build.tree.variables[hidden.0 as usize];
            (hidden.element, hidden.shape) = (element, shape.clone());
        }
        Shadow { residue, seen, is_array: word.is_none() }
    })
}

/// The outermost of a sweep's loops that may run to its end before the residue is settled.
fn settling_level(sweep: &Sweep, additions: usize) -> Option<usize> {
    let within = |level: &usize| {
        let passes = sweep.loops[*level..].iter().map(|it| u64::from(it.1));
        passes.fold(additions.max(1) as u64, u64::saturating_mul) <= UNSETTLED
    };
    (0..sweep.loops.len()).find(within)
}

/// A place that goes through a variable's words, and the counter and bounds of its loop.
fn each_word(
    kernel: &mut Kernel,
    variable: VariableId,
    at: Location,
) -> (Place, Option<(VariableId, [IntId; 3])>) {
    let (counter, build) = (kernel.hidden("word", Element::Integer, at), &mut kernel.build);
    let (value, extent) =
        (build.int(Int::Read(counter.into())), build.tree[variable].words() as u32);
    let subscripts = vec![Subscript { value, extent, stride: 1, at }];
    let bounds = [0, extent as i32 - 1, 1].map(|it| build.integer(it));
    (Place { variable, subscripts, offset: 0 }, Some((counter, bounds)))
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
    pub fn new(strict: bool) -> Self {
        Self { strict, shadows: Shadows::new(), inner_shadows: Shadows::new() }
    }

    /// The stores that add `term` to one pass's part of a sum. They are right anywhere.
    pub fn add_within_pass(&mut self, kernel: &mut Kernel, to: Place, term: RealId) -> Stores {
        let word = Some(constant_part(kernel, &to));
        let shadow = shadow(&mut self.inner_shadows, kernel, to.variable, word);
        let ([residue, seen], lost) = (shadow.beside(&to), surviving(kernel, shadow, &to));
        let parts = [kernel.build.read(to.clone()), term];
        let [sum, lost] = add(&mut kernel.build, parts, lost, true);
        vec![(to, sum), (residue, lost), (seen, sum)]
    }

    /// Makes a target of the sweep accurate, if it is a sum. It `resumes` unless it starts at zero.
    pub fn compensate(
        &mut self,
        kernel: &mut Kernel,
        (sweep, plan): (&Sweep, &Plan),
        target: &Target,
        resumes: bool,
        additions: &mut Additions,
    ) {
        let values = match &target.role {
            Role::Added(values) => &values[..],
            Role::Summed => &[],
            _ => return,
        };
        let (steady, at) = (target.place.as_ref().filter(|_| target.is_steady), additions.at);
        let word = steady.map(|it| constant_part(kernel, it));
        let shadow = shadow(&mut self.shadows, kernel, target.variable, word);
        let level =
            settling_level(sweep, values.len()).filter(|_| steady.is_some() && !self.strict);

        // A sum that has no fixed address could not stay in a register, and would hold up every load.
        let is_fixed = |it: &Place| {
            it.subscripts.is_empty() && kernel.build.tree[it.variable].scope != Scope::Parameter
        };
        let moves = steady.is_some_and(|it| !is_fixed(it)) && !values.is_empty();
        let running = moves.then(|| Place::from(kernel.hidden("sum", Element::Real, at)));
        if let (Some(place), []) = (&target.place, values) {
            let kept = Place::from(kernel.hidden("kept", Element::Real, at));
            let parts = [&kept, place].map(|it| kernel.build.read(it.clone()));
            let start = vec![(kept, parts[1]), (place.clone(), kernel.build.float(-0.0))];
            additions.start.push(Action::Assign(start));
            let end = shadow.add(&mut kernel.build, place, parts, level.is_none());
            additions.end.push(Action::Assign(end));
        }
        rewrite_stores(&mut additions.pass, false, &mut |to, value, is_looped| {
            let is_sum = to.variable == target.variable && values.contains(&value);
            let (term, to) =
                (*plan.terms.get(&value).filter(|_| is_sum)?, running.as_ref().unwrap_or(to));
            let parts = [kernel.build.read(to.clone()), term];
            Some(shadow.add(&mut kernel.build, to, parts, is_looped || level.is_none()))
        });

        let (place, every_word) = match steady {
            Some(place) => (place.clone(), None),
            None => each_word(kernel, target.variable, at),
        };
        let for_all = |pairs| match (Action::Assign(pairs), every_word) {
            (action, Some((counter, [first, last, step]))) => {
                Action::Do { counter, first, last, step, body: vec![Statement { action, at }] }
            }
            (action, None) => action,
        };
        let start =
            if resumes { surviving(kernel, shadow, &place) } else { kernel.build.float(0.0) };
        let ([residue, seen], sum) =
            (shadow.beside(&place), running.clone().unwrap_or(place.clone()));
        let [found, now, lost] = [&place, &sum, &residue].map(|it| kernel.build.read(it.clone()));
        let taken = running.map(|it| (it, found));
        let given = moves.then_some((place, now));
        additions
            .before
            .push(for_all(taken.into_iter().chain([(residue.clone(), start)]).collect()));
        for level in level.into_iter().chain(level.filter(|&it| it > 0).map(|_| 0)) {
            let values = settled(&mut kernel.build, [now, lost]);
            let stores = [sum.clone(), residue.clone()].into_iter().zip(values);
            additions.after[level].push(Action::Assign(stores.collect()));
        }
        additions.after[0].push(for_all(given.into_iter().chain([(seen, now)]).collect()));
    }

    /// Gives each `global_sum` the residues, where its own roundings would count.
    pub fn combine(&self, kernel: &mut Kernel) {
        let chain: u32 = kernel.build.tree.mesh.extents().iter().map(|it| it - 1).sum();
        if chain == 0 || chain <= SHORT_CHAIN && !self.strict {
            return;
        }
        for number in 0..kernel.build.tree.reals.len() {
            let Real::Unary(Unary::GlobalSum, share) = kernel.build.tree.reals[number] else {
                continue;
            };
            let mut residue = kernel.build.float(0.0);
            if let Real::Read(place) = kernel.build.tree[share].clone() {
                let keys =
                    [Some(constant_part(kernel, &place)), None].map(|word| (place.variable, word));
                if let Some(&shadow) = keys.iter().find_map(|key| self.shadows.get(key)) {
                    residue = surviving(kernel, shadow, &place);
                }
            }
            kernel.build.tree.reals[number] = Real::Binary(Binary::GlobalSum, share, residue);
        }
    }
}
