//! `troop run --on verilator:BOARD`: programs in a board's SDRAM, against the model.

use rstest::rstest;
use troop_boards::{Board, Choices, Plan};
use troop_job::Source;
use troop_runtime::{Machine, Stop};
use troop_sim::{SdramFault, Wishbone};

use crate::user::User;

const I9: [&str; 2] = ["colorlight-i9", "2x2x2"];
const ULX3S: [&str; 2] = ["ulx3s-85f", "2x2x4"];

/// Runs `line` on the board and on the model, which must print the same, leave the same in `variable`,
/// and count the same cycles. Gives the board's stalls.
fn beside_the_model(user: &User, [board, mesh]: [&str; 2], line: &str, variable: &str) -> u64 {
    let ways = [format!("verilator:{board}"), format!("model --mesh {mesh}")];
    let [(ours, stalls), (theirs, no_stalls)] = ways.map(|on| {
        let options = format!("--seed 1 --out {variable}=out.npy --stats stats.json");
        let printed = user.troop(&format!("run {line} --on {on} {options}")).ok();
        let stats = user.json("stats.json");
        let [cycles, stalls] = ["cycles", "stall_cycles"].map(|key| stats[key].as_u64().unwrap());
        ((printed, cycles, user.open("out.npy")), stalls)
    });
    assert_eq!((&ours.0, ours.1, no_stalls), (&theirs.0, theirs.1, 0));
    assert!(ours.2 == theirs.2, "`{variable}` differs");
    println!("{line} on {board}: {} cycles and {stalls} of stalls", ours.1);
    stalls
}

#[test]
fn data_beyond_the_cache_costs_stalls_and_changes_nothing_else() {
    let user = User::new();
    let source = "real a[1100], b[1100]; integer i
        do i = 0, 1099; a[i] = a[i] + i + 2000 * node_id; enddo
        do i = 0, 1099; b[i] = b[i] + a[1099 - i + right]; enddo";
    user.save("p.tao", source);
    assert!(beside_the_model(&user, I9, "p.tao", "b") > 0);
}

#[test]
fn a_handler_sees_no_statement_after_the_fault_though_the_nodes_wait_for_sdram() {
    let user = User::new();
    let source = "real a[4000]; integer i
        subroutine report; write i; stop; end
        do i = 0, 3999; a[i] = 1; enddo
        a[700] = 3e38
        trap on overflow call report
        do i = 0, 999; a[i] = a[i] * 2; enddo";
    user.save("p.tao", source);
    assert_eq!(user.troop("run p.tao --on model").ok(), "700\n");
    assert!(beside_the_model(&user, I9, "p.tao", "a") > 0);
}

#[test]
fn a_program_too_large_for_sdram_is_refused_with_both_sizes() {
    let user = User::new();
    user.save("p.tao", "real a[200000]");
    let saying = "needs 200000 words of memory on each node, and the station has 131072";
    user.troop("run p.tao --on verilator:colorlight-i9").assert_fails(1, saying);
}

#[test]
fn a_board_whose_sdram_has_failed_runs_what_fits_its_chip() {
    let plan = Plan::new(Board::named(I9[0]).unwrap(), &Choices::default()).unwrap();
    let load = |words: u32| {
        let mut station = Wishbone::station(&plan.config.station, &Default::default()).unwrap();
        station.simulator().sdrams()[0].plant(SdramFault::Absent).unwrap();
        let mut source = Source::new("p.tao");
        source.text = Some(format!("real a[{words}]; write a[{words} - 1]"));
        Machine::load(station, source.program().unwrap().program, 0)
    };
    let mut machine = load(1530).unwrap();
    assert!(machine.has_failed_sdram());
    assert_eq!(machine.resume(u64::MAX).unwrap(), Stop::Output("0.0".into()));
    let refusal = load(1537).err().unwrap().to_string();
    assert!(refusal.contains("the station has 1536; its SDRAM has failed"), "{refusal}");
}

#[rstest]
#[ignore = "long: examples in SDRAM"]
fn an_example_gives_the_bits_of_the_model(
    #[values(I9, ULX3S)] board: [&str; 2],
    #[values("heat u", "ising spin", "flow f", "plaquette u", "montecarlo u", "dirac psi")] example: &str,
) {
    let (name, variable) = example.split_once(' ').unwrap();
    beside_the_model(&User::new(), board, name, variable);
}

#[rstest]
#[case("dirac --set n=8 --set nt=8", "psi")]
#[case("montecarlo --set n=8", "u")]
#[ignore = "long: large lattices in SDRAM"]
fn a_large_lattice_gives_the_bits_of_the_model(#[case] line: &str, #[case] variable: &str) {
    beside_the_model(&User::new(), ULX3S, line, variable);
}
