//! Every way through the interpreter, against [naive](super::naive) nodes.

use std::collections::BTreeSet;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    Mesh,
    isa::{Flags, MadReg, MadWord, address::towards},
};

use super::{
    MESHES,
    naive::{self, Action, Node},
    script::{Script, WORDS, real},
};
use crate::{
    Settings,
    ape::{
        nodes::{FLAGS, Nodes, Trace},
        translator::Natives,
        workers::Workers,
    },
    ranks::Ranks,
};

const SEEDS: u64 = 120;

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
    let workers = Workers::new(1 + round % 4 / 2).unwrap();

    for length in [40, 600, 150, 400] {
        let mut fault = None;
        for (step, action) in (0..).zip(Script::write(&mut random, length)) {
            match action {
                Action::Operate(word) => recorder.step(word, 0),
                Action::Transfer(transfer, r, way, word) => recorder
                    .step(MadWord { transfer, r, ..MadWord::NOP }, word + way.map_or(0, towards)),
            }
            let raised = naive::run(mesh, &mut expected, action);
            let node = raised.iter().position(|flags| flags & u32::from(trapped.0) != 0);
            fault = fault.or(node.map(|node| (step, node as u32)));
        }
        recorder.hand_over(&mut trace);
        let outcome = nodes.run(&trace, &Natives::default(), false, &workers);
        assert_eq!(outcome.faults, [None, fault], "seed {seed}");
        met.extend((trace.cuts.len() > 1).then_some("a cut"));
        met.extend(trace.posts.first().map(|_| "a delivery"));
        met.extend(fault.filter(|it| it.1 >= 16).map(|_| "a fault on a later node"));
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
fn the_interpreter_gives_the_bits_and_flags_of_naive_nodes() {
    let mut met = BTreeSet::new();
    (0..SEEDS).for_each(|seed| check(seed, &mut met));
    assert_eq!(Vec::from_iter(met), ["a cut", "a delivery", "a fault on a later node"]);
}
