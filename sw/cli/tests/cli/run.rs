//! `troop run` and `troop build` on the simulated back ends.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    thread,
    time::Duration,
};

use rstest::rstest;

use crate::user::{Outcome, Server, User, assert_published_plaquettes};

/// Runs `line` on Verilator and on the model, which must print the same, leave the same `u`, and count
/// the same. Gives what they printed.
fn on_both(user: &User, line: &str) -> String {
    let [rtl, model] = ["verilator", "model"].map(|on| {
        let printed =
            user.troop(&format!("{line} --on {on} --out u=u.npy --stats stats.json")).ok();
        let stats = user.json("stats.json");
        let [nodes, cycles, flops] = ["nodes", "cycles", "flops"].map(|key| stats[key].as_f64());
        assert_eq!(stats["backend"], on);
        let efficiency = flops.unwrap() / (2.0 * nodes.unwrap() * cycles.unwrap());
        assert!((stats["efficiency"].as_f64().unwrap() - efficiency).abs() < 1e-12);
        (printed, cycles, flops, user.open("u.npy"))
    });
    assert!(
        rtl == model,
        "{:?} on Verilator, {:?} on the model",
        (rtl.0, rtl.1),
        (model.0, model.1)
    );
    rtl.0
}

#[rstest]
#[case("4, 4, 4", "2x2x2")]
#[case("4, 6", "2x2x1")]
#[case("9, 4, 5, 3", "1x2x1")]
fn the_default_mesh_divides_the_lattice(#[case] extents: &str, #[case] mesh: &str) {
    let user = User::with(format!("/include <lattice>\nlattice {extents}\nwrite nx, ny, nz"));
    assert_eq!(user.troop("run p.tao --on model").ok(), mesh.replace('x', " ") + "\n");
    user.troop("run p.tao --on model --mesh 8x1x1").assert_fails(1, "such as --mesh");
}

#[test]
fn heat_flows_alike_on_verilator_and_the_model() {
    let printed = on_both(&User::new(), "run heat --set n=8 --set steps=2");
    assert!(printed.contains("after 2 steps: total heat 3900.0"), "{printed}");
}

#[test]
#[ignore = "needs the gauge field in TROOP_DATA"]
fn verilator_and_the_model_give_the_published_plaquettes() {
    let user = User::new();
    user.fetch_gauge_field("l4444.npy");
    let line = "run examples/plaquette.tao --mesh 2x2x2 --in u=l4444.npy";
    assert_published_plaquettes(&on_both(&user, line));
}

#[test]
fn a_built_program_runs_like_its_source() {
    let user = User::new();
    user.troop("build heat --mesh 2x1x2 --set n=4 -o heat.zex").ok();
    let from_source = user.troop("run heat --mesh 2x1x2 --set n=4 --on model").ok();
    assert_eq!(user.troop("run heat.zex --on model").ok(), from_source);
    user.troop("run heat.zex --mesh 2x2x2").assert_fails(1, "was built for a 2x1x2 mesh");
}

#[test]
fn one_runs_output_is_the_next_ones_input_on_any_mesh() {
    let user = User::new();
    let run = |rest| user.troop(&format!("run heat --on model --strict --set n=8 {rest}")).ok();
    run("--set steps=5 --out u=whole.npy --out u=whole.PNG");
    run("--set steps=2 --out u=part.npy");
    run("--set steps=3 --mesh 4x1x2 --in u=part.npy --out u=part.npy");
    assert!(user.open("whole.npy") == user.open("part.npy"));
    assert!(user.open("whole.PNG").starts_with(b"\x89PNG"));
}

#[rstest]
#[case::crlf(|text: &str| text.replace('\n', "\r\n"))]
#[case::byte_order_mark(|text: &str| format!("\u{feff}{text}"))]
#[case::tabs(|text: &str| text.replace(' ', "\t"))]
#[case::capitals(str::to_uppercase)]
#[case::accented_comments(|text: &str| text.replace('\n', " !! déjà vu\n"))]
#[case::no_last_newline(|text: &str| text.trim_end().into())]
fn a_source_as_people_save_it(#[case] saved: fn(&str) -> String) {
    let source = "real x\ninteger i\ndo i = 1, 3\n  x = x + ...\n  i * 1e1\nenddo\nwrite x\n";
    assert_eq!(User::with(saved(source)).troop("run p.tao --on model").ok(), "60.0\n");
}

#[test]
fn latin_1_may_stand_in_a_comment_but_not_in_a_string() {
    let user = User::with(b"write 1 !! d\xe9j\xe0\n");
    assert_eq!(user.troop("run p.tao --on model").ok(), "1\n");
    user.save("p.tao", b"write 1\nwrite \"caf\xe9\"\n");
    user.troop("run p.tao --on model").assert_fails(1, "this string is not UTF-8\n --> p.tao:2:11");
}

#[test]
fn a_waveform_shows_the_result_on_the_bus() {
    let user = User::with("real x\nx = node_id + 3\nwrite x * x");
    assert_eq!(user.troop("run p.tao --mesh 1x1x1 --vcd waves.vcd").ok(), "9.0\n");
    let waves = user.text("waves.vcd");
    let declared = waves.lines().find(|line| line.contains(" wb_dat_r ")).unwrap();
    let code = declared.split_whitespace().nth(3).unwrap();
    assert!(waves.contains(&format!("\nb{:032b} {code}\n", 9f32.to_bits())));
}

#[test]
fn ctrl_c_halts_the_machine_and_says_where() {
    let user = User::with("real x\nwrite \"begun\"\nwhile (all(x == 0))\nendwhile");
    let mut command = user.command("run p.tao --on model --out x=x.npy");
    let mut run = Server(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    BufReader::new(run.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    let status = run.stop(rustix::process::Signal::INT);
    let said = std::io::read_to_string(run.0.stderr.as_mut().unwrap()).unwrap();
    assert!(said.starts_with("error: p.tao:") && said.contains("interrupted"), "{said}");
    assert_eq!((status.code(), user.files()), (Some(1), 1));
}

#[test]
fn cold_runs_at_once_outlive_one_that_is_killed_while_it_builds() {
    let user = User::with("write 1.0");
    let command = || {
        let mut command = user.command("run p.tao --mesh 1x1x1");
        command.env("TROOP_CACHE", user.path("cache"));
        command
    };
    let mut doomed = Server(command().stderr(Stdio::piped()).spawn().unwrap());
    let mut said = String::new();
    BufReader::new(doomed.0.stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert!(said.starts_with("building"), "{said}");

    thread::scope(|threads| {
        for _ in 0..2 {
            threads.spawn(|| assert_eq!(Outcome::of(&mut command()).ok(), "1.0\n"));
        }
        thread::sleep(Duration::from_secs(2));
        drop(doomed);
    });
    let next = Outcome::of(&mut command());
    assert!(!next.err.contains("building") && next.ok() == "1.0\n");
}

#[test]
fn statistics_sent_to_standard_output_are_added_to_its_log() {
    let user = User::with("write 7");
    user.save("log", "before\n");
    let log = std::fs::File::options().append(true).open(user.path("log")).unwrap();
    Outcome::of(user.command("run p.tao --on model --stats /dev/stdout").stdout(log)).ok();
    assert!(user.open("log").starts_with(b"before\n7\n{"));
}
