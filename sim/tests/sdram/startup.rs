//! The search for the phase, and the test of the memory.

use troop_bus::Bus;
use troop_sim::SdramFault;
use troop_spec::{
    map::sdram::{BAD_ADDRESS, BAD_BITS, EYE, Outcome, eye},
    sdram::{Chip, Line},
};

use crate::{
    rig::{CHIPS, Rig},
    traffic::random,
};

const CHIP: Chip = Chip::M12L64322;

fn with(chip: Chip, fault: SdramFault) -> Rig {
    let mut rig = Rig::new(chip, 0);
    rig.sdram().plant(fault).unwrap();
    rig
}

#[test]
fn the_eye_is_where_the_data_sheet_puts_it() {
    // With 4 ns on the board, a beat is steady from 9.65 to 16.25 ns after the chip's edge. The second
    // edge after samples it if the chip's comes at 3.75 to 10.35 ns; commands allow 1.5 to 9.
    let mut rig = Rig::started(CHIP);
    let word = rig.bus.get(EYE).unwrap();
    let found = [eye::PHASES, eye::DELAY, eye::WIDTH, eye::PHASE].map(|field| field.get(word));
    assert_eq!(found, [48, 2, 26, 30]);
    assert!(rig.bus.simulator().clocks() < 50_000, "{}", rig.bus.simulator().clocks());
}

#[test]
fn every_board_delay_works_and_leaves_room_to_drift_each_way() {
    for (half_ns, skew) in (0..=30).zip([0.0, -1.0, 1.0].into_iter().cycle()) {
        let (mut rig, delay) = (Rig::new(CHIP, 0), f64::from(half_ns) / 2.0);
        rig.sdram().set_delays(delay, skew);
        assert_eq!(rig.start(), Outcome::Passed, "{delay} ns");
        for drift in [-0.8, 0.8] {
            rig.sdram().set_delays(delay + drift, skew);
            assert_eq!(rig.play(random(CHIP, 3, 50)).1, 0, "{delay} ns, then {drift}");
        }
        rig.sdram().set_delays(delay + 10.0, skew);
        assert_ne!(rig.play(random(CHIP, 3, 50)).1, 0);
    }
}

#[test]
fn a_fault_fails_start_up_unless_it_is_harmless() {
    for chip in CHIPS {
        let stuck = chip.lines().zip([false, true].into_iter().cycle());
        let stuck = stuck.map(|(line, level)| SdramFault::Stuck(line, level));
        for fault in stuck.chain([SdramFault::Absent, "short:A9,BA1".parse().unwrap()]) {
            let mut rig = with(chip, fault);
            assert_ne!(rig.start(), Outcome::Passed, "{fault:?}");
            rig.bus.simulator().tick(2);
            let pins = ["failed", "ready", "accept"].map(|it| rig.peek(&format!("response_{it}")));
            assert_eq!(pins, [1, 0, 0]);
        }
    }
    for fault in ["swap:DQ0,DQ9", "swap:A4,A5", "swap:A2,A7", "swap:BA0,BA1"] {
        let mut rig = with(CHIP, fault.parse().unwrap());
        assert_eq!(rig.start(), Outcome::Passed, "{fault}");
        let written = random(CHIP, 4, 300).map(|it| crate::rig::Command { write: true, ..it });
        let read = random(CHIP, 4, 300).map(|it| crate::rig::Command { write: false, ..it });
        assert_eq!(rig.play(written.chain(read)).1, 0, "{fault}");
    }
    assert!(Rig::new(CHIP, 0).sdram().plant(SdramFault::Stuck(Line::Address(11), true)).is_err());
}

#[test]
fn the_whole_test_leaves_zeros_and_finds_one_bad_cell() {
    let chip = Chip { column_bits: 6, ..CHIP };
    let mut rig = Rig::new(chip, 0);
    rig.sdram().test_whole();
    assert_ne!(*rig.sdram().beat(300_000), 0);
    assert_eq!(rig.start(), Outcome::Passed);
    assert!((0..chip.beats()).all(|address| *rig.sdram().beat(address) == 0));

    let mut rig = with(chip, SdramFault::Cell(chip.beats() - 1, 17));
    rig.sdram().test_whole();
    assert_eq!(rig.start(), Outcome::BadBeats);
    let found = [BAD_ADDRESS, BAD_BITS].map(|it| rig.bus.get(it).unwrap());
    assert_eq!(found, [chip.beats() - 64, 1 << 17]);
}

#[test]
fn nothing_begins_until_the_clock_is_steady() {
    let mut rig = Rig::new(CHIP, 0);
    let simulator = rig.bus.simulator();
    let [reset, command] = ["reset", "pins_command"].map(|name| simulator.pin(name).unwrap());
    simulator.poke(reset, 1);
    simulator.tick(30_000);
    simulator.poke(reset, 0);
    while simulator.peek(command) == 0 {
        simulator.tick(1);
    }
    assert!((50_000..50_020).contains(&simulator.clocks()));
}
