//! Gives every node the extreme that a sweep has found, or the value that some of its sites have set.

use troop_spec::isa::Relation;

use super::additions::{Additions, EachWord, beside, masked, shadow_of};
use super::roles::Target;
use crate::front::kernel::Kernel;
use crate::tree::*;

/// A real that no site will pick.
const UNSET: f32 = f32::from_bits(0x8055_aa33);

pub fn extreme(kernel: &mut Kernel, target: &Target, op: Binary, additions: &mut Additions) {
    let each = EachWord::of(kernel, target, additions.at);
    let own = kernel.build.read(each.place.clone());
    let all = kernel
        .build
        .unary(if op == Binary::Min { Unary::GlobalMin } else { Unary::GlobalMax }, own);
    additions.after[0].extend(each.run(vec![Action::Assign(vec![(each.place.clone(), all)])]));
}

/// The sites that set the target must agree. If the program sums it over the mesh, it stays on its node
/// instead, so one site alone may set it, and the other nodes must hold zero.
pub fn picked(kernel: &mut Kernel, target: &Target, is_summed: bool, additions: &mut Additions) {
    let (Some(place), at) = (&target.place, additions.at) else { return };
    let each = EachWord::of(kernel, target, at);
    let element = kernel.build.tree[target.variable].element.part();
    let tallies = ["picks", "low", "high"].map(|name| match target.is_steady {
        true => kernel.hidden(name, element, at),
        false => shadow_of(kernel, name, target.variable),
    });
    let tallies_at =
        |place| tallies.map(|it| if target.is_steady { it.into() } else { beside(place, it) });
    let (kept, build) = (Place::from(kernel.hidden("kept", element, at)), &mut kernel.build);
    let [zero, one, unset, top, bottom] =
        [0.0, 1.0, UNSET, f32::INFINITY, f32::NEG_INFINITY].map(|it| build.float(it));

    let [now, before] = [place, &kept].map(|it| build.read(it.clone()));
    additions.start.push(Action::Assign(vec![(kept, now), (place.clone(), unset)]));
    let steps = [(Binary::Add, one), (Binary::Min, now), (Binary::Max, now)];
    let tally = |(to, (op, by)): (Place, (Binary, RealId))| {
        let so_far = build.read(to.clone());
        (to, build.binary(op, so_far, by))
    };
    let counted = Action::Assign(tallies_at(place).into_iter().zip(steps).map(tally).collect());
    let is_set = build.tree.local(Local::Compare(!Relation::EQUAL, now, unset));
    additions.end.push(masked(
        is_set,
        vec![counted],
        vec![Action::Assign(vec![(place.clone(), before)])],
        at,
    ));

    let (tallies, value) = (tallies_at(&each.place), build.read(each.place.clone()));
    let [picks, low, high] = tallies.clone().map(|it| build.read(it));
    additions.before.extend(
        each.run(vec![Action::Assign(tallies.into_iter().zip([zero, top, bottom]).collect())]),
    );
    let [all, least, most] =
        [(Unary::GlobalSum, picks), (Unary::GlobalMin, low), (Unary::GlobalMax, high)]
            .map(|(op, it)| build.unary(op, it));
    let [are_several, differ, is_found, lacks, holds_some] = [
        (Relation::GREATER, all, one),
        (Relation::LESS, least, most),
        (!Relation::GREATER, least, most),
        (Relation::LESS, picks, all),
        (!Relation::EQUAL, value, zero),
    ]
    .map(|(relation, a, b)| build.tree.local(Local::Compare(relation, a, b)));
    let is_stale = build.tree.local(Local::And(lacks, holds_some));
    let name = build.tree[place.variable].name.clone();
    let mut forbid = |condition, message| {
        let happens = build.test(Test::Any(condition));
        Action::Assert(build.test(Test::Not(happens)), message)
    };
    let several = format!(
        "several sites set `{name}`, so it would depend on the order of sites; sum them, or take their `min` or `max`"
    );
    let actions = if is_summed {
        let stale = format!(
            "the `global_sum` of `{name}` would count what it held before this sweep; set it to 0 first"
        );
        vec![forbid(are_several, several), forbid(is_stale, stale)]
    } else {
        let share = Action::Assign(vec![(each.place.clone(), most)]);
        vec![forbid(differ, several), masked(is_found, vec![share], Vec::new(), at)]
    };
    additions.after[0].extend(each.run(actions));
}
