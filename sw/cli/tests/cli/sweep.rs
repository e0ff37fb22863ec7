//! `troop sweep`.

use std::{collections::HashSet, fs};

use rstest::rstest;
use rustix::process::Signal;

use crate::{
    seeds::{DRAW, said},
    user::{Outcome, Server, User},
};

const SQUARES: &str = "constant n = 0, k = 1; real x; x = n * k; write \"square:\", x * x
    assert (all(x != 13)) \"unlucky\"";

pub fn sweep(user: &User, options: &str) -> Outcome {
    user.troop(&format!("sweep p.tao --on model {options}"))
}

pub fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(table.as_bytes());
    let at = reader.headers().unwrap().iter().position(|it| it == name);
    let at = at.unwrap_or_else(|| panic!("no `{name}` in {table}"));
    reader.records().map(|row| row.unwrap()[at].into()).collect()
}

#[test]
fn it_writes_a_table_and_a_plot_and_names_the_run_that_fails() {
    let user = User::with(SQUARES);
    let outcome = sweep(&user, "--over n=12:13 --over k=1,0.5");
    outcome.assert_fails(1, "with n=13 k=1.0: p.tao:2:5: assertion failed: unlucky");
    assert_eq!(
        outcome.out,
        "n,k,square,failure\n12,1.0,144.0,\n12,0.5,36.0,\n\
         13,1.0,169.0,p.tao:2:5: assertion failed: unlucky\n13,0.5,42.25,\n"
    );
    assert!(user.open("sweep.csv") == outcome.out.as_bytes());
    assert!(user.text("sweep.svg").contains("k = 0.5"));

    sweep(&user, "--over n=13").assert_fails(1, "no run has ended well");
    sweep(&user, "--over m=1:2").assert_fails(1, "the program has no constant `m`");
    assert!(user.open("sweep.csv") == outcome.out.as_bytes());
    sweep(&user, "--over n=2 --table t.tsv").ok();
    assert_eq!(user.open("t.tsv"), b"n\tsquare\n2\t4.0\n");
}

#[test]
fn a_table_that_standard_output_goes_to_has_each_row_once() {
    let user = User::with(SQUARES);
    let mut command = user.command("sweep p.tao --on model --over n=2");
    Outcome::of(command.stdout(fs::File::create(user.path("sweep.csv")).unwrap())).ok();
    assert_eq!(user.open("sweep.csv"), b"n,square\n2,4.0\n");
}

#[test]
fn it_runs_on_a_board() {
    let user = User::with(SQUARES);
    let _board = user.serve(crate::boards::ONE_NODE);
    assert_eq!(
        user.troop("sweep p.tao --on serial:board --over n=2:3").ok(),
        "n,square\n2,4.0\n3,9.0\n"
    );
}

#[test]
fn every_value_has_its_column() {
    let user = User::with(
        r#"constant n = 1
        complex z; integer i, v[150]
        z = complex(n, -2 * n)
        write "n", n, "trace", z, "run 5 energy =", 3 * n
        write "mean", 1.5, "+-", 0.25, "var", 7, "+-", 0.5, 9
        write "=sum(a,\"b\")", node_id
        do i = 0, 149; v[i] = i * n; enddo
        do i = 1, n; write "step", 10 * i; enddo
        write "v", v
        if (n == 3); write "-not converged"; endif"#,
    );
    let table = sweep(&user, "--over n=2:3").ok();
    assert!(table.starts_with("n,trace.re,trace.im,run 5 energy,mean,mean +-,var,var +-,var 3,"));
    for (name, cells) in [
        ("trace.im", ["-4.0", "-6.0"]),
        ("run 5 energy", ["6", "9"]),
        ("mean +-", ["0.25"; 2]),
        ("var +-", ["0.5"; 2]),
        ("var 3", ["9"; 2]),
        ("'=sum(a,\"b\") on node 7", ["7.0"; 2]),
        ("step", ["20", "30"]),
        ("step #1", ["10"; 2]),
        ("step #2", ["", "20"]),
        ("v[149]", ["298", "447"]),
        ("text", ["", "'-not converged"]),
    ] {
        assert_eq!(column(&table, name), cells, "{name}");
    }
}

#[test]
fn a_warning_stands_in_its_row() {
    let user = User::with(
        "constant a = 1.0; real x; x = a + node_id / 8.0; write \"y\", global_max(x * 1e38)",
    );
    for _ in ["run", "recalled"] {
        let outcome = sweep(&user, "--over a=0.001,20 --journal j");
        let warning = "overflow on 8 nodes, of which the first is node 0";
        assert!(outcome.err.contains(&format!("with a=20.0: warning: {warning}")), "{outcome:?}");
        assert_eq!(column(&outcome.ok(), "warnings"), ["", warning]);
    }
}

#[rstest]
fn each_run_has_numbers_of_its_own_and_can_be_replayed(#[values("", "--seed 1")] seed: &str) {
    let user = User::with(DRAW);
    let first = sweep(&user, &format!("--over n=1,2,3,3 {seed}"));
    let drawn = column(&first.out, "drawn");
    assert_eq!(HashSet::<_>::from_iter(&drawn).len(), 4);
    let alone =
        user.troop(&format!("run p.tao --on model --seed {}", column(&first.out, "seed")[2]));
    assert_eq!(alone.ok(), format!("drawn {}\n", drawn[2]));

    let again = sweep(&user, &format!("--over n=1,2,3,3 {seed}")).ok();
    assert_eq!(again == first.out, !seed.is_empty());
    let seed = if seed.is_empty() { said(&first.err) } else { "1" };
    assert_eq!(
        column(&sweep(&user, &format!("--over n=2:3 --seed {seed}")).ok(), "drawn"),
        drawn[1..3]
    );
}

#[test]
fn a_journal_keeps_its_seed_until_another_is_given() {
    let user = User::with(DRAW);
    let short = sweep(&user, "--over n=2:3 --journal j");
    let long = sweep(&user, "--over n=1:3 --journal j");
    assert!(
        long.err.contains("the journal has 2 of the 3 runs") && said(&long.err) == said(&short.err)
    );
    assert_eq!(column(&long.out, "drawn")[1..], column(&short.out, "drawn"));
    let seeded = sweep(&user, "--over n=1:3 --seed 1").ok();
    assert_eq!(sweep(&user, "--over n=1:3 --seed 1 --journal j").ok(), seeded);
}

#[test]
fn a_journal_gives_no_row_once_a_file_that_it_read_has_changed() {
    let user = User::with(
        r#"constant n = 1; real x, y
        /if n == 1 { /include "one" } else { /include "two" }
        load x from "x", n
        write "sum", g + x + y"#,
    );
    let put = |file: &str, value: u32| {
        user.save("put.tao", format!("real x; x = {value}"));
        user.troop(&format!("run put.tao --on model --out x={file}")).ok();
    };
    let sums = || column(&sweep(&user, "--over n=1:2 --in y=y --journal j").ok(), "sum").join(" ");
    ["one", "two"].into_iter().for_each(|name| user.save(name, "constant g = 1"));
    ["x1", "x2", "y"].into_iter().for_each(|file| put(file, 0));
    assert_eq!(sums(), "1.0 1.0");
    user.save("one", "constant g = 2");
    assert_eq!(sums(), "2.0 1.0");
    user.save("two", "constant g = 3");
    assert_eq!(sums(), "2.0 3.0");
    put("x2", 10);
    assert_eq!(sums(), "2.0 13.0");
    put("y", 100);
    assert_eq!(sums(), "102.0 113.0");
}

#[test]
fn a_journal_gives_no_row_whose_saved_file_is_another_jobs() {
    let user = User::with("constant n = 1, g = 1; real x; x = g * n; save x to \"x\", n");
    let saved = |g: u32| {
        let Outcome { err, .. } = sweep(&user, &format!("--over n=1:2 --set g={g} --journal j"));
        (user.open("x2"), err.contains("the journal has 2 of"))
    };
    let [(one, _), (two, _)] = [1, 2].map(saved);
    assert!(one != two && saved(2) == (two, true) && saved(1) == (one, false));
}

#[test]
fn what_the_compiler_says_stands_in_its_row() {
    let user = User::with(
        r#"constant n = 1; integer i; real x
        /if n == 2 { where (x > 0); do i = 1, 3; x = x + 1; enddo; endwhere }
        write "i", i"#,
    );
    let outcome = sweep(&user, "--over n=1:2");
    assert!(outcome.err.contains("with n=2: warning: p.tao:"), "{outcome:?}");
    let warnings = column(&outcome.ok(), "warnings");
    assert!(warnings[0].is_empty() && warnings[1].contains("`i`"), "{warnings:?}");
}

#[test]
fn a_constant_has_one_type_throughout() {
    let user = User::with("constant j = 1; write \"half\", j / 2");
    let halves = |range: &str| column(&sweep(&user, &format!("--over j={range}")).ok(), "half");
    assert_eq!(halves("0.5:2:0.5"), ["0.25", "0.5", "0.75", "1.0"]);
    assert_eq!(halves("1,1.5"), ["0.5", "0.75"]);
    assert_eq!(halves("1:3"), ["0", "1", "1"]);
}

#[rstest]
#[case::fixed("\"x\"", Some("the runs with n=1 and n=2 both use x,"))]
#[case::made("\"x\", mod(n, 2)", Some("both use x1,"))]
#[case::own("\"x\", n", None)]
fn runs_share_no_file_that_is_saved_to(#[case] name: &str, #[case] refusal: Option<&str>) {
    let user = User::with(format!(
        "constant n = 1; real x, y; x = n; save x to {name}; load y from {name}; write \"y\", y"
    ));
    let outcome = sweep(&user, "--over n=1:3");
    match refusal {
        Some(saying) => outcome.assert_fails(1, saying),
        None => assert_eq!(outcome.ok(), "n,y\n1,1.0\n2,2.0\n3,3.0\n"),
    }
    assert_eq!(user.path("sweep.csv").exists(), refusal.is_none());
}

#[rstest]
fn one_that_is_stopped_leaves_its_finished_rows(
    #[values(Signal::INT, Signal::TERM)] signal: Signal,
) {
    let user = User::with(
        r#"constant n = 1; real x; x = n; write "x", x
        if (n == 3); save x to "begun", n; endif
        while (all(x == 3)); endwhile"#,
    );
    let mut command = user.command("sweep p.tao --on model --over n=1:3 --workers 1");
    command.stderr(fs::File::create(user.path("err")).unwrap());
    let mut sweep = Server::start(&mut command, || user.path("begun3").exists());
    assert_eq!(sweep.stop(signal).code(), Some(1));
    assert_eq!(user.open("sweep.csv"), b"n,x\n1,1.0\n2,2.0\n");
    assert!(user.open("err").ends_with(b"with 1 of its runs to go: it was interrupted\n"));
}

#[rstest]
#[case::prefixes(
    r#"if (n == 1); write "magnet: mean", 9; endif; write "energy: mean", -n
    if (n == 2); write "chi: mean", 77; endif"#,
    "n,magnet: mean,energy: mean,chi: mean\n1,9,-1,\n2,,-2,77\n"
)]
#[case::rows(
    r#"if (n == 1); write "NOT converged: residual", 5; else; write "converged: residual", 0; endif"#,
    "n,NOT converged: residual,converged: residual\n1,5,\n2,,0\n"
)]
#[case::earlier_values(
    r#"write "n", n, "energy", 3, "error", 4; if (n == 2); write "n", n, "chi", 5, "error", 6; endif"#,
    "n,energy,energy: error,chi,chi: error,n #1\n1,3,4,,,\n2,3,4,5,6,2\n"
)]
#[case::one_prefix(r#"write "end: mean", n, "+-", 7"#, "n,mean,mean +-\n1,1,7\n2,2,7\n")]
fn a_column_has_one_quantity(#[case] source: &str, #[case] table: &str) {
    assert_eq!(sweep(&User::with(format!("constant n = 1\n{source}")), "--over n=1:2").ok(), table);
}

#[rstest]
fn a_run_that_has_replaced_what_it_loaded_is_done(#[values("x", "./x")] name: &str) {
    let user = User::with(format!(
        r#"constant n = 1; real x; load x from "x", n; x = x + n; save x to "{name}", n; write "x", x"#
    ));
    user.save("zero.tao", "real x");
    user.troop("run zero.tao --on model --out x=x1 --out x=x2").ok();
    let chains = |range| column(&sweep(&user, &format!("--over n={range} --journal j")).ok(), "x");
    assert_eq!(chains("1"), ["1.0"]);
    assert_eq!(chains("1:2"), ["1.0", "2.0"]);
    user.save("x1", user.open("x2"));
    assert_eq!(chains("1:2"), ["3.0", "2.0"]);
}

#[rstest]
fn hosts_are_chosen_only_from_a_file(#[values("", "--workers 1", "--launcher srun")] place: &str) {
    sweep(&User::with(SQUARES), &format!("--over n=1 --choose {place}"))
        .assert_fails(2, "--choose");
}
