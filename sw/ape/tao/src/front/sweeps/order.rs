//! Finds where the pass for one site could touch a word that the pass for another sets.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use troop_spec::isa::Relation;
use troop_zz::{Error, Result};

use super::survey::Survey;
use super::values::{Traits, Value, Values};
use crate::front::kernel::Kernel;
use crate::front::lattice::{Edge, Has, Sweep};
use crate::tree::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Index {
    pub value: Value,
    pub extent: u32,
    pub stride: u32,
}

/// A loop within the pass, whose bounds are known before the sweep. Each site of a pair has its counter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loop {
    pub variables: [VariableId; 2],
    pub counters: [Value; 2],
    pub bounds: [Value; 3],
}

/// A load or a store of a field.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Access {
    pub variable: VariableId,
    /// From the sweep's site, along each axis and in all. Without one it may be at any site.
    pub shift: Option<[Value; 5]>,
    /// The coordinates that the sweep's site must have for it to happen.
    pub planes: [Option<Value>; 4],
    /// The indices, the offset and the length of its words within the site. Without them it takes all.
    pub own: Option<(Vec<Index>, u32, u32)>,
    pub is_store: bool,
    pub guards: Vec<Value>,
    pub loops: Vec<Loop>,
    pub at: Location,
}

/// A store and another access that may meet.
pub struct Clash {
    /// If they differ, one is a parameter, and they meet only if a call makes them the same.
    pub variables: [VariableId; 2],
    /// Integers that are then all 1: some before these loops, and the others in a round of them.
    pub conditions: [Vec<IntId>; 2],
    pub loops: Vec<(VariableId, [IntId; 3])>,
    pub message: String,
    hint: &'static str,
    pub at: Location,
}

impl Clash {
    pub fn is_certain(&self) -> bool {
        self.conditions.iter().all(Vec::is_empty)
    }

    pub fn error(&self, kernel: &Kernel, at: Location) -> Error {
        kernel.error_at(at, self.message.clone(), self.hint)
    }
}

/// The clashes that depend on the calls or on the run. Any other is an error.
pub fn clashes(survey: &mut Survey, sweep: &Sweep) -> Result<Vec<Clash>> {
    let (accesses, mut seen) = (std::mem::take(&mut survey.accesses), FxHashSet::default());
    let mut groups = BTreeMap::<_, Vec<&Access>>::new();
    for access in
        accesses.iter().filter(|&it| seen.insert(Access { at: Location::default(), ..it.clone() }))
    {
        groups.entry((access.variable, access.shift, access.is_store)).or_default().push(access);
    }
    let (mut clashes, mut noted) = (Vec::new(), FxHashSet::default());
    for stores in groups.values().filter(|group| group[0].is_store) {
        for others in groups.values() {
            let variables = [stores[0].variable, others[0].variable];
            let [a, b] = variables.map(|it| &survey.tree()[it]);
            let may_alias = [a.scope, b.scope].contains(&Scope::Parameter) && a.form() == b.form();
            let is_same_site = stores[0].shift == others[0].shift
                && stores[0].shift.is_some_and(|shift| {
                    matches!(
                        survey.values.traits_of(&shift),
                        Traits { varies: false, looped: false, .. }
                    )
                });
            survey.budget.spend(1, survey.values.kernel, stores[0].at)?;
            if is_same_site || variables[0] != variables[1] && !may_alias {
                continue;
            }
            for (store, other) in
                stores.iter().flat_map(|&store| others.iter().map(move |&other| (store, other)))
            {
                survey.budget.spend(32, survey.values.kernel, other.at)?;
                let Some(conditions) = meeting(&mut survey.values, sweep, store, other) else {
                    continue;
                };
                if noted.insert((variables, conditions.clone())) {
                    let clash = describe(&mut survey.values, sweep, store, other, &conditions);
                    if clash.is_certain() && variables[0] == variables[1] {
                        return Err(clash.error(survey.values.kernel, clash.at));
                    }
                    clashes.push(clash);
                }
            }
        }
    }
    Ok(clashes)
}

fn counter_pairs(access: &Access) -> Vec<[Value; 2]> {
    access.loops.iter().map(|it| it.counters).collect()
}

/// What must hold for the two to meet, as far as that can be known before the sweep.
fn meeting(
    values: &mut Values,
    sweep: &Sweep,
    store: &Access,
    other: &Access,
) -> Option<Vec<Value>> {
    let pairs = counter_pairs(other);
    // The same integer, as the second site has it.
    let theirs = |values: &mut Values, value| match values.traits(value) {
        traits if traits.varies || traits.looped && values.exact(value).is_none() => {
            values.unknown(traits)
        }
        _ => values.renamed(value, &pairs),
    };
    let mut conditions = store.guards.clone();
    conditions.extend(other.guards.iter().map(|&it| theirs(values, it)));
    if let (Some(ours), Some(shift)) = (store.shift, other.shift) {
        let distances = std::array::from_fn(|axis| {
            let theirs = theirs(values, shift[axis]);
            values.int(IntOp::Sub, ours[axis], theirs)
        });
        conditions.extend(are_both_swept(values, sweep, other.variable, distances));
        for (axis, extent) in values.kernel.lattice.extents.clone().into_iter().enumerate() {
            if let (Some(ours), Some(plane)) = (store.planes[axis], other.planes[axis]) {
                let (reached, plane) =
                    (values.int(IntOp::Add, ours, distances[axis]), theirs(values, plane));
                let gap = values.int(IntOp::Sub, reached, plane);
                let misses = leaves_remainder(values, gap, extent);
                conditions.push(values.not(misses));
            }
        }
    }
    if let (Some(ours), Some((indices, offset, words))) = (&store.own, &other.own) {
        let indices =
            indices.iter().map(|&it| Index { value: theirs(values, it.value), ..it }).collect();
        conditions.extend(overlap(values, [ours.clone(), (indices, *offset, *words)]));
    }
    if conditions.iter().any(|&it| values.known(it) == Some(0)) {
        return None;
    }
    conditions.retain(|&it| {
        values.exact(it).is_some() && values.known(it).is_none() && !values.traits(it).varies
    });
    conditions.sort();
    conditions.dedup();
    Some(conditions)
}

fn leaves_remainder(values: &mut Values, distance: Value, divisor: u32) -> Value {
    let [zero, divisor] = [0, divisor as i32].map(|it| values.integer(it));
    let remainder = values.int(IntOp::Mod, distance, divisor);
    values.compare_ints(!Relation::EQUAL, remainder, zero)
}

/// The conditions on which the sweep visits two different sites that lie so far apart.
fn are_both_swept(
    values: &mut Values,
    sweep: &Sweep,
    field: VariableId,
    distances: [Value; 5],
) -> Vec<Value> {
    let zero = values.integer(0);
    // Across the edge of an odd extent, even and odd sites change places, unless it is fixed.
    let (mut differ, mut cross_odd_edge, mut even_steps) = (zero, zero, distances[4]);
    let extents = values.kernel.lattice.extents.clone();
    for (axis, (extent, distance)) in extents.into_iter().zip(distances).enumerate() {
        let moves = leaves_remainder(values, distance, extent);
        differ = values.either(differ, moves);
        if extent % 2 == 1 {
            let is_fixed = match values.kernel.lattice.edges.has(field, (Edge::Fixed, axis)) {
                Some(Has::While(flag)) => values.counter(flag, Traits::default()),
                has => values.integer(has.is_some().into()),
            };
            let wraps = values.not(is_fixed);
            let (crosses, steps) =
                (values.both(moves, wraps), values.int(IntOp::Mul, distance, wraps));
            cross_odd_edge = values.either(cross_odd_edge, crosses);
            even_steps = values.int(IntOp::Sub, even_steps, steps);
        }
    }
    let changes_parity = leaves_remainder(values, even_steps, 2);
    let keeps_parity = values.not(changes_parity);
    let parity = sweep.has_parity.then(|| values.either(keeps_parity, cross_odd_edge));
    parity.into_iter().chain([differ]).collect()
}

/// The conditions on which two runs within a site share a word.
fn overlap(values: &mut Values, mut runs: [(Vec<Index>, u32, u32); 2]) -> Vec<Value> {
    let stays_in_item = |(indices, offset, words): &(Vec<Index>, u32, u32)| {
        let (first, rest) = indices.split_first()?;
        let reach: u32 = rest.iter().map(|it| (it.extent - 1) * it.stride).sum();
        (offset + reach + words <= first.stride).then_some(first.stride)
    };
    let mut conditions = Vec::new();
    while stays_in_item(&runs[0]).is_some_and(|stride| stays_in_item(&runs[1]) == Some(stride)) {
        let [a, b] = runs.each_mut().map(|(indices, ..)| indices.remove(0).value);
        conditions.push(values.compare_ints(Relation::EQUAL, a, b));
    }
    let [ours, theirs] = runs.map(|(indices, offset, words)| {
        let mut start = values.integer(offset as i32);
        for Index { value, stride, .. } in indices {
            let stride = values.integer(stride as i32);
            let step = values.int(IntOp::Mul, value, stride);
            start = values.int(IntOp::Add, start, step);
        }
        let words = values.integer(words as i32);
        [start, values.int(IntOp::Add, start, words)]
    });
    conditions.extend(
        [(ours, theirs), (theirs, ours)]
            .map(|(a, b)| values.compare_ints(Relation::LESS, a[0], b[1])),
    );
    conditions
}

fn describe(
    values: &mut Values,
    sweep: &Sweep,
    store: &Access,
    other: &Access,
    conditions: &[Value],
) -> Clash {
    let conditions = [false, true].map(|looped| {
        let those = conditions.iter().filter(|&&it| values.traits(it).looped == looped);
        those.filter_map(|&it| values.exact(it)).collect::<Vec<_>>()
    });
    let mut loops = Vec::new();
    for (side, access, pairs) in [(0, store, Vec::new()), (1, other, counter_pairs(other))] {
        for inner in access.loops.iter().filter(|_| !conditions[1].is_empty()) {
            let bounds = inner.bounds.map(|it| values.renamed(it, &pairs));
            if let [Some(first), Some(last), Some(step)] = bounds.map(|it| values.exact(it)) {
                loops.push((inner.variables[side], [first, last, step]));
            }
        }
    }
    let (kernel, variables) = (&*values.kernel, [store.variable, other.variable]);
    let [set, met] = variables.map(|it| &kernel.build.tree[it].name);
    let (line, uses) = (store.at.line, if other.is_store { "writes" } else { "reads" });
    let it = if variables[0] == variables[1] {
        "it".into()
    } else {
        format!("the same field as `{met}`")
    };
    let message = format!(
        "a sweep writes `{set}` on line {line}, and {uses} another site of {it} on line {}, \
         so its result would depend on the order of sites",
        other.at.line
    );
    let has_odd_extent = kernel.lattice.extents.iter().any(|&it| it % 2 == 1 && it > 1);
    let hint = match sweep.has_parity {
        _ if variables[0] != variables[1] => "pass two different fields",
        true if has_odd_extent => {
            "across the edge of an odd extent, sites of one parity are neighbours; make the extents even, or write to a second field"
        }
        true => "a shift by an even number of steps keeps the parity; write to a second field",
        false => {
            "write to a second field and assign that afterwards, or use `forall even` and `forall odd` in turn"
        }
    };
    Clash { variables, conditions, loops, message, hint, at: other.at }
}
