//! A translated core beside an interpreted one, whose whole states must agree wherever a run stops.

use std::num::NonZero;

use rand_chacha::ChaCha8Rng;
use troop_spec::{
    ApeConfig,
    isa::Word,
    map::{Register, ape::*},
};

use super::script::real;
use crate::{Settings, Translation, ape::Ape, ranks::Ranks};

/// What a core's nodes start with.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    Tame,
    /// Subnormals, infinities and NaNs here and there.
    Wild,
    /// So small that products underflow.
    Tiny,
    /// Zeros on every other node, whose results are then exact.
    Sparse,
}

pub struct Pair {
    pub cores: [Ape; 2],
    name: String,
}

impl Pair {
    pub fn new(config: ApeConfig, settings: Settings, words: &[Word], name: String) -> Self {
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

    pub fn write(&mut self, address: u32, value: u32) {
        self.cores.iter_mut().for_each(|core| core.write(address, value));
    }

    fn get(&mut self, register: Register) -> u32 {
        let [found, due] = self.cores.each_mut().map(|core| core.read(register.address));
        assert_eq!(found, due, "{} in {}", register.name, self.name);
        found
    }

    pub fn fill(&mut self, random: &mut ChaCha8Rng, data: Data) {
        for node in 0..self.cores[0].nodes.count() {
            self.write(NODE.address, node);
            for word in 0..self.cores[0].config.node_words {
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
    pub fn run(&mut self, budget: u32) -> Option<&'static str> {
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
    pub fn tally(&self) -> [u32; 2] {
        let natives =
            (0..self.cores[0].program.end).filter_map(|pc| self.cores[0].translator.natives.at(pc));
        natives.map(|it| *it.tally.lock()).fold([0; 2], |[a, b], [c, d]| [a + c, b + d])
    }
}
