//! A station at its pins: the manners of its bus, and the clocks that it takes.

use troop_bus::Bus;
use troop_hdl::{Station, Top, emit::emit};
use troop_sim::{Options, Simulator, Wishbone};
use troop_spec::{
    isa::timing::{CLOCKS_PER_WORD, DIVIDE},
    map::{ape::*, identity::SCRATCH},
};

fn station() -> Wishbone {
    let mut config = Top::named("station").unwrap().config().station;
    config.ape.as_mut().unwrap().mesh = "1x1x1".parse().unwrap();
    let design = emit(Station::new(&config), "station");
    Wishbone::new(Simulator::new(&design, &Options::default()).unwrap()).unwrap()
}

/// In the next 200 clocks.
fn acknowledgements(station: &mut Wishbone) -> u32 {
    let simulator = station.simulator();
    let pin = simulator.pin("wb_ack").unwrap();
    let high = |_| {
        simulator.tick(1);
        simulator.peek(pin) as u32
    };
    (0..200).map(high).sum()
}

#[test]
fn a_request_needs_both_cycle_and_strobe() {
    let mut station = station();
    station.set(SCRATCH, 5).unwrap();
    for levels in [[1, 0, 9], [0, 1, 9]] {
        let simulator = station.simulator();
        for (pin, level) in ["wb_cyc", "wb_stb", "wb_dat_w"].into_iter().zip(levels) {
            simulator.poke(simulator.pin(pin).unwrap(), level);
        }
        assert_eq!((acknowledgements(&mut station), station.get(SCRATCH).unwrap()), (0, 5));
        station.set(SCRATCH, 5).unwrap();
    }
}

#[test]
fn only_reading_one_of_the_cores_memories_takes_long() {
    let mut station = station();
    let mut clocks = |address| {
        let start = station.simulator().clocks();
        station.write(address, &[0]).unwrap();
        let middle = station.simulator().clocks();
        station.read(address, &mut [0]).unwrap();
        [middle - start, station.simulator().clocks() - middle]
    };
    let found = [SCRATCH.address, BUDGET.address, NODE_MEMORY.base, DATA.base].map(&mut clocks);
    assert_eq!(found, [[4, 4], [6, 6], [6, 16], [6, 20]]);
}

#[test]
fn it_is_halted_once_a_last_division_would_be_through() {
    let mut station = station();
    let mut is_halted = |words, clocks: u32| {
        station.set(BUDGET, words).unwrap();
        station.set(CONTROL, control::START.mask()).unwrap();
        station.simulator().tick(clocks.into());
        let now = station.get(STATUS).unwrap();
        station.simulator().tick(200);
        status::HALTED.is_set(now)
    };
    for words in [1, 50] {
        let due = (words + DIVIDE) * CLOCKS_PER_WORD;
        // The bus and the start take a few clocks, and words begin on every second one.
        assert_eq!([due - 2, due + 2].map(|clocks| is_halted(words, clocks)), [false, true]);
    }
}
