//! Faults planted in an SDRAM's lines, and what the probe makes of them.

use troop_hdl::emit::emit;
use troop_sim::{Options, SdramFault, Simulator, Wishbone};
use troop_spec::sdram::{Chip, Line};
use troop_verify::probe::sdram::{Defect, Eye, survey};

const WIDE: Chip = Chip::M12L64322;
const DEEP: Chip = Chip::IS42S16160;

/// Gives what the probe finds with some faults, and that many nanoseconds on the board.
fn prober(chip: Chip) -> impl Fn(&[SdramFault], f64) -> Result<Eye, Vec<Defect>> {
    let design = emit(troop_hdl::sdram::Sdram::new(chip, 0), "sdram");
    move |faults, delay| {
        let mut simulator = Simulator::new(&design, &Options::default()).unwrap();
        simulator.sdrams()[0].set_delays(delay, 0.0);
        faults.iter().for_each(|&fault| simulator.sdrams()[0].plant(fault).unwrap());
        survey(&mut Wishbone::new(simulator).unwrap(), chip).unwrap()
    }
}

#[test]
fn each_kind_of_fault_is_put_in_words() {
    let probe = prober(DEEP);
    for (faults, words) in [
        ("low:DQ3 high:DQ15", "DQ3 is stuck low; DQ15 is stuck high"),
        ("short:DQ7,DQ8", "DQ7 and DQ8 are shorted"),
        ("high:A12", "A12 is stuck or cut"),
        ("short:A2,A3", "A2 and A3 are shorted"),
        ("short:A9,BA1", "A9 and BA1 are shorted"),
        ("swap:A5,A6", "A5 is swapped with A6"),
        ("swap:A3,A11", "A3 is swapped with A9 or A10 or A11 or A12"),
        ("swap:A7,BA0", "A7 is swapped with BA0 or BA1"),
        ("cell:4100,2", "no line is found at fault, but bits 0x4 were wrong in beats 4096 to 4159"),
    ] {
        let faults: Vec<_> = faults.split(' ').map(|it| it.parse().unwrap()).collect();
        let defects = probe(&faults, 4.0).unwrap_err();
        assert_eq!(Vec::from_iter(defects.iter().map(Defect::to_string)).join("; "), words);
    }
    assert_eq!(probe(&[SdramFault::Absent], 4.0), Err(vec![Defect::Silent]));
    assert_eq!(probe(&[SdramFault::Cell(0, 1)], 4.0), Err(vec![Defect::Narrow]));
    let eye = probe(&[], 4.0).unwrap();
    assert_eq!((eye.degrees, eye.width, eye.latency), (225.0, 26.0 / 48.0, 4));
}

#[test]
fn every_stuck_line_is_named_unless_the_chip_is_left_without_a_mode() {
    let probe = prober(WIDE);
    let lines = WIDE.lines().filter(|line| !matches!(line, Line::Data(1..31)));
    let faults = lines.flat_map(|line| [(line, false), (line, true)]);
    for ((line, high), delay) in faults.zip((0..12).cycle()) {
        let expected = match (line, high) {
            (Line::Data(_), _) => Defect::Stuck(line, Some(high)),
            (Line::Address(2 | 6..=8), true) | (Line::Address(5), false) => Defect::Silent,
            _ => Defect::Stuck(line, None),
        };
        let found = probe(&[SdramFault::Stuck(line, high)], delay.into());
        assert_eq!(found, Err(vec![expected]), "{line} at {high}");
    }
}

#[test]
fn every_swap_of_address_lines_is_named_or_harmless() {
    let probe = prober(WIDE);
    // Lines of one part: bits of a column that the mode leaves low, or sets; and bits of a row alone.
    // A3 for A4 gives a CAS latency of 2, which start-up allows for.
    let parts = [&[1, 2, 3, 6, 7][..], &[4, 5], &[8, 9], &[3, 4]];
    for (a, b) in (0..WIDE.row_bits).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let is_harmless = parts.iter().any(|part| part.contains(&a) && part.contains(&b));
        let (a, b) = (Line::Address(a), Line::Address(b));
        match probe(&[SdramFault::Swap(a, b)], 4.0).as_ref().map_err(|it| &it[..]) {
            Ok(_) => assert!(is_harmless, "{a} and {b}"),
            Err([Defect::Swapped(line, with)]) if *line == a && with.contains(&b) => {}
            // These differ only in closing the banks, which no one experiment shows.
            Err([Defect::Cells(..)]) if matches!(a, Line::Address(8 | 9)) => {}
            Err(defects) => panic!("{a} and {b}: {defects:?}"),
        }
    }
}
