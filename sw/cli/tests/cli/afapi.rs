//! `troop launch`, with the conformance suite and with programs in C.

use std::fs;

use rstest::rstest;

use crate::user::{Outcome, TROOP, User};

pub const PI: &str = "pi is about 3.1415926536\n";

/// Runs the conformance suite under `troop launch` with these options.
pub fn conform(user: &User, options: &str, rounds: u32) {
    let mut command = user.command(&format!("launch {options} --"));
    command.args([TROOP, "afapi", "check", "--rounds", &rounds.to_string()]);
    let printed = Outcome::of(&mut command).ok();
    assert!(printed.starts_with(&format!("{} results were right", 177 * rounds)), "{printed}");
}

#[rstest]
#[case::verilator("verilator")]
#[case::model("model")]
#[case::shm("shm")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
#[case::mpi("mpi")]
fn the_suite_passes(#[case] on: &str, #[values(1, 2, 3, 5, 8)] count: u32) {
    conform(&User::new(), &format!("-n {count} --on {on}"), 5);
}

#[rstest]
#[case("-n 1 --toggling 0", 5)]
#[case("-n 2 --toggling 1 --rise 200", 2)]
#[case("-n 3 --toggling 0,2 --five-wires", 2)]
#[case("-n 5 --toggling 1,3", 2)]
#[case("-n 5 --on model --toggling 4 --five-wires", 2)]
#[case("-n 64 --on shm", 2)]
fn the_suite_passes_with(#[case] options: &str, #[case] rounds: u32) {
    conform(&User::new(), options, rounds);
}

#[rstest]
#[case::verilator("verilator")]
#[case::model("model")]
#[case::shm("shm")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
#[case::mpi("mpi")]
fn one_c_program_runs_on(#[case] on: &str) {
    let user = User::new();
    let sorted = "before: 61 98 35 72 9\nafter:  9 35 61 72 98\n";
    let programs = [
        ("examples/pi.c", PI),
        ("examples/sort.c", sorted),
        ("sw/cli/tests/cli/c/table.c", "all is well\n"),
    ];
    for (source, expected) in programs {
        user.compile(source, "program");
        assert_eq!(user.troop(&format!("launch -n 5 --on {on} -- ./program")).ok(), expected);
    }
}

fn misbehave(on: &str, fault: &str) -> Outcome {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/faults.c", "faults");
    user.troop(&format!("launch -n 5 --on {on} -- ./faults {fault}"))
}

#[rstest]
#[case("killed", "process 2 was killed by signal 9 (SIGKILL)")]
#[case("quits", "process 2 exited while others waited in p_reduceAdd32")]
#[case("absent", "process 2 exited while others waited in p_init")]
#[case("function", "process 2 called p_any, but processes 0, 1, 3 and 4 called p_reduceAdd32")]
#[case("type", "process 2 called p_reduceAdd16, but processes 0, 1, 3 and 4 called p_reduceAdd32")]
#[case("empty", "p_enqueue was given an empty mask")]
#[case(
    "masks",
    "process 2 gave p_enqueue the mask 0x1, but processes 0, 1, 3 and 4 gave p_enqueue the mask 0x3"
)]
#[case("putters", "processes 1 and 3 put a value in p_bcast32, where exactly one must")]
fn a_fault_ends_them_all_and_is_named_once(
    #[case] fault: &str,
    #[case] said: &str,
    #[values("verilator", "model", "shm")] on: &str,
) {
    let outcome = misbehave(on, fault);
    let lines = Vec::from_iter(outcome.err.lines().filter(|line| !line.starts_with("building")));
    assert_eq!(
        (outcome.status, &outcome.out[..], lines),
        (Some(1), "", vec![&format!("error: {said}")[..]])
    );
}

#[rstest]
#[case("killed", "rank 2")]
#[case("quits", "process 2 called p_exit, but processes 0, 1, 3 and 4 called p_reduceAdd32")]
#[case("function", "process 2 called p_any, but")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
fn under_mpi_too(#[case] fault: &str, #[case] said: &str) {
    let outcome = misbehave("mpi", fault);
    outcome.assert_fails(1, said);
    assert_eq!(outcome.out, "");
}

#[rstest]
#[case::verilator("verilator")]
#[case::shm("shm")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
#[case::mpi("mpi")]
fn a_slow_or_forgetful_process_is_no_fault(#[case] on: &str) {
    assert_eq!(misbehave(on, "slow").ok(), "5\n".repeat(5));
    assert_eq!(misbehave(on, "forgetful").ok(), "");
}

#[rstest]
#[case::verilator("verilator")]
#[case::model("model")]
#[case::shm("shm")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
#[case::mpi("mpi")]
fn a_time_out_names_those_that_are_late(#[case] on: &str) {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/faults.c", "faults");
    let outcome =
        user.troop(&format!("launch -n 5 --on {on} -- env TROOP_TIMEOUT=4 ./faults late"));
    let said = "p_reduceAdd32 has waited 4 s for processes 1 and 3\n";
    outcome.assert_fails(1, said);
    assert!(on == "mpi" || outcome.err.ends_with(&format!("error: {said}")), "{outcome:#?}");
}

#[rstest]
#[case::model("model", "error: process 0 had TROOP_NPROC=1, but the job has 3\n")]
#[case::shm("shm", "error: process 0 had TROOP_NPROC=1, but the job has 3\n")]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the feature mpi")]
#[case::mpi("mpi", "say process 0 of 1, but MPI says ")]
fn a_size_that_is_not_the_jobs_is_refused(#[case] on: &str, #[case] said: &str) {
    let user = User::new();
    user.compile("examples/pi.c", "pi");
    let mut command = user.command(&format!("launch -n 3 --on {on} -- sh -c"));
    let outcome =
        Outcome::of(command.arg("[ 0$TROOP_IPROC -gt 0 ] || export TROOP_NPROC=1; exec ./pi"));
    outcome.assert_fails(1, said);
    assert_eq!(outcome.out, "");
}

#[rstest]
fn without_the_launcher_the_survivors_name_the_dead(#[values("killed", "quits")] fault: &str) {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/faults.c", "faults");
    let on = format!("shm:{}-{fault}", std::process::id());
    let run = |iproc: usize| {
        let variables =
            [("TROOP_ON", &on[..]), ("TROOP_IPROC", &iproc.to_string()), ("TROOP_NPROC", "4")];
        Outcome::of(user.program("faults").arg(fault).envs(variables))
    };
    std::thread::scope(|threads| {
        for (iproc, thread) in [0, 1, 3, 2].map(|iproc| (iproc, threads.spawn(move || run(iproc))))
        {
            let outcome = thread.join().unwrap();
            if iproc != 2 {
                outcome.assert_fails(
                    1,
                    "process 2 died or exited while others waited in p_reduceAdd32",
                );
            }
        }
    });
}

#[test]
fn a_wrong_argument_is_named_by_its_process() {
    misbehave("shm", "source")
        .assert_fails(1, "afapi: process 2: p_putget32 names process 9, but the last is 4");
}

#[test]
fn without_the_launcher_the_variables_say_who_is_who() {
    let user = User::new();
    user.compile("examples/pi.c", "pi");
    let name = format!("SHM:{}", std::process::id());
    let run = |variables: &[(&str, &str)]| {
        Outcome::of(user.program("pi").envs(variables.iter().copied()))
    };
    let one_of = |iproc, nproc, timeout| {
        run(&[
            ("TROOP_ON", &name),
            ("TROOP_IPROC", iproc),
            ("TROOP_NPROC", nproc),
            ("TROOP_TIMEOUT", timeout),
        ])
    };
    assert_eq!(run(&[]).ok(), PI);
    std::thread::scope(|threads| {
        threads.spawn(|| assert_eq!(one_of("1", "2", "").ok(), ""));
        assert_eq!(one_of(" 0", "2\r", "60").ok(), PI);
    });
    one_of("1", "2", "0.1").assert_fails(1, "p_init has waited 0.1 s for process 0");
    one_of("2", "2", "").assert_fails(1, "the last of 2 processes is 1, not 2");
    one_of("0", "65", "").assert_fails(1, "a group has 1 to 64 processes");
    one_of("0", "1", "-1")
        .assert_fails(1, "TROOP_TIMEOUT must be a number of seconds above 0, not `-1`");
    run(&[("TROOP_ON", "model")]).assert_fails(1, "model is shared by `troop launch`");
    run(&[("TROOP_ON", "port:378")]).assert_fails(1, "`378` is no parallel port's base address");
    let left = fs::read_dir("/dev/shm").unwrap().flatten().map(|entry| entry.file_name());
    assert_eq!(left.filter(|name| name.to_string_lossy().contains("afapi")).count(), 0);
}

#[test]
fn any_program_can_be_launched() {
    let user = User::new();
    assert_eq!(user.troop("launch -n 2 --on model printenv TROOP_NPROC").ok(), "2\n2\n");
    user.troop("launch -n 2 --on shm -- ./absent").assert_fails(1, "cannot start ./absent");
    user.troop("launch -n 65 -- true").assert_fails(2, "65 is not in 1..=64");
    user.troop("launch -n 2 --toggling 2 -- true")
        .assert_fails(2, "names process 2, but the last is 1");
}
