//! Translated code against the interpreter: the whole state, wherever a run is stopped.

use std::{collections::BTreeSet, num::NonZero};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use troop_spec::{
    ApeConfig, Mesh,
    isa::{Flags, MadWord, Transfer, Word},
    map::{Register, ape::*},
};

use super::{
    MESHES,
    loops::{Loops, NODE_WORDS},
    script::{WORDS, real},
};
use crate::{
    Settings, Translation,
    ape::{Ape, translator::BLOCK_WORDS},
    ranks::Ranks,
};

/// What a core's nodes start with.
#[derive(Clone, Copy, PartialEq)]
enum Data {
    Tame,
    /// Subnormals, infinities and NaNs here and there.
    Wild,
    /// So small that products underflow.
    Tiny,
    /// Zeros on every other node, whose results are then exact.
    Sparse,
}

/// A translated core and an interpreted one.
struct Pair {
    cores: [Ape; 2],
    name: String,
}

impl Pair {
    fn new(config: ApeConfig, settings: Settings, words: &[Word], name: String) -> Self {
        let plain = Settings {
            translation: Translation::Never,
            lanes: None,
            threads: NonZero::new(1),
            ..settings
        };
        let cores = [settings, plain].map(|it| Ape::new(config, it, Ranks::ALONE).unwrap());
        let mut pair = Self { cores, name: format!("{name} on {} with {settings:?}", config.mesh) };
        let lanes = words.iter().flat_map(|word| word.encode().unwrap());
        (0..).zip(lanes).for_each(|(at, lane)| pair.write(PROGRAM.at(at), lane));
        pair
    }

    fn write(&mut self, address: u32, value: u32) {
        self.cores.iter_mut().for_each(|core| core.write(address, value));
    }

    fn get(&mut self, register: Register) -> u32 {
        let [found, due] = self.cores.each_mut().map(|core| core.read(register.address));
        assert_eq!(found, due, "{} in {}", register.name, self.name);
        found
    }

    fn fill(&mut self, random: &mut ChaCha8Rng, data: Data) {
        for node in 0..self.cores[0].nodes.count() {
            self.write(NODE.address, node);
            for word in 0..NODE_WORDS {
                let value = f32::from_bits(real(random, data == Data::Wild));
                let value = match data {
                    Data::Tiny if node % 3 == 0 => value * 1e-20,
                    Data::Sparse if node % 2 == 0 => 0.0,
                    _ => value,
                };
                self.write(NODE_MEMORY.at(word), value.to_bits());
            }
        }
    }

    /// Runs both, and gives how they have stopped unless that is for the budget.
    fn run(&mut self, budget: u32) -> Option<&'static str> {
        self.write(BUDGET.address, budget);
        self.write(CONTROL.address, control::START.mask());
        let [found, due] = self.cores.each_mut().map(|core| core.run(u64::MAX));
        assert_eq!(found, due, "{}", self.name);
        BLOCK.registers.iter().for_each(|&register| _ = self.get(register));
        assert!(self.cores[0].save() == self.cores[1].save(), "the states differ in {}", self.name);
        let status = self.get(STATUS);
        let fault = Fault::from_code(status::FAULT.get(status)).map(Fault::name);
        due.err()
            .map(|_| "a word too early")
            .or(fault)
            .or(status::TRAPPED.is_set(status).then_some("the end"))
    }

    /// The passes that kernels have done, and those that they have handed back.
    fn tally(&self) -> [u32; 2] {
        let natives =
            (0..self.cores[0].program.end).filter_map(|pc| self.cores[0].translator.natives.at(pc));
        natives.map(|it| *it.tally.lock()).fold([0; 2], |[a, b], [c, d]| [a + c, b + d])
    }
}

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

#[test]
fn a_long_stretch_of_words_is_split() {
    let load = MadWord { transfer: Transfer::Load, r: troop_spec::isa::MadReg(2), ..MadWord::NOP };
    let config =
        ApeConfig { mesh: Mesh::SINGLE, node_words: WORDS, program_words: 1024, data_words: 16 };
    // The word after the program counts too, as it could be a delay slot.
    for (length, blocks) in [(BLOCK_WORDS - 1, 1), (BLOCK_WORDS + 1, 2)] {
        let words = vec![Word { mad: [load; 2], ..Word::NOP }; length];
        let mut pair =
            Pair::new(config, Settings::every_translated()[0], &words, format!("{length} words"));
        pair.fill(&mut ChaCha8Rng::seed_from_u64(1), Data::Wild);
        assert_eq!((pair.run(1000), pair.tally()), (None, [blocks, 0]));
    }
}
