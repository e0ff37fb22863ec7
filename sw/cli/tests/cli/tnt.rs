//! The taskbag from C, over ssh and across hosts.

use std::{env, fs, process::Command};

use rstest::rstest;

use crate::user::{Outcome, TROOP, User};

const SQUARES: &str = "constant n = 0, k = 1; real x; x = n * k; assert (n != 13) \"unlucky\"; write \"square:\", x * x";

#[test]
fn each_function_of_the_header_works() {
    let user = User::new();
    user.compile("sw/cli/tests/cli/c/taskbag.c", "taskbag");
    Outcome::of(&mut user.program("taskbag")).ok();
}

#[rstest]
fn the_template_finds_the_spacing_of_stars(
    #[values("--workers 2", "--launcher mpirun --workers 2")] options: &str,
) {
    let user = User::new();
    user.compile("examples/neighbours.c", "neighbours");
    let printed = Outcome::of(
        user.program("neighbours").args(["2000", "100", "--"]).args(options.split(' ')),
    )
    .ok();
    // A cap that holds 100 of 2,000 even stars has the radius acos(0.9).
    let degrees: f64 = printed.split(' ').nth(6).unwrap().parse().unwrap();
    assert!((degrees - 0.9_f64.acos().to_degrees()).abs() < 0.15, "{printed}");
}

/// In the place of `ssh` and `srun` stand scripts that note their arguments, and run the command here.
#[rstest]
#[case("--hosts hosts", "", "ann@a b b")]
#[case("--hosts hosts --choose", "9\n2\n", "b b")]
#[case("--launcher srun --workers 3", "", "3")]
fn clients_start_elsewhere_with_no_secret_on_a_command_line(
    #[case] options: &str,
    #[case] typed: &str,
    #[case] places: &str,
) {
    let user = User::with(SQUARES);
    let odd = user.path("it's $(touch hacked) here");
    fs::create_dir(&odd).unwrap();
    std::os::unix::fs::symlink(TROOP, odd.join("troop")).unwrap();
    let ssh = r#"shift 6; [ "$2" = uptime ] && exec echo load 0; echo "$@" >>"$LOG"; cd /; exec sh -c "$2""#;
    user.script("ssh", ssh);
    user.script("srun", r#"shift 2; echo "$@" >>"$LOG"; shift; exec "$@""#);
    user.save("hosts", "ann@a\r\nb slots=2\r\n");
    user.save("typed", typed);
    let mut command =
        user.command(&format!("sweep p.tao --on model --over n=1:12 {options} --client"));
    command.arg(odd.join("troop")).env("TNT_SECRET", "hush").env("LOG", user.path("log"));
    command.env("PATH", format!("{}:{}", user.path("").display(), env::var("PATH").unwrap()));
    let output = command.stdin(fs::File::open(user.path("typed")).unwrap()).output().unwrap();
    assert!(output.stdout.ends_with(b"\n12,144.0\n"), "{output:?}");

    let log = user.text("log");
    let mut started: Vec<_> = log.lines().filter_map(|line| line.split(' ').next()).collect();
    started.sort_unstable();
    assert!(
        started.join(" ") == places && !log.contains("hush") && !user.path("hacked").exists(),
        "{log}"
    );
}

#[test]
#[ignore = "needs namespaces"]
fn three_hosts_with_a_sub_server_and_a_cut_link_return_each_result_once() {
    let user = User::new();
    user.save("count.tao", "constant n = 0; real x; integer i; do i = 1, 1000000; x = x + 1; enddo; write \"total\", x + n");
    user.save("hosts.sh", include_str!("hosts.sh"));
    let mut command = Command::new("timeout");
    command.args(["120", "unshare", "--map-root-user", "--net", "--mount"]);
    command.args(["bash", "hosts.sh", TROOP]);
    let rows = (1..=40).map(|n| format!("{n},{}.0\n", 1_000_000 + n));
    assert_eq!(
        Outcome::of(command.current_dir(user.path(""))).ok(),
        "n,total\n".to_owned() + &String::from_iter(rows)
    );
}
