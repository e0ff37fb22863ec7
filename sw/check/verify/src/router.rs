//! One router at its pins, under random circuits on all its inputs at once.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use rand::Rng;
use troop_hdl::{Router, emit::emit};
use troop_sim::{Options, Simulator};
use troop_spec::net::{DATA, Mark, checksum};

use crate::{SeededRng, seeded};

const IDLE: u32 = Mark::Idle.code();
const TURN: u32 = Mark::Turn.code();

/// A route, one to three legs, and the idles that close it. The route's low bits name the input.
fn circuit(random: &mut SeededRng, input: usize) -> VecDeque<u32> {
    let mut symbols = vec![DATA | random.random_range(0..4) << 6 | input as u32];
    for _ in 0..random.random_range(1..=3) {
        for _ in 0..random.random_range(0..6) {
            symbols.push(DATA | random.random_range(0..256));
            symbols.extend(
                [[Mark::Hold.code(), IDLE].get(random.random_range(0..8))].into_iter().flatten(),
            );
        }
        symbols.extend([TURN, Mark::Hold.code(), Mark::Hold.code()]);
    }
    symbols.extend(vec![IDLE; random.random_range(2..30)]);
    symbols.into()
}

/// What the router should know of an input.
#[derive(Default)]
struct Circuit {
    direction: usize,
    output: Option<usize>,
    bytes: Vec<u8>,
    owed: VecDeque<u32>,
}

/// It switches in one clock, and reports on a turn. With an even seed it is two crossbars.
pub fn suite(seed: u64) -> Result<()> {
    let mut router = Simulator::new(&emit(Router::default(), "rn1"), &Options::default())?;
    let pins = |side, way| {
        (0..8).map(|at| router.pin(&format!("{side}_{at}_{way}"))).collect::<Result<Vec<_>, _>>()
    };
    let (inputs, answers) = (pins("inputs", "forward")?, pins("inputs", "backward")?);
    let (outputs, returns) = (pins("outputs", "forward")?, pins("outputs", "backward")?);
    let (crossbars, mut random) = (seed.is_multiple_of(2), seeded(seed));
    router.poke(router.pin("crossbars")?, crossbars.into());
    router.poke(router.pin("seed")?, random.random());

    let (mut scripts, mut open) = (vec![VecDeque::new(); 8], [const { None::<Circuit> }; 8]);
    let (mut before, mut free_choices, mut blocked) = ([IDLE; 8], [0_u32; 2], 0);
    for clock in 0..100_000 {
        let sent: [u32; 8] = std::array::from_fn(|at| {
            if scripts[at].is_empty() {
                scripts[at] = circuit(&mut random, at);
            }
            scripts[at].pop_front().unwrap_or(IDLE)
        });
        let returned: [u32; 8] = std::array::from_fn(|_| random.random_range(0..512));
        for at in 0..8 {
            router.poke(inputs[at], sent[at].into());
            router.poke(returns[at], returned[at].into());
        }
        router.tick(1);
        let found = Vec::from_iter(outputs.iter().map(|&pin| router.peek(pin) as u32));

        let held = Vec::from_iter(open.iter().flatten().filter_map(|it| it.output));
        let mut expected = [IDLE; 8];
        for (at, slot) in open.iter_mut().enumerate() {
            let answer = router.peek(answers[at]) as u32;
            let Some(circuit) = slot else {
                ensure!(
                    answer == IDLE,
                    "in clock {clock}, the idle input {at} is told {answer:#x}"
                );
                if sent[at] & DATA != 0 {
                    let (direction, route) = (
                        sent[at] as usize >> 6 & 3,
                        DATA | u32::from((sent[at] as u8).rotate_left(2)),
                    );
                    let allowed =
                        (0..2).filter(|&k| !crossbars || k == at / 4).map(|k| 2 * direction + k);
                    let free = Vec::from_iter(allowed.filter(|output| !held.contains(output)));
                    let output = free.iter().copied().find(|&output| found[output] == route);
                    match output {
                        Some(output) => expected[output] = route,
                        None => ensure!(
                            free.iter().all(|&output| found[output] != IDLE),
                            "in clock {clock}, input {at} is blocked for nothing"
                        ),
                    }
                    blocked += u32::from(output.is_none());
                    output
                        .iter()
                        .filter(|_| free.len() == 2)
                        .for_each(|it| free_choices[it % 2] += 1);
                    *slot = Some(Circuit { direction, output, ..Circuit::default() });
                }
                continue;
            };
            let passed_back = circuit.output.map_or(IDLE, |output| returned[output]);
            let due = circuit.owed.pop_front().unwrap_or(passed_back);
            ensure!(
                answer == due,
                "in clock {clock}, input {at} is told {answer:#x}, not {due:#x}"
            );
            circuit.output.iter().for_each(|&output| expected[output] = sent[at]);
            circuit.bytes.extend((sent[at] & DATA != 0).then_some(sent[at] as u8));
            if sent[at] == TURN {
                let report = circuit.output.unwrap_or(8 + 2 * circuit.direction) as u32;
                circuit.owed = [DATA | report, DATA | u32::from(checksum(&circuit.bytes))].into();
                circuit.bytes.clear();
            } else if [before[at], sent[at]] == [IDLE; 2] {
                *slot = None;
            }
        }
        ensure!(
            found == expected,
            "in clock {clock}, the outputs are {found:x?}, not {expected:x?}"
        );
        before = sent;
    }
    let [even, odd] = free_choices;
    ensure!(blocked > 500, "the case has blocked only {blocked} circuits");
    ensure!(
        crossbars || even.abs_diff(odd) < (even + odd) / 10,
        "its free choices fall {even} to {odd}"
    );
    Ok(())
}
