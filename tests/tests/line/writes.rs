//! What the lines of a program's `write`s cost on the serial line, and that they are the model's.

use std::path::Path;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_bus::Bus;
use troop_runtime::{Machine, Stop};
use troop_spec::map::ape::{FLIP_DATA, NODE, NODE_MEMORY};

use crate::rig::*;

const LOOP: &str = "integer i; real x
    do i = 1, 40; x = x + 1 + node_id; write \"step\", i, x; enddo";
const BRANCHES: &str = "integer i; real x; complex z
    do i = 1, 40
      x = x + node_id; z = complex(x, i)
      if (mod(i * i, 7) < 2); write z; elseif (mod(i, 3) == 0); write \"three\"; else; write i, x; endif
    enddo";
const LONG_LINES: &str = "integer i; real v[60]
    do i = 1, 40; v[i] = i + node_id; write v; enddo";
/// Ever longer between its lines, and at last for longer than a transfer can wait.
const SLOWING: &str = "integer i, j; real x
    do i = 1, 14; do j = 1, i * i * i * i / 4; x = x * 0.999 + node_id; enddo; write i, x; enddo";

fn load<B: Bus>(bus: B, source: &str) -> Machine<B> {
    let mut options = troop_tao::Options::new(plan().config.station.ape.unwrap().mesh);
    options.program_words = Some(WORDS);
    let compiled = troop_tao::compile(source, Path::new("lines.tao"), &options).unwrap();
    Machine::load(bus, compiled.program, 0).unwrap()
}

fn lines(machine: &mut Machine<impl Bus>) -> (Vec<String>, u64) {
    let mut lines = Vec::new();
    loop {
        match machine.resume(u64::MAX).unwrap() {
            Stop::Output(line) => lines.push(line),
            Stop::Exit => return (lines, machine.counters().cycles),
            other => panic!("{other:?}"),
        }
    }
}

/// `extra` is for the lines that are too long to ask for before they have been seen to repeat.
#[rstest]
#[case::one_write(LOOP, 0)]
#[case::one_of_three(BRANCHES, 0)]
#[case::long(LONG_LINES, 2)]
fn a_line_takes_one_round_trip(#[case] source: &str, #[case] extra: u64) {
    let rig = Rig::new();
    let mut machine = load(rig.open(), source);
    let before = machine.bus().round_trips();
    assert_eq!(lines(&mut machine), lines(&mut load(model(), source)));
    // The last finds the program's end.
    assert_eq!(machine.bus().round_trips() - before, 40 + extra + 1);
}

#[rstest]
fn neither_a_slow_core_nor_noise_changes_a_line(#[values(BRANCHES, SLOWING)] source: &str) {
    let (rig, mut random) = (Rig::new(), ChaCha8Rng::seed_from_u64(1));
    let mut machine = load(rig.open(), source);
    rig.damage(move |_, byte| vec![byte ^ u8::from(random.random_ratio(1, 1000))]);
    assert_eq!(lines(&mut machine), lines(&mut load(model(), source)));
    assert!(machine.bus().repairs() > 0);
}

#[test]
fn a_lost_word_fails_its_own_line_and_no_other() {
    let rig = Rig::new();
    let mut machine = load(rig.open(), "real x, y[8]; pause; write x; write y");
    assert_eq!(machine.resume(u64::MAX).unwrap(), Stop::Pause);
    let y = machine.program().symbol("y").unwrap().array.address;
    let spoil =
        [write(FLIP_DATA.address, &[3]), write(NODE.address, &[1]), write(NODE_MEMORY.at(y), &[0])];
    run(machine.bus(), &spoil);
    assert_eq!(machine.resume(u64::MAX).unwrap(), Stop::Output("0.0".into()));
    assert!(
        matches!(machine.resume(u64::MAX), Err(troop_runtime::Error::Lost { node: 1, word }) if word == y)
    );
}
