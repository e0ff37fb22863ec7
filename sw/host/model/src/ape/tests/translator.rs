//! Translated code against the interpreter, on random programs.

use std::{collections::BTreeSet, num::NonZero};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{ApeConfig, Mesh, isa::Flags, map::ape::*};

use super::{
    MESHES,
    loops::{Loops, NODE_WORDS},
    pair::{Data, Pair},
    script::WORDS,
};
use crate::Settings;

/// Adds to `met` the ways in which it has stopped.
fn check(seed: u64, settings: Settings, met: &mut BTreeSet<&'static str>) -> [u32; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let (mesh, is_reckless) =
        (Mesh::new(MESHES[seed as usize % MESHES.len()]).unwrap(), seed % 4 == 3);
    let lengths: &[_] = if is_reckless { &[6; 8] } else { &[4, 12, 30, 60] };
    let words = Loops::write(&mut random, lengths, is_reckless);
    let node_words = if is_reckless { WORDS + 3 } else { NODE_WORDS };
    let config = ApeConfig { mesh, node_words, program_words: 4096, data_words: 16 };
    let mut pair = Pair::new(config, settings, &words, format!("seed {seed}"));
    for round in 0..16 {
        pair.write(CONTROL.address, control::RESET.mask());
        pair.fill(&mut random, [Data::Tame, Data::Wild, Data::Tiny, Data::Sparse][round % 4]);
        let trapped =
            [Flags::INVALID | Flags::OVERFLOW, Flags::UNDERFLOW, Flags::DIVIDE_BY_ZERO, Flags::ALL];
        pair.write(
            TRAP_FLAGS.address,
            if round < 10 { 0 } else { trapped.choose(&mut random).unwrap().0.into() },
        );
        for _ in 0..40 {
            let stop = pair.run(if round % 3 == 0 { random.random_range(1..600) } else { 100_000 });
            met.extend(stop);
            if matches!(stop, Some("the end" | "a word too early")) {
                break;
            }
        }
    }
    pair.tally()
}

fn check_all(seeds: u64, paths: &[Settings]) -> BTreeSet<&'static str> {
    // `scripts/long` asks for more.
    let seeds = std::env::var("TROOP_SEEDS").map_or(seeds, |it| it.parse().unwrap());
    let (mut met, mut tally) = (BTreeSet::new(), [0; 2]);
    for (seed, &settings) in (0..seeds).zip(paths.iter().cycle()) {
        let own = check(seed, settings, &mut met);
        tally = [0, 1].map(|at| tally[at] + own[at]);
    }
    let [done, handed_back] = tally;
    assert!(
        done > handed_back && handed_back > 100,
        "{done} passes are native, and {handed_back} are not"
    );
    met
}

#[test]
fn translated_loops_give_the_state_of_interpreted_ones() {
    let met = check_all(20, &Settings::every_translated());
    let wanted =
        ["a word too early", "address", "bounds", "divide_by_zero", "exception", "the end"];
    assert_eq!(Vec::from_iter(met), wanted);
}

/// On Arm the test above runs NEON itself.
#[test]
#[cfg(target_arch = "x86_64")]
fn so_do_they_in_neon_under_qemu() {
    let compiler = Some(concat!(env!("CARGO_MANIFEST_DIR"), "/src/ape/tests/emulator.sh"));
    let settings =
        Settings { compiler, threads: NonZero::new(1), ..Settings::every_translated()[0] };
    assert!(check_all(4, &[settings]).contains("exception"));
}
