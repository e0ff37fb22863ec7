//! Sums that do not lose their small terms.
//!
//! Beside a sum lies its *residue*: the rounding errors of its additions, summed. Now and then that is
//! *settled*: added in, as far as it will go. What is left serves the next sweep and `global_sum`,
//! unless the sum is no longer what it was *seen* to be when the sweep ended.

use std::collections::BTreeMap;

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
}

/// By the variable, and by the constant part of a word's address.
type Shadows = BTreeMap<(VariableId, Option<u32>), Shadow>;

#[derive(Default)]
pub struct Sums {
    pub strict: bool,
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

impl Sums {
    /// The stores that add `term` to one pass's part of a sum. They are right anywhere.
    pub fn add_within_pass(
        &mut self,
        kernel: &mut Kernel,
        to: Place,
        term: RealId,
    ) -> Vec<(Place, RealId)> {
        let word = Some(constant_part(kernel, &to));
        let shadow = shadow(&mut self.inner_shadows, kernel, to.variable, word);
        let ([residue, seen], lost) = (shadow.beside(&to), surviving(kernel, shadow, &to));
        let parts = [kernel.build.read(to.clone()), term];
        let [sum, lost] = add(&mut kernel.build, parts, lost, true);
        vec![(to, sum), (residue, lost), (seen, sum)]
    }

    /// Makes a target of the sweep accurate, if it is a sum. `terms` are those of the sweep's plan.
    pub fn compensate(
        &mut self,
        kernel: &mut Kernel,
        (sweep, terms): (&Sweep, &BTreeMap<RealId, RealId>),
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
        // The outermost of the loops that may run to its end before the residue is settled.
        let passes = |level: usize| {
            sweep.loops[level..]
                .iter()
                .fold(values.len().max(1) as u64, |all, it| all.saturating_mul(it.1.into()))
        };
        let level = (0..sweep.loops.len())
            .find(|&it| passes(it) <= UNSETTLED)
            .filter(|_| steady.is_some() && !self.strict);
        let accumulate = |kernel: &mut Kernel, to: &Place, parts, settles| {
            let [residue, _] = shadow.beside(to);
            let lost = kernel.build.read(residue.clone());
            let values = add(&mut kernel.build, parts, lost, settles);
            Vec::from_iter([to.clone(), residue].into_iter().zip(values))
        };

        if let (Some(place), []) = (&target.place, values) {
            let kept = kernel.hidden("kept", Element::Real, at);
            let (parts, nothing) = (
                [kept.into(), place.clone()].map(|it| kernel.build.read(it)),
                kernel.build.float(-0.0),
            );
            additions
                .start
                .push(Action::Assign(vec![(kept.into(), parts[1]), (place.clone(), nothing)]));
            additions.end.push(Action::Assign(accumulate(kernel, place, parts, level.is_none())));
        }
        let mut bodies = vec![(&mut additions.pass, false)];
        while let Some((body, is_looped)) = bodies.pop() {
            for Statement { action, .. } in body {
                if let Action::Assign(pairs) = action {
                    let is_sum = |(to, value): &(Place, RealId)| {
                        to.variable == target.variable && values.contains(value)
                    };
                    for (to, value) in pairs.extract_if(.., |pair| is_sum(pair)).collect::<Vec<_>>()
                    {
                        let parts = [kernel.build.read(to.clone()), terms[&value]];
                        pairs.extend(accumulate(kernel, &to, parts, is_looped || level.is_none()));
                    }
                }
                let is_looped =
                    is_looped || matches!(action, Action::Do { .. } | Action::While { .. });
                bodies.extend(action.bodies_mut().into_iter().map(|body| (body, is_looped)));
            }
        }

        let counter = kernel.hidden("word", Element::Integer, at);
        let extent = kernel.build.tree[target.variable].words() as u32;
        let each =
            Subscript { value: kernel.build.int(Int::Read(counter.into())), extent, stride: 1, at };
        let place =
            steady.cloned().unwrap_or(Place { subscripts: vec![each], ..target.variable.into() });
        let [first, last, step] = [0, extent as i32 - 1, 1].map(|it| kernel.build.integer(it));
        let for_all = |pair| match Action::Assign(vec![pair]) {
            action if shadow.is_array => {
                Action::Do { counter, first, last, step, body: vec![Statement { action, at }] }
            }
            action => action,
        };
        let [residue, seen] = shadow.beside(&place);
        let parts = [place.clone(), residue.clone()].map(|it| kernel.build.read(it));
        let start =
            if resumes { surviving(kernel, shadow, &place) } else { kernel.build.float(0.0) };
        additions.before.push(for_all((residue.clone(), start)));
        for level in level.into_iter().chain(level.filter(|&it| it > 0).map(|_| 0)) {
            let pairs =
                [place.clone(), residue.clone()].into_iter().zip(settled(&mut kernel.build, parts));
            additions.after[level].push(Action::Assign(pairs.collect()));
        }
        additions.after[0].push(for_all((seen, parts[0])));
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
