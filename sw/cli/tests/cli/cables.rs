//! Boards cabled together under `troop serve`, each on its own clock.

use rstest::rstest;
use rustix::process::Signal;
use serde_json::Value;

use crate::{
    afapi::{PI, conform},
    user::{Outcome, User},
};

const FULL: &str = "--board ulx3s-85f --profile full --pty board";
const LINKS: &str = "--board icebreaker --pty board --pty other";
const BOTH: &str = "--board ulx3s-85f --profile cluster --pty board --board icebreaker --pty other";

#[rstest]
#[case(FULL, "board", 4)]
#[case(LINKS, "board,other", 2)]
#[case(BOTH, "board,other", 5)]
fn a_c_program_and_network_traffic_pass(
    #[case] boards: &str,
    #[case] lines: &str,
    #[case] count: u32,
) {
    let user = User::new();
    let mut server = user.serve(boards);
    let probed = user.troop(&format!("probe --on serial:{lines}")).ok();
    assert_eq!(
        probed.contains("has the WAPERS lines, the bus, the network."),
        count != 4,
        "{probed}"
    );

    user.compile("examples/pi.c", "pi");
    for toggling in ["", "--toggling 1"] {
        assert_eq!(
            user.troop(&format!("launch -n {count} --on serial:{lines} {toggling} -- ./pi")).ok(),
            PI
        );
    }
    let refused = user.troop(&format!("launch -n 6 --on serial:{lines} -- ./pi"));
    refused.assert_fails(1, &format!("there can be 1 to {count} stations here, not 6"));

    let printed = user
        .troop(&format!("net traffic --on serial:{lines} --stations {count} --messages 40 --json"))
        .ok();
    let report: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(["sent", "delivered"].map(|key| &report[key]), [40, 40]);

    // It fails if two drivers have ever disagreed.
    assert!(server.stop(Signal::TERM).success());
}

#[test]
fn a_full_board_runs_a_program_on_its_first_station() {
    let user = User::new();
    let _server = user.serve(FULL);
    let run = |on: &str| user.troop(&format!("run heat --set n=8 --on {on}")).ok();
    assert_eq!(run("serial:board"), run("model --mesh 2x1x1"));
}

#[test]
fn five_wires_are_enough_and_no_launcher_is_needed() {
    let user = User::new();
    let _server = user.serve(&format!("{LINKS} --five-wires --rise 2000"));
    assert!(
        user.troop("probe --on serial:board,other")
            .ok()
            .contains("has the WAPERS lines, the network.")
    );
    user.compile("examples/pi.c", "pi");
    let run = |iproc: &str| {
        let variables =
            [("TROOP_ON", "serial:board,other"), ("TROOP_IPROC", iproc), ("TROOP_NPROC", "2")];
        Outcome::of(user.program("pi").envs(variables)).ok()
    };
    std::thread::scope(|threads| {
        threads.spawn(|| run("1"));
        assert_eq!(run("0"), PI);
    });
}

#[rstest]
#[case("cut:barrier_4", "the wire from barrier_4 of board to barrier_4 of other is missing")]
#[case("cut:bus_6", "the wire from bus_6 of board to bus_6 of other is missing")]
#[case("cut:tx_backward", "the wire from tx_backward of other to rx_backward of board is missing")]
#[case("swap:and_data,barrier_8", "and_data of board leads to barrier_8 of other, not to and_data")]
#[case("swap:bus_1,bus_2", "bus_2 of board leads to bus_1 of other, not to bus_2")]
#[case(
    "swap:rx_forward,rx_backward",
    "tx_forward of board leads to rx_backward of other, not to rx_forward"
)]
fn the_probe_names_a_bad_wire(#[case] fault: &str, #[case] said: &str) {
    let user = User::new();
    let _server = user.serve(&format!("{LINKS} --fault {fault}"));
    user.troop("probe --on serial:board,other").assert_fails(1, said);
}

#[test]
fn a_cut_network_is_an_error_and_no_hang() {
    let user = User::new();
    let _server = user.serve(&format!("{LINKS} --fault cut:rx_forward"));
    let outcome = user.troop("net traffic --on serial:board,other --messages 1");
    assert!(
        outcome.status == Some(1) && outcome.out.contains("station 1 is unreachable"),
        "{outcome:#?}"
    );
    let ending = "  no answer from net-in\nlink 0.0 is cut: it failed 256 of the 256 attempts that reached it\n";
    assert!(outcome.out.ends_with(ending), "{outcome:#?}");
    let state = user.troop("reg read no.status --on serial:board").ok();
    assert!(state.ends_with("no answer from net-in\n"), "{state}");
    user.troop("net traffic --on serial:board")
        .assert_fails(1, "a network is a `cluster` or `full` board, two");
    user.troop("serve --pty x --pty y").assert_fails(2, "the profile `mesh` has no header");
}

#[rstest]
#[case(LINKS, "tx_forward", "fetched.vcd", 3, "link 1.0 is cut")]
#[ignore = "long: the waveform of a served cluster"]
#[case(BOTH, "tx_forward", "fetched.fst", 10, "link 4.0 is cut")]
fn the_boards_logs_hold_the_attempts_that_their_simulation_saw(
    #[case] boards: &str,
    #[case] wire: &str,
    #[case] file: &str,
    #[case] messages: u32,
    #[case] culprit: &str,
) {
    let user = User::new();
    let mut server = user.serve(&format!("{boards} --fault cut:{wire} --vcd seen.fst"));
    let line = format!("net traffic --on serial:board,other --messages {messages} --vcd {file}");
    user.troop(&line).assert_fails(1, "not every message has arrived");
    assert!(server.stop(Signal::TERM).success());

    // Each station's attempts, with the nanoseconds since its first.
    let [fetched, seen] = [file, "seen.fst"].map(|file| {
        let said = user.troop(&format!("wave {file}")).ok();
        assert!(said.lines().last().unwrap().starts_with(culprit), "{said}");
        let mut listed: Vec<Value> =
            serde_json::from_str(&user.troop(&format!("wave {file} --json")).ok()).unwrap();
        listed.sort_by_key(|it| it["station"].as_u64());
        let mut times = Vec::new();
        for own in listed.chunk_by_mut(|a, b| a["station"] == b["station"]) {
            let first = own[0]["time"].as_u64().unwrap();
            times.extend(own.iter_mut().map(|it| it["time"].take().as_u64().unwrap() - first));
        }
        (listed, times)
    });
    assert!(
        fetched.0.len() > 256 && fetched.0 == seen.0,
        "{} and {}",
        fetched.0.len(),
        seen.0.len()
    );
    assert!(fetched.1.iter().zip(&seen.1).all(|(a, b)| a.abs_diff(*b) <= 2));
}

#[rstest]
#[case(FULL, "board", 4, 2)]
#[case(LINKS, "board,other", 2, 5)]
#[case(BOTH, "board,other", 5, 2)]
#[ignore = "takes minutes"]
fn the_suite_on_boards(
    #[case] boards: &str,
    #[case] lines: &str,
    #[case] count: u32,
    #[case] rounds: u32,
) {
    let user = User::new();
    let _server = user.serve(boards);
    conform(&user, &format!("-n {count} --on serial:{lines}"), rounds);
}
