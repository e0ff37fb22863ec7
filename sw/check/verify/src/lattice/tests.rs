use std::collections::BTreeSet;

use super::*;
use crate::suite::assert_passes;

const SEEDS: RangeInclusive<u64> = 1..=14;

#[test]
fn six_meshes_agree_with_the_oracle() {
    assert_passes("lattice", SEEDS);
}

#[test]
fn the_verilog_agrees_with_the_oracle() {
    let (program, mesh) = (generate(8), Mesh::new([2, 2, 2]).unwrap());
    let trial = Trial { mesh, strict: false, level: None, backend: Backend::Verilator };
    trial.check(&program, &interpret(&program)).unwrap_or_else(|error| panic!("{error:#}"));
}

#[test]
fn careless_programs_are_seldom_refused_without_need() {
    let (mut right, mut dependent, mut needless) = (0, 0, 0);
    for program in (100..200).map(generate_careless) {
        let is_refused = check_careless(&program).unwrap_or_else(|error| panic!("{error:#}"));
        *match (is_refused, interpret(&program).depends_on_order) {
            (false, _) => &mut right,
            (true, true) => &mut dependent,
            (true, false) => &mut needless,
        } += 1;
    }
    assert!(
        right > 40 && dependent > 20 && 4 * needless < dependent,
        "{right}, {dependent}, {needless}"
    );
}

#[test]
fn the_meshes_reach_from_1_to_2048_nodes() {
    let sizes = SEEDS.map(|seed| {
        BTreeSet::from_iter(
            meshes(&generate(seed).extents, &mut seeded(seed)).iter().map(|it| it.nodes()),
        )
    });
    let sizes = Vec::from_iter(sizes);
    assert!(
        sizes.iter().all(|it| it.len() == 6 && it.contains(&1) && it.last() > Some(&2000)),
        "{sizes:?}"
    );
    assert!(sizes.iter().any(|it| it.contains(&2048)));
}

#[test]
fn the_programs_use_the_whole_library_and_stay_finite() {
    let text: String = SEEDS.map(|seed| generate(seed).to_string()).collect();
    let forms = [
        "random()",
        "forall even",
        "forall odd",
        "s parity",
        "elsewhere",
        "call ",
        "[site(",
        "site(mod(",
        " + mu",
        "axis(",
        " * x",
        "s.t",
        " + x] =",
        "sum0 = sum0 - ",
        "sqrt",
        "41)) * ",
        "seed ",
        "global_max",
    ];
    assert_eq!(Vec::from_iter(forms.into_iter().filter(|form| !text.contains(form))), [""; 0]);
    for Outcome { fields, .. } in SEEDS.map(|seed| interpret(&generate(seed))) {
        assert!(fields.iter().flatten().all(|real| real.is_finite()));
    }
}
