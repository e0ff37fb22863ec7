//! Every way through the nodes, against [naive](naive) ones.

mod naive;
mod script;

use std::collections::BTreeSet;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    Mesh,
    isa::{Flags, MadReg, MadWord, Transfer},
};

use self::{
    naive::{Action, Node},
    script::{Script, WORDS, real},
};
use super::{Nodes, Recorder, Trace, step::*, trace::Cut};
use crate::{Settings, ranks::Ranks};

/// One tile and two; both sides of the wider tiles, and of optimising; lanes to spare and none; neighbours in
/// short runs and in long ones; more tiles than get large pages.
const MESHES: [[u32; 3]; 10] = [
    [2, 2, 2],
    [3, 3, 1],
    [2, 3, 4],
    [5, 1, 5],
    [3, 5, 17],
    [4, 8, 8],
    [257, 1, 1],
    [7, 73, 1],
    [2, 2, 128],
    [9, 9, 7],
];
const SEEDS: u64 = 120;

fn record(recorder: &mut Recorder, action: Action) {
    match action {
        Action::Operate(word) => recorder.operate(&word),
        Action::Transfer(Transfer::Send, register, _, value) => recorder.send(register, value),
        Action::Transfer(transfer, r, way, word) => {
            recorder.transfer(&MadWord { transfer, r, ..MadWord::NOP }, way, word)
        }
    }
}

/// The fast paths that a trace takes.
fn paths(trace: &Trace) -> impl Iterator<Item = &'static str> {
    let of_step = |step: &Step| match *step {
        Step::Sum(Sum { is_paired: true, .. }) => Some("paired sums"),
        Step::Sum(Sum { count: MAX_TERMS, .. }) => Some("a full chain"),
        Step::Sum(Sum { fresh: None, .. }) => Some("a plain sum"),
        Step::Fetch { row, .. } if row == MEMORY - 1 => Some("a full outbox"),
        _ => None,
    };
    let of_cut = |cut: &Cut| match trace.steps[cut.step - 1..] {
        [Step::Copy { to: SPARE_MASK, .. }, Step::Store { from: [SPARE, _], .. }, ..] => {
            Some("a cut within a delivery")
        }
        _ => None,
    };
    trace.steps.iter().filter_map(of_step).chain(trace.cuts.iter().filter_map(of_cut))
}

fn check(seed: u64, met: &mut BTreeSet<&'static str>) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (round, place) = (seed as usize / MESHES.len(), seed as usize % MESHES.len());
    let mesh = Mesh::new(MESHES[place]).unwrap();
    let forced = *Settings::every().choose(&mut random).unwrap();
    let settings = if round % 2 == 0 { Settings::default() } else { forced };
    let mut nodes = Nodes::new(mesh, WORDS, settings, Ranks::ALONE).unwrap();
    let (mut recorder, mut trace, mut expected) = (nodes.recorder(), Trace::default(), Vec::new());
    for node in 0..mesh.nodes() {
        let memory = Vec::from_iter((0..WORDS).map(|_| real(&mut random, round % 3 == 0)));
        nodes.write(Some(node), 0, &memory);
        expected.push(Node::new(memory));
    }
    let trapped = if round % 9 == 0 { Flags::OVERFLOW | Flags::UNDERFLOW } else { Flags::NONE };
    nodes.trap_flags = trapped;

    for length in [40, 600, 150, 400] {
        let mut fault = None;
        for action in Script::write(&mut random, length) {
            let step = recorder.trace.steps.len() as u32;
            record(&mut recorder, action);
            let raised = naive::run(mesh, &mut expected, action);
            let node = raised.iter().position(|flags| flags & u32::from(trapped.0) != 0);
            fault = fault.or(node.map(|node| (step, node as u32)));
        }
        recorder.hand_over(&mut trace, trapped != Flags::NONE);
        assert_eq!(nodes.run(&trace, round % 4 < 2).faults, [None, fault], "seed {seed}");
        met.extend(paths(&trace));
        met.extend(fault.filter(|it| it.1 >= 64).map(|_| "a fault in a later tile"));
        for (node, due) in (0..).zip(&expected) {
            let mut found = due.clone();
            nodes.read(node, 0, &mut found.memory);
            found.registers =
                (0..MadReg::COUNT as u32).map(|it| nodes.register(node, it)).collect();
            found.flags = nodes.register(node, FLAGS);
            assert!(found == *due, "seed {seed}, node {node} of {mesh}, with {settings:?}");
        }
    }
}

#[test]
fn the_fast_paths_give_the_bits_and_flags_of_naive_nodes() {
    let mut met = BTreeSet::new();
    (0..SEEDS).for_each(|seed| check(seed, &mut met));
    let wanted = [
        "a cut within a delivery",
        "a fault in a later tile",
        "a full chain",
        "a full outbox",
        "a plain sum",
        "paired sums",
    ];
    assert_eq!(Vec::from_iter(met), wanted);
}
