//! The chip's model, on both sides of each rule.

use troop_sim::{SdramChip, SdramInputs};
use troop_spec::sdram::{ALL_BANKS, Chip, Command, Command::*, MODE};

const CHIP: Chip = Chip::IS42S16160;
/// A gap that is enough after any command.
pub const AMPLE: usize = 7;

pub fn given(command: Command, bank: u32, address: u32) -> SdramInputs {
    SdramInputs { command, bank, address, data: None }
}

/// The commands, each followed by NOPs that put the next so many clocks after it.
pub fn spaced(steps: impl IntoIterator<Item = (SdramInputs, usize)>) -> Vec<SdramInputs> {
    let pad = |(inputs, gap)| [vec![inputs], vec![SdramInputs::NOP; gap - 1]].concat();
    steps.into_iter().flat_map(pad).collect()
}

fn powered(wait: usize, refreshes: usize, mode: u32) -> SdramChip {
    let mut steps = vec![(SdramInputs::NOP, wait), (given(Precharge, 0, ALL_BANKS), AMPLE)];
    steps.extend(vec![(given(Refresh, 0, 0), AMPLE); refreshes]);
    steps.push((given(SetMode, 0, mode), AMPLE));
    let mut chip = SdramChip::new(CHIP, 100_000_000);
    play(&mut chip, spaced(steps));
    chip
}

pub fn awake() -> SdramChip {
    powered(20_000, 8, MODE)
}

fn play(chip: &mut SdramChip, stream: Vec<SdramInputs>) -> Vec<Option<u32>> {
    stream.into_iter().map(|inputs| chip.edge(inputs)).collect()
}

fn rule(chip: &SdramChip) -> Option<&'static str> {
    chip.violation().map(|it| it.rule)
}

/// Commands with their banks; the rule between the last two, if any; and the least gap that keeps it.
pub type Case = (&'static [(Command, u32)], Option<&'static str>, usize);

pub const CASES: &[Case] = &[
    (&[(Activate, 0), (Read, 0)], Some("tRCD"), 2),
    (&[(Activate, 3), (Write, 3)], Some("tRCD"), 2),
    (&[(Activate, 1), (Precharge, 1)], Some("tRAS"), 5),
    (&[(Activate, 1), (Activate, 2)], Some("tRRD"), 2),
    (&[(Activate, 2), (Precharge, 2), (Activate, 2)], Some("tRP"), 2),
    (&[(Activate, 2), (Precharge, 2), (Refresh, 0)], Some("tRP"), 2),
    (&[(Activate, 0), (Write, 0), (Precharge, 0)], Some("tWR"), 3),
    (&[(Refresh, 0), (Activate, 3)], Some("tRFC"), 7),
    (&[(Refresh, 0), (Precharge, 1)], Some("tRFC"), 7),
    (&[(Activate, 0), (Read, 0), (Precharge, 0)], None, 1),
    (&[(Activate, 0), (Write, 0), (Read, 0)], None, 1),
    (&[(Activate, 0), (Activate, 1), (Read, 0)], None, 1),
    (&[(Activate, 0), (Activate, 1), (Write, 0), (Precharge, 1)], None, 1),
    (&[(Activate, 0), (Precharge, 0), (Activate, 1)], None, 1),
];

pub fn with_gap(commands: &[(Command, u32)], gap: usize) -> Vec<SdramInputs> {
    spaced(commands.iter().enumerate().map(|(at, &(command, bank))| {
        let address = if command == SetMode { MODE } else { 0 };
        (given(command, bank, address), if at + 2 == commands.len() { gap } else { AMPLE })
    }))
}

#[test]
fn each_wait_is_named_if_it_is_a_clock_too_short() {
    let more: [Case; 6] = [
        (&[(SetMode, 0), (Activate, 0)], Some("tMRD"), 2),
        (&[(Refresh, 0), (Refresh, 0)], Some("tRFC"), 7),
        (&[(Activate, 0), (Activate, 0)], Some("one row a bank"), 9),
        (&[(Activate, 0), (Read, 1)], Some("an open row"), 9),
        (&[(Activate, 2), (Refresh, 0)], Some("all banks closed"), 9),
        (&[(Activate, 2), (SetMode, 0)], Some("all banks closed"), 9),
    ];
    for &(commands, name, least) in CASES.iter().chain(&more) {
        for gap in 1..=8 {
            let mut chip = awake();
            play(&mut chip, with_gap(commands, gap));
            assert_eq!(rule(&chip), name.filter(|_| gap < least), "{commands:?}, {gap} apart");
        }
    }
    let mut chip = awake();
    play(&mut chip, with_gap(CASES[2].0, 4));
    assert_eq!(
        chip.violation().unwrap().to_string(),
        "the SDRAM's rule tRAS was broken at clock 20074: PRECHARGE came 4 clocks after ACTIVATE, not 5"
    );
}

#[test]
fn power_up_needs_its_pause_its_refreshes_and_a_known_mode() {
    assert_eq!(rule(&awake()), None);
    assert_eq!(rule(&powered(19_999, 8, MODE)), Some("power-up"));
    assert_eq!(rule(&powered(20_000, 7, MODE)), Some("power-up"));
    assert_eq!(rule(&powered(20_000, 8, 0x11)), Some("mode register"));
}

fn write_pair(chip: &mut SdramChip, row: u32) {
    let write = SdramInputs { data: Some(11), ..given(Write, 1, 6) };
    let second = SdramInputs { data: Some(22), ..SdramInputs::NOP };
    let close = given(Precharge, 1, 0);
    play(chip, spaced([(given(Activate, 1, row), 3), (write, 1), (second, 3), (close, 3)]));
}

/// What is sent at the READ's edge and the four after it.
fn read_pair(chip: &mut SdramChip, row: u32) -> Vec<Option<u32>> {
    let steps = [(given(Activate, 1, row), 3), (given(Read, 1, 6), 5), (given(Precharge, 1, 0), 3)];
    play(chip, spaced(steps))[3..8].to_vec()
}

#[test]
fn beats_come_back_at_the_modes_latency_and_are_noise_until_written() {
    for (mode, sent) in [
        (0x31, [None, None, Some(11), Some(22), None]),
        (0x21, [None, Some(11), Some(22), None, None]),
        (0x30, [None, None, Some(11), None, None]),
    ] {
        let mut chip = powered(20_000, 8, mode);
        let noise = read_pair(&mut chip, 5);
        assert!(noise != read_pair(&mut chip, 6) && !noise.contains(&Some(0)));
        write_pair(&mut chip, 5);
        assert_eq!((read_pair(&mut chip, 5), rule(&chip)), (sent.to_vec(), None));
    }
}

#[test]
fn a_write_must_wait_for_a_read_to_leave_the_lines() {
    for (gap, name) in [(5, Some("tHZ")), (6, None)] {
        let (mut chip, write) = (awake(), SdramInputs { data: Some(0), ..given(Write, 0, 0) });
        play(&mut chip, spaced([(given(Activate, 0, 0), 3), (given(Read, 0, 0), gap), (write, 1)]));
        assert_eq!(rule(&chip), name);
    }
}

#[test]
fn a_row_may_be_open_for_100_microseconds_and_16_refreshes_be_owed() {
    for (first, most, name) in [(Activate, 10_000, "tRAS(max)"), (SetMode, 12_500, "tREFI")] {
        let mut chip = awake();
        play(&mut chip, spaced([(given(first, 0, MODE), most + 1)]));
        assert_eq!(rule(&chip), None);
        chip.edge(SdramInputs::NOP);
        assert_eq!(rule(&chip), Some(name));
    }
}

#[test]
fn a_row_is_forgotten_unless_its_refresh_comes_within_64_milliseconds() {
    // 8,192 refreshes take 63.98 ms at 781 clocks each, and 64.06 at 782. Row 8 is the next.
    for (interval, kept) in [(781, true), (782, false)] {
        let mut chip = awake();
        write_pair(&mut chip, 8);
        for clock in 0..8193 * interval {
            chip.edge(if clock % interval == 0 { given(Refresh, 0, 0) } else { SdramInputs::NOP });
        }
        assert_eq!(read_pair(&mut chip, 8)[2..4] == [Some(11), Some(22)], kept);
        assert_eq!(rule(&chip), (!kept).then_some("tREF"));
    }
}
