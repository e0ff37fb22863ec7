//! `troop sweep --replicas`.

use std::{collections::HashSet, fs};

use rstest::rstest;
use rustix::process::Signal;

use crate::{
    seeds::DRAW,
    sweep::{column, sweep},
    user::{Server, User},
};

fn numbers(table: &str, name: &str) -> Vec<f64> {
    column(table, name).iter().map(|it| it.parse().unwrap()).collect()
}

/// By the textbook's sums of powers.
fn mean_and_error(sample: &[f64]) -> [f64; 2] {
    let [count, sum, squares] = [0, 1, 2].map(|k| sample.iter().map(|it| it.powi(k)).sum::<f64>());
    [sum / count, ((count * squares - sum * sum) / (count - 1.0)).sqrt() / count]
}

#[test]
fn the_means_are_those_of_runs_that_can_be_replayed() {
    let user = User::with("constant n = 1; write \"drawn\", n * global_sum(random())");
    let table = sweep(&user, "--over n=1,10 --replicas 4 --runs runs.csv --seed 3").ok();
    assert!(table.starts_with("n,drawn,drawn error,replicas\n"), "{table}");
    assert_eq!(column(&table, "replicas"), ["4", "4"]);
    let runs = user.text("runs.csv");
    assert_eq!(column(&runs, "replica").concat(), "12341234");
    let seeds = column(&runs, "seed");
    assert_eq!(HashSet::<_>::from_iter(&seeds).len(), 8);
    for (row, (n, seeds)) in [1, 10].into_iter().zip(seeds.chunks(4)).enumerate() {
        let replay = |seed| {
            let out = user.troop(&format!("run p.tao --on model --set n={n} --seed {seed}")).ok();
            out.trim().trim_start_matches("drawn ").parse().unwrap()
        };
        let expected = mean_and_error(&Vec::from_iter(seeds.iter().map(replay)));
        for (name, expected) in ["drawn", "drawn error"].into_iter().zip(expected) {
            assert!((numbers(&table, name)[row] / expected - 1.0).abs() < 1e-8, "{table}");
        }
    }
}

#[test]
fn the_error_of_a_known_distribution_needs_no_constant() {
    let user = User::with("write \"x\", 3 + 2 * gaussian()");
    let table = sweep(&user, "--mesh 1x1x1 --replicas 400 --seed 1").ok();
    let ([mean], [error]) = (&numbers(&table, "x")[..], &numbers(&table, "x error")[..]) else {
        panic!("{table}")
    };
    // It should be 2 / √400, give or take a part in √800.
    assert!((error / 0.1 - 1.0).abs() < 0.12 && (mean - 3.0).abs() < 0.35, "{table}");
    assert_eq!(bars(&user.text("sweep.svg")).len(), 20);
}

/// The top and the bottom of each upright line in the first colour.
fn bars(svg: &str) -> Vec<[f64; 2]> {
    let lines = svg.lines().filter(|it| it.starts_with("<polyline") && it.contains("#1F5FA8"));
    let bar = |line: &str| {
        let points = line.split_once("points=\"")?.1.split([',', ' ']).flat_map(str::parse);
        let [x, bottom, same, top] = Vec::<f64>::from_iter(points)[..] else { return None };
        (x == same).then_some([top, bottom])
    };
    lines.filter_map(bar).collect()
}

#[test]
fn a_bar_reaches_one_error_up_and_down() {
    let user = User::with("constant n = 1, replica = 1; write \"x\", n * (2 * replica - 1)");
    let table = sweep(&user, "--over n=1,2 --replicas 2").ok();
    assert_eq!(table, "n,x,x error,replicas\n1,2.0,1.0,2\n2,4.0,2.0,2\n");
    let [[three, one], [six, two]] = bars(&user.text("sweep.svg"))[..] else { panic!() };
    let unit = (one - six) / 5.0;
    assert!(six > 0.0 && unit > 30.0);
    assert!((one - unit - two).abs() < 1.5 && (one - 2.0 * unit - three).abs() < 1.5);
}

#[test]
fn more_replicas_add_to_the_journal() {
    let user = User::with(DRAW);
    let run = |rest: &str| sweep(&user, &format!("--over n=1:2 {rest}"));
    let single = run("--seed 7 --journal j").ok();
    let first = run("--journal j --replicas 1");
    assert!(first.err.contains("the journal has 2 of the 2 runs"), "{first:?}");
    assert_eq!(numbers(&first.out, "drawn"), numbers(&single, "drawn"));
    assert_eq!(column(&first.out, "drawn error"), ["", ""]);
    run("--journal j --replicas 3").ok();
    let grown = run("--journal j --replicas 5");
    assert!(grown.err.contains("the journal has 6 of the 10 runs"), "{grown:?}");
    assert_eq!(grown.ok(), run("--seed 7 --replicas 5").ok());
}

#[test]
fn a_mean_says_how_many_runs_it_is_of() {
    let user = User::with(
        r#"constant n = 1, replica = 1; integer i; real z
        do i = 1, 2; write "x", i * replica; enddo
        if (replica > 1); write "late", replica; write "slow"; endif
        assert (all(z + n * 3 + replica < 7)) "unlucky""#,
    );
    let outcome = sweep(&user, "--over n=1:2 --replicas 4");
    outcome.assert_fails(1, "with n=1 replica=4: p.tao:4:9: assertion failed: unlucky");
    assert_eq!(
        outcome.out,
        "n,x,x error,late,late error,late replicas,replicas,text,failure,x #1,x #1 error\n\
         1,4.0,1.15470054,2.5,0.5,2,3,slow,p.tao:4:9: assertion failed: unlucky,2.0,0.577350269\n\
         2,,,,,0,0,slow,p.tao:4:9: assertion failed: unlucky,,\n"
    );
}

#[test]
fn one_that_is_stopped_has_as_many_replicas_of_each_point() {
    let user = User::with(
        r#"constant n = 1, replica = 1; real x; x = replica; write "x", n * x
        if (replica == 3); save x to "begun", n; endif
        while (all(x == 3)); endwhile"#,
    );
    let mut command = user.command("sweep p.tao --on model --over n=1:2 --replicas 3 --workers 1");
    command.stderr(fs::File::create(user.path("err")).unwrap());
    let mut sweep = Server::start(&mut command, || user.path("begun1").exists());
    assert_eq!(sweep.stop(Signal::INT).code(), Some(1));
    assert_eq!(user.text("sweep.csv"), "n,x,x error,replicas\n1,1.5,0.5,2\n2,3.0,1.0,2\n");
    assert!(user.text("err").ends_with("with 2 of its runs to go: it was interrupted\n"));
}

#[test]
fn each_replica_needs_a_file_of_its_own() {
    let body = "real x; x = random(); write \"x\", global_sum(x); save x to \"x\", n";
    let (user, line) = (User::with(format!("constant n = 1; {body}")), "--over n=1:2 --replicas 2");
    sweep(&user, line).assert_fails(1, "with `constant replica = 1` in the name");
    user.save("p.tao", format!("constant n = 1, replica = 1; {body}, \"-\", replica"));
    sweep(&user, line).ok();
    let files = ["x1-1", "x1-2", "x2-1", "x2-2"].map(|name| user.open(name));
    assert_eq!(HashSet::from(files).len(), 4);
}

#[rstest]
#[case("write 1", "--replicas 2", 0, "warning: the program draws no random numbers")]
#[case("seed 1; write random()", "--replicas 2", 0, "warning: the program's `seed` gives all")]
#[case("real x", "--replicas 2", 0, "the table is in")]
#[case(DRAW, "--replicas 0", 2, "--replicas")]
#[case(DRAW, "", 2, "--over")]
#[case(DRAW, "--over n=1 --runs r.csv", 2, "--replicas")]
#[case(DRAW, "--replicas 2 --over replica=1:2", 2, "give `replica` no value")]
#[case(DRAW, "--replicas 2 --over size=1:2", 1, "the program has no constant `size`")]
#[case(DRAW, "--replicas 2 --runs sweep.csv", 2, "sweep.csv is named for two outputs")]
#[case(DRAW, "--replicas 1001 --over n=1:1000", 1, "at most 1000000 runs")]
#[case(DRAW, "--replicas 4000000000", 1, "at most 1000000 runs")]
fn a_doubtful_request_is_named(
    #[case] source: &str,
    #[case] options: &str,
    #[case] status: i32,
    #[case] saying: &str,
) {
    sweep(&User::with(source), options).assert_fails(status, saying);
}
