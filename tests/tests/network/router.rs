//! One router at its pins, under random circuits on all its inputs at once.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rstest::rstest;
use troop_hdl::{Router, emit::emit};
use troop_sim::{Options, Simulator};
use troop_spec::net::{DATA, Mark, checksum};

const IDLE: u32 = Mark::Idle.code();
const TURN: u32 = Mark::Turn.code();

/// A route, one to three legs, and the idles that close it. The route's low bits name the input.
fn circuit(random: &mut ChaCha8Rng, input: usize) -> VecDeque<u32> {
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

#[rstest]
fn it_switches_in_one_clock_and_reports_on_a_turn(#[values(false, true)] crossbars: bool) {
    let mut router = Simulator::new(&emit(Router::default(), "rn1"), &Options::default()).unwrap();
    let pins = |side, way| {
        std::array::from_fn::<_, 8, _>(|at| router.pin(&format!("{side}_{at}_{way}")).unwrap())
    };
    let (inputs, answers) = (pins("inputs", "forward"), pins("inputs", "backward"));
    let (outputs, returns) = (pins("outputs", "forward"), pins("outputs", "backward"));
    router.poke(router.pin("crossbars").unwrap(), crossbars.into());

    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (mut scripts, mut open) = (vec![VecDeque::new(); 8], [const { None::<Circuit> }; 8]);
    let (mut before, mut free_choices, mut blocked) = ([IDLE; 8], [0_u32; 2], 0);
    for _ in 0..100_000 {
        let sent: [u32; 8] = std::array::from_fn(|at| {
            if scripts[at].is_empty() {
                scripts[at] = circuit(&mut random, at);
            }
            scripts[at].pop_front().unwrap()
        });
        let returned: [u32; 8] = std::array::from_fn(|_| random.random_range(0..512));
        for at in 0..8 {
            router.poke(inputs[at], sent[at].into());
            router.poke(returns[at], returned[at].into());
        }
        router.tick(1);
        let found = outputs.map(|pin| router.peek(pin) as u32);

        let held = Vec::from_iter(open.iter().flatten().filter_map(|it| it.output));
        let mut expected = [IDLE; 8];
        for (at, slot) in open.iter_mut().enumerate() {
            let answer = router.peek(answers[at]) as u32;
            let Some(circuit) = slot else {
                assert_eq!(answer, IDLE);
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
                        None => assert!(
                            free.iter().all(|&output| found[output] != IDLE),
                            "blocked for nothing"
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
            assert_eq!(answer, circuit.owed.pop_front().unwrap_or(passed_back));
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
        assert_eq!(found, expected);
        before = sent;
    }
    let [even, odd] = free_choices;
    assert!(
        blocked > 500 && (crossbars || even.abs_diff(odd) < (even + odd) / 20),
        "{blocked} {even} {odd}"
    );
}
