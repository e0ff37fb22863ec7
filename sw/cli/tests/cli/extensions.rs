//! A run that has ended is taken further, to the bits of a run that was as long from the start.

use rstest::rstest;

use crate::user::{Outcome, User};

fn run(user: &User, line: &str) -> Outcome {
    user.troop(&format!("run {line} --on model"))
}

/// Runs in stages of these lengths, and at once. `ending` is the number of lines that follow the loop.
#[track_caller]
fn assert_same(
    user: &User,
    (program, options): (&str, &str),
    stages: &[u32],
    ending: usize,
    out: &str,
) {
    let (mut lines, mut last) = (Vec::new(), Vec::new());
    for (stage, sweeps) in stages.iter().enumerate() {
        let rest = if stage == 0 { &format!("{options} --seed 1") } else { "--resume c.tck" };
        let line = format!(
            "{program} --set sweeps={sweeps} --checkpoint c.tck --out {out}=parts.npy {rest}"
        );
        lines.extend(run(user, &line).ok().lines().map(String::from));
        last = lines.split_off(lines.len() - ending);
    }
    let sweeps = stages[stages.len() - 1];
    let line = format!("{program} --set sweeps={sweeps} {options} --seed 1 --out {out}=whole.npy");
    assert_eq!([lines, last].concat(), Vec::from_iter(run(user, &line).ok().lines()));
    assert!(user.open("parts.npy") == user.open("whole.npy"));
}

#[rstest]
#[case("", &[100, 200])]
#[case("--strict --set n=6 --set beta=0.2", &[1, 2, 64, 300])]
#[case("--mesh 4x4x4 -O1", &[0, 7, 20])]
#[case("--mesh 1x1x1 --set warmup=0", &[2, 3])]
fn a_magnet_keeps_its_spins_its_sums_and_its_random_numbers(
    #[case] options: &str,
    #[case] stages: &[u32],
) {
    assert_same(&User::new(), ("ising", options), stages, 2, "spin");
}

#[rstest]
fn a_gauge_field_goes_on(#[values("", "--strict")] options: &str) {
    assert_same(&User::new(), ("montecarlo", options), &[2, 5], 1, "u");
}

#[test]
fn a_subroutine_may_measure_before_the_loop_and_after_it() {
    let user = User::new();
    run(&user, "heat --checkpoint c.tck").ok();
    let rest = run(&user, "heat --set steps=31 --resume c.tck").ok();
    assert!(
        rest.starts_with("after 31") && run(&user, "heat --set steps=31").ok().ends_with(&rest)
    );
}

#[rstest]
#[case::a_result_by_reference(
    "subroutine mean(real a); a = x / i; end; do i = 1, sweeps; x = x + i; call mean(y); enddo; call mean(y); write y"
)]
#[case::a_stream_on_each_node("do i = 1, sweeps; x = x + random(); enddo; write x")]
#[case::downwards("do i = 9, 10 - 3 * sweeps, -3; x = 2 * x + i; enddo; write x, i")]
#[case::the_second_loop(
    "do i = 1, 3; x = x + 1; enddo; do i = 1, sweeps; x = x * i; enddo; write x"
)]
#[case::a_counter_that_is_used_again(
    "do i = 1, sweeps; k[mod(i, 3)] = i; enddo; do i = 0, 2; x = x + k[i]; enddo; write x"
)]
#[case::scratch("do i = 1, sweeps; y = random(); x = x + y * y; enddo; y = x / sweeps; write y")]
#[case::a_subroutine_that_only_reads(
    "subroutine show(real a); write a; end; do i = 1, sweeps; x = x + i; enddo; call show(x)"
)]
#[case::a_seed("seed 5; do i = 1, sweeps; x = x + random(); enddo; write x")]
#[case::a_stop_that_is_not_reached(
    "do i = 1, sweeps; x = x + i; if (all(x < 0)); stop; endif; enddo; write x"
)]
#[case::a_last_measurement(
    "/include <lattice>\nlattice 4, 4; field real u
    do i = 1, sweeps; forall s; u[s] = u[s] + gaussian(); endforall; enddo
    forall s; x = x + u[s]; endforall; write global_sum(x) / sweeps"
)]
#[case::small_terms_of_a_sum(
    "/include <lattice>\nlattice 2, 2, 2
    do i = 1, sweeps; forall s; y = 1; if (i == 1); y = 1e8; endif; x = x + y; endforall; enddo
    write global_sum(x)"
)]
fn other_programs_go_on(#[case] body: &str) {
    let user = User::with(format!("constant sweeps = 1; real x, y; integer i, k[3]\n{body}"));
    assert_same(&user, ("p.tao", ""), &[20, 21, 32, 100], 1, "x");
}

#[test]
fn inputs_and_traps_stay() {
    let user = User::with("real x; x = 1e10");
    run(&user, "p.tao --out x=x.npy").ok();
    user.save(
        "p.tao",
        "constant sweeps = 1; real x, y, z; integer i; trap on overflow; y = 1
        do i = 1, sweeps; y = y * x; enddo; write y, z",
    );
    assert_same(&user, ("p.tao", "--in x=x.npy --in z=x.npy"), &[1, 2, 3], 1, "z");
    run(&user, "p.tao --resume c.tck --set sweeps=4").assert_fails(1, "overflow on node 0");
}

#[test]
fn an_extension_can_be_cut_short_and_counts_all_the_cycles() {
    let user = User::new();
    let cycles = |line: &str| {
        let out = run(&user, &format!("ising {line} --stats s.json")).ok();
        (user.json("s.json")["cycles"].as_u64().unwrap(), out)
    };
    let (first, _) = cycles("--set n=6 --seed 1 --checkpoint c.tck");
    let again = run(&user, "ising --resume c.tck --out spin=spin.npy");
    assert!(again.err.contains("c.tck is of a run that has ended"), "{again:?}");
    assert!(again.ok().is_empty() && user.path("spin.npy").exists());

    let line = "--resume c.tck --checkpoint c.tck --set sweeps=120";
    run(&user, &format!("ising {line} --max-cycles {}", first + 9000))
        .assert_fails(1, "still running");
    run(&user, "ising --resume c.tck --set sweeps=130").assert_fails(1, "it has to end before");
    let (parts, whole) = (cycles(line), cycles("--set n=6 --seed 1 --set sweeps=120"));
    assert!(parts.1 == whole.1 && parts.0.abs_diff(whole.0) < whole.0 / 100, "{parts:?} {whole:?}");
}

#[rstest]
#[case(
    "ising --set sweeps=49",
    1,
    "it has done 70 passes of this loop, and the new constants ask for 69"
)]
#[case("ising --set sweeps=50", 1, "the new constants make no loop longer")]
#[case("ising --set sweeps=60 --set beta=0.3", 1, "where (1 - random() <= exp(-2 * beta * bonds))")]
#[case("ising --set warmup=30", 1, "if (sweep > warmup)")]
#[case("ising --set sweeps=60 --set n=8", 1, "the new constants change this line")]
#[case("ising --set sweps=60", 1, "did you mean `sweeps`?")]
#[case("ising --set sweeps=60 --strict", 1, "other options")]
#[case("ising --set sweeps=60 --mesh 1x1x1", 1, "other options")]
#[case("ising --set sweeps=60 --seed 2", 1, "its own random numbers")]
#[case("heat --set steps=60", 1, "is of another program")]
#[case("c.tck --set sweeps=60", 2, "other constants need the source")]
fn other_changes_are_refused(#[case] line: &str, #[case] status: i32, #[case] saying: &str) {
    let user = User::new();
    run(&user, "ising --seed 1 --checkpoint c.tck").ok();
    let before = user.open("c.tck");
    run(&user, &format!("{line} --resume c.tck --checkpoint c.tck")).assert_fails(status, saying);
    assert!(user.open("c.tck") == before);
}

#[rstest]
#[case("do i = 1, sweeps; x = x + i; enddo; x = x / sweeps", "it has changed `x` after its loop")]
#[case(
    "subroutine halve(real a); a = a / 2; end; do i = 1, sweeps; x = x + i; enddo; call halve(x)",
    "changed `x`"
)]
#[case("do i = 1, sweeps; where (x > 1); y = 1; endwhere; x = x + y; enddo; y = 2", "changed `y`")]
#[case("do i = 1, sweeps; if (i == 2); y = 1; endif; x = x + y; enddo; y = 2", "changed `y`")]
#[case(
    "subroutine add; x = x + y; end; y = 1; do i = 1, sweeps; call add; enddo; y = 2",
    "changed `y`"
)]
#[case("do i = 1, sweeps; x = x + random(); enddo; y = random()", "random numbers after its loop")]
#[case("do i = 1, sweeps; x = x + 1.0 / sweeps; enddo", "change this line")]
#[case("y = sweeps; do i = 1, sweeps; x = x + y; enddo", "change this line")]
#[case("real v[sweeps]\ndo i = 1, sweeps; v[i - 1] = i; enddo", "2 | real v[sweeps]")]
#[case(
    "do i = 1, sweeps; if (all(x > 1)); stop; endif; x = x + 1; enddo",
    "left its loop early, with `i` at 3"
)]
#[case("do i = 1, sweeps; if (all(x < 0)); stop; endif; enddo; i = 0", "`i` no longer tells")]
#[case(
    "if (all(x == 0)); trap on overflow; endif; do i = 1, sweeps; x = x + 1; enddo",
    "this trap may"
)]
#[case("while (i < sweeps); i = i + 1; endwhile", "may only add passes to a `do` loop")]
fn what_cannot_go_on_is_named(#[case] body: &str, #[case] saying: &str) {
    let user = User::with(format!("constant sweeps = 5; real x, y; integer i\n{body}"));
    run(&user, "p.tao --checkpoint c.tck").ok();
    run(&user, "p.tao --resume c.tck --set sweeps=9").assert_fails(1, saying);
}

#[test]
fn a_loop_that_never_repeated_is_too_short() {
    let user = User::new();
    run(&user, "ising --set warmup=0 --set sweeps=1 --checkpoint c.tck").ok();
    run(&user, "ising --set sweeps=9 --resume c.tck").assert_fails(1, "under two passes");
}

#[test]
fn a_hidden_variable_that_was_never_in_memory_is_missed() {
    let user = User::with(
        "constant sweeps = 1; real x; integer i
        /t = temporary(real)
        t = 3
        do i = 1, sweeps; t = t + i; x = t; enddo; write x",
    );
    run(&user, "p.tao --checkpoint short.tck").ok();
    run(&user, "p.tao --resume short.tck --set sweeps=2000").assert_fails(1, "too short to keep");
    assert_same(&user, ("p.tao", ""), &[1000, 2000], 1, "x");
}
