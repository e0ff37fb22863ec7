//! The self-test passes the model, and finds faults that are put into it.

use rstest::rstest;
use troop_bus::{Burst, Bus, Result};
use troop_spec::{
    ApeConfig, StationConfig,
    map::{ape::*, station::MEMORY},
};
use troop_verify::probe::{Depth, self_test};

/// The model, with each write's address and word passed through a fault.
struct Faulty(troop_model::Station, fn(u32, u32) -> (u32, u32));

impl Bus for Faulty {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        bursts.iter_mut().try_for_each(|burst| match burst {
            Burst::Read(address, _, words) => self.0.read(*address, words),
            Burst::Write(base, step, words) => {
                words.iter().enumerate().try_for_each(|(at, &word)| {
                    let (address, word) = self.1(step.address(*base, at), word);
                    self.0.write(address, &[word])
                })
            }
        })
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        self.0.wait(address, mask, value, clocks)
    }
}

fn probe(depth: Depth, program_words: u32, fault: fn(u32, u32) -> (u32, u32)) -> String {
    let mesh = "3x3x3".parse().unwrap();
    let ape = Some(ApeConfig { mesh, node_words: 100, program_words, data_words: 16 });
    let config = StationConfig { ape, memory_words: 48, ..StationConfig::EMPTY };
    let (mut bus, mut passed) =
        (Faulty(troop_model::Station::new(&config).unwrap(), fault), vec![]);
    match self_test(&mut bus, depth, &mut |part| passed.push(part.to_owned())) {
        Ok(()) => passed.join(", "),
        Err(error) => error.to_string(),
    }
}

#[rstest]
fn a_sound_station_passes_every_part(
    #[values(Depth::Sample, Depth::Whole)] depth: Depth,
    #[values(ApeConfig::MIN_WORDS, 21, 64)] program_words: u32,
) {
    let parts = "scratch register, station memory, program memory, data memory, node memory, \
                 arithmetic and neighbours";
    assert_eq!(probe(depth, program_words, |address, word| (address, word)), parts);
}

#[rstest]
#[case::stuck_data_bit(Depth::Sample, "of data memory reads", |at, word| {
    (at, if DATA.index_of(at).is_some() { word | 1 << 31 } else { word })
})]
#[case::stuck_address_bit(Depth::Sample, "word 0 of station memory reads", |at, word| {
    (if MEMORY.index_of(at).is_some() { at & !0x40 } else { at }, word)
})]
#[case::one_bad_cell(Depth::Whole, "word 77 of node memory on node", |at, word| {
    (at, if at == NODE_MEMORY.at(77) { word & !4 } else { word })
})]
#[case::crossed_wires(Depth::Sample, "from its right neighbour", |at, word| {
    (at, if at == Z_REGISTERS.at(1) { word ^ 1 << 24 } else { word })
})]
#[case::no_start(Depth::Sample, "a program stopped early", |at, word| {
    (at, if at == BUDGET.address { 1 } else { word })
})]
fn a_fault_is_named(
    #[case] depth: Depth,
    #[case] said: &str,
    #[case] fault: fn(u32, u32) -> (u32, u32),
    #[values(ApeConfig::MIN_WORDS, 64)] program_words: u32,
) {
    let message = probe(depth, program_words, fault);
    assert!(message.starts_with("the self-test failed: ") && message.contains(said), "{message}");
}
