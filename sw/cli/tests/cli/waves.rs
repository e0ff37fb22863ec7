//! `troop net` and `troop wave`.

use std::collections::BTreeMap;

use rstest::rstest;
use rustix::process::Signal;
use serde_json::{Value, json};
use troop_backend::{Backend, NETWORKED, Request};
use troop_hdl::{Cluster, emit::emit};
use troop_sim::Tool;
use troop_spec::net::Topology;
use troop_verify::network::Traffic;

use crate::user::{Outcome, Server, TROOP, User};

fn json(user: &User, line: &str) -> Value {
    serde_json::from_str(&user.troop(&format!("{line} --json")).ok()).unwrap()
}

#[test]
fn the_waveform_has_exactly_the_attempts_that_the_drivers_saw() {
    let (user, mut request) = (User::new(), Request::new(NETWORKED));
    request.vcd = Some(user.path("net.vcd"));
    let cluster = troop_backend::cluster(&Backend::Verilator, Topology::new(4).unwrap(), &request);
    let faults = ["router:0.1", "noise:0.001"].map(|it| it.parse().unwrap()).into();
    let mut seen = BTreeMap::<u32, Vec<u32>>::new();
    let report =
        Traffic { faults, ..Traffic::new(24, 1) }.run(&*cluster.unwrap(), |_, statuses| {
            statuses.iter().for_each(|it| seen.entry(it.source()).or_default().push(it.0));
        });

    let all = json(&user, "wave net.vcd");
    let all = all.as_array().unwrap();
    let mut listed = BTreeMap::<u32, Vec<u32>>::new();
    for attempt in all {
        let [station, status] =
            ["station", "status"].map(|key| attempt[key].as_u64().unwrap() as u32);
        listed.entry(station).or_default().push(status);
        assert_eq!(attempt["fail"], status & 1 == 1);
    }
    assert_eq!((listed, all.len() as u64), (seen, report.unwrap().attempts));
    assert!(all.is_sorted_by_key(|attempt| attempt["time"].as_u64()));

    let chosen = all.iter().filter(|it| it["station"] == 2 && it["fail"] == true).cloned();
    assert_eq!(json(&user, "wave net.vcd --failed --station 2"), Value::from_iter(chosen));
    user.troop("wave net.vcd --station 99").assert_fails(2, "shows no station 99");
    let text = user.troop("wave net.vcd --station 2 --gtkw net.gtkw").ok();
    assert!(
        text.contains("no answer from router 0.1\n") && text.contains("router 0.1 is dead"),
        "{text}"
    );

    // Every signal that the save file names is in the waveform.
    let [vcd, save] =
        ["net.vcd", "net.gtkw"].map(|name| String::from_utf8(user.open(name)).unwrap());
    let signals = save
        .split_whitespace()
        .filter_map(|word| word.split_once("stations_2.net_0.net_out.attempts."));
    let declared =
        |(_, name): (_, &str)| vcd.contains(&format!(" {} $end", name.replace('[', " [")));
    assert!(
        signals.clone().count() > 10
            && signals.clone().all(declared)
            && !save.contains("stations_1")
    );
    assert!(user.open("net.phase.txt").starts_with(b"0 idle\n1 open\n"));
}

#[test]
fn fst_holds_what_vcd_does() {
    let user = User::new();
    let [vcd, fst] = ["net.vcd", "net.FST"].map(|name| {
        user.troop(&format!(
            "net traffic --stations 4 --messages 60 --fault link:2.1 --vcd {name}"
        ))
        .ok();
        user.troop(&format!("wave {name}")).ok()
    });
    assert_eq!(vcd, fst);
    assert!(
        fst.lines().count() > 60 && fst.lines().last().unwrap().starts_with("link 2.1 is cut:"),
        "{fst}"
    );
    let whole = user.open("net.FST");
    assert!(whole[0] == 0 && 5 * whole.len() < user.open("net.vcd").len());

    for length in [2, 100, 400, whole.len() / 2, whole.len() - 1] {
        user.save("cut.fst", &whole[..length]);
        user.troop("wave cut.fst").assert_fails(1, "error: cut.fst: the FST is damaged");
    }
}

#[test]
fn interrupted_traffic_leaves_a_whole_fst() {
    let user = User::new();
    let mut command = user.command("net traffic --stations 4 --messages 1000000 --vcd net.fst");
    // The file grows beyond its header with its first block.
    let has_a_block = || user.path("net.fst").metadata().is_ok_and(|it| it.len() > 200_000);
    assert_eq!(Server::start(&mut command, has_a_block).stop(Signal::INT).code(), Some(1));
    let listed = user.troop("wave net.fst");
    assert!(listed.err.is_empty() && listed.out.lines().count() > 100, "{listed:?}");
}

#[rstest]
fn a_waveform_that_cannot_be_written_fails_the_command(
    #[values("full.vcd", "full.fst")] name: &str,
) {
    let user = User::new();
    std::os::unix::fs::symlink("/dev/full", user.path(name)).unwrap();
    let outcome = user.troop(&format!("net traffic --stations 4 --messages 4 --vcd {name}"));
    outcome.assert_fails(1, &format!("cannot write {name}: No space left"));
    assert!(outcome.out.starts_with("4 sent: 4 delivered"), "{outcome:?}");
}

/// Every station sends four noops to each other, and `fault` is put into the design meanwhile. The dump pauses
/// for a while.
fn bench(fault: &str) -> String {
    let port = |n| {
        format!(
            ", .wb_{n}_cyc(host[{n}].request), .wb_{n}_stb(1'b1), .wb_{n}_we(1'b1), .wb_{n}_ack(ack[{n}]), \
             .wb_{n}_adr(host[{n}].address[31:2]), .wb_{n}_dat_w(host[{n}].word), .busy_{n}(busy[{n}])"
        )
    };
    let ports: String = (0..4).map(port).collect();
    format!(
        r#"
`timescale 1ns/1ps
module bench;
  reg clock = 0;
  always #5 clock = !clock;
  wire [3:0] ack, busy;
  integer done = 0;
  cluster dut(.clock(clock), .faults_dead(64'd0), .faults_noise(25'd0), .faults_seed(32'd0){ports});
  for (genvar n = 0; n < 4; n = n + 1) begin: host
    reg request = 0;
    reg [31:0] address = 0, word = 0;
    task write(input [31:0] at, input [31:0] value);
      begin
        @(negedge clock) {{address, word, request}} = {{at, value, 1'b1}};
        @(negedge ack[n]) request = 0;
        repeat (4) @(negedge clock);
        wait (!busy[n]);
      end
    endtask
    initial begin
      #20 write(32'hfe000118, n);
      write(32'hfe000114, 32'h18030100);
      for (integer k = 0; k < 16; k = k + 1) if (k % 4 != n) begin
        write(32'hfe000100, k % 4 << 24 | 1);
        write(32'hfe000100, 7);
      end
      done = done + 1;
    end
  end
  initial begin
    $dumpfile("icarus.dump");
    $dumpvars;
    {fault}
    #1002 $dumpoff;
    #300 $dumpon;
    wait (done == 4) $finish;
  end
endmodule
"#
    )
}

#[rstest]
#[case("", "no router, link or station stands out")]
#[case("force dut.stations_1_net_out_0_forward = 0;", "link 1.0 is cut:")]
#[case(
    "force dut.stations_3_net_in_0_backward = 0; force dut.stations_3_net_in_1_backward = 0;",
    "station 3 is dead:"
)]
fn it_finds_the_culprit_in_what_icarus_writes(#[case] fault: &str, #[case] verdict: &str) {
    let user = User::new();
    let design = emit(Cluster::new(&troop_hdl::Top::named("cluster").unwrap().usual()), "cluster");
    user.save("bench.v", bench(fault) + &design.verilog);
    let run = |tool: Tool, arguments: [&str; 2]| {
        tool.run(tool.command().unwrap().current_dir(user.path("")).args(arguments)).unwrap()
    };
    run(Tool::ICARUS, ["-g2012", "bench.v"]);
    let [vcd, fst] = ["-vcd", "-fst"].map(|format| {
        run(Tool::VVP, ["a.out", format]);
        user.troop("wave icarus.dump").ok()
    });
    assert_eq!(vcd, fst);
    assert!(vcd.lines().count() > 40 && vcd.lines().last().unwrap().starts_with(verdict), "{vcd}");
    let is_noop =
        |line: &&str| line.contains(" ps     0    2  noop ") && line.contains("connected");
    // The pause may hide one of the four.
    assert!((3..=4).contains(&vcd.lines().filter(is_noop).count()), "{vcd}");
}

const SMALL: &str = "$timescale 10ps $end\n$scope module top $end\n$var reg 1 ! attempt_ended $end\n\
    $var reg 32 \" attempt_status [31:0] $end\n$var reg 4 # attempt_kind[3:0] $end\n\
    $var reg 3 % attempt_stages [2:0] $end\n$upscope $end\n$enddefinitions $end\n\
    #0\nx!\nbx \"\n#7\n1!\nb11 #\nb10 %\nb10000000000001000001101000001 \"\n#8\n0!\n";

#[rstest]
#[case::as_it_is(SMALL.into())]
#[case::crlf(SMALL.replace('\n', "\r\n"))]
#[case::on_one_line(SMALL.replace('\n', " "))]
#[case::cut_off(SMALL.to_owned() + "#9\n1!\nb1010")]
fn a_waveform_from_elsewhere(#[case] text: String) {
    let user = User::new();
    user.save("small.vcd", text);
    let line = "       70 ps     2   13  write      0x10008341  blocked at router 1.3\n";
    let listed = user.troop("wave small.vcd").ok();
    assert!(listed.contains(line) && listed.contains("1 attempts, of which 1 failed"), "{listed}");
}

#[test]
fn a_waveform_may_come_through_a_pipe() {
    let user = User::new();
    user.save("small.vcd", SMALL);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"cat small.vcd | "$0" wave /dev/stdin"#, TROOP]).current_dir(user.path(""));
    assert_eq!(Outcome::of(&mut shell).ok(), user.troop("wave small.vcd").ok());
}

#[test]
fn no_file_beside_the_save_file_replaces_the_waveform() {
    let user = User::new();
    user.save("net.kind.txt", SMALL);
    user.troop("wave net.kind.txt --gtkw net.gtkw").assert_fails(2, "net.kind.txt");
    assert_eq!((user.files(), user.open("net.kind.txt")), (1, SMALL.into()));
}

#[rstest]
#[case(SMALL[..60].into(), "the file is cut off within its header")]
#[case(SMALL.replace("#8", "1&\nb10 &&\n?8"), "the VCD is damaged in line 19")]
#[case("\u{89}PNG".into(), "this is not a VCD or FST file")]
fn a_bad_waveform_is_named(#[case] text: String, #[case] saying: &str) {
    let user = User::new();
    user.save("bad.vcd", text);
    user.troop("wave bad.vcd --gtkw bad.gtkw").assert_fails(1, &format!("bad.vcd: {saying}"));
    assert_eq!(user.files(), 1);
}

#[test]
fn a_status_word_is_explained() {
    let user = User::new();
    let expected = "0x30008341: FAIL, no answer from router 1.3\n  \
                    from station 2 by its port 0, to station 13\n  \
                    stage 0  ok, router 0.0\n  stage 1  silent, router 1.3\n  net-in   not reached\n";
    for word in ["0x30008341", "805339969", "32'H3000_8341"] {
        assert_eq!(user.troop(&format!("net status {word} --stages 2")).ok(), expected);
    }
    user.troop("net status 0x130008341 --stages 2").assert_fails(2, "give 32 bits");
}

/// The word is of an attempt from station 0 to 4, which on a board lies beyond the cable.
#[rstest]
#[case("", "no answer from router 1.1\n")]
#[case("--cluster-board", "no answer from router 1.0\n")]
fn a_boards_routers_are_not_those_of_16_stations(#[case] option: &str, #[case] said: &str) {
    let (user, word) = (User::new(), 0x3000_0101);
    user.save("board.vcd", SMALL.replace("10000000000001000001101000001", &format!("{word:b}")));
    for line in [format!("net status {word} --stages 2"), "wave board.vcd".into()] {
        let printed = user.troop(&format!("{line} {option}")).ok();
        assert!(printed.contains(said), "{printed}");
    }
}

#[test]
fn a_waveform_shows_whether_it_is_of_a_board() {
    let user = User::new();
    let routers: String = (0..4)
        .map(|n| format!("$scope module router_{}_{} $end $upscope $end\n", n / 2, n % 2))
        .collect();
    let board = SMALL.replace("10000000000001000001101000001", &format!("{:b}", 0x3000_0101));
    user.save("board.vcd", routers + &board);
    assert!(user.troop("wave board.vcd").ok().contains("no answer from router 1.0\n"));
    user.troop("net status 0x30000101 --stages 2")
        .assert_fails(0, "it is: no answer from router 1.0");
    user.troop("net status 0x101 --stages 1 --cluster-board")
        .assert_fails(2, "leave out --cluster-board");
}

#[test]
fn files_and_verdicts_do_not_depend_on_a_reader() {
    let user = User::new();
    let unread = |line: &str| {
        let (_, writer) = std::io::pipe().unwrap();
        Outcome::of(user.command(line).stdout(writer))
    };
    user.save("small.vcd", SMALL);
    unread("wave small.vcd").ok();
    unread("wave small.vcd --gtkw small.gtkw").ok();
    assert!(user.path("small.gtkw").exists());
    unread("net traffic --on model --messages 200 --fault router:1.2 --fault router:1.3")
        .assert_fails(1, "not every message has arrived");
}

#[test]
fn traffic_reports_its_figures_its_suspect_and_its_losses() {
    let (user, line) = (User::new(), "net traffic --on model --stations 16 --messages 200");
    let report = json(&user, &format!("{line} --fault router:1.2 --fault noise:0.001"));
    let keys = ["sent", "delivered", "lost", "corrupted", "duplicated", "suspects"];
    assert_eq!(json!(keys.map(|key| &report[key])), json!([200, 200, 0, 0, 0, ["1.2"]]));

    let cut_off = user.troop(&format!("{line} --fault router:1.2 --fault router:1.3"));
    cut_off.assert_fails(1, "not every message has arrived");
    assert!(cut_off.out.contains("is unreachable after 256 attempts"), "{cut_off:?}");
    user.troop(&format!("{line} --fault router:2.0"))
        .assert_fails(2, "no router 2.0: the last is 1.3");

    for (fault, culprit) in [("link:5.0", "link 5.0"), ("station:9", "station 9")] {
        let report = user.troop(&format!("{line} --fault {fault} --json")).out;
        let report: Value = serde_json::from_str(&report).unwrap();
        assert_eq!(json!([report["culprits"], report["decided"]]), json!([[culprit], true]));
    }
    user.troop(&format!("{line} --fault station:16"))
        .assert_fails(2, "no station 16: the last is 15");
    user.troop(&format!("{line} --fault link:5.2")).assert_fails(2, "with port 0 or 1");

    let points = json(&user, &format!("{line} --curve load.svg"));
    let rate = |at: usize| points[at]["bytes_per_clock"].as_f64().unwrap();
    assert!(rate(0) < rate(2) && user.open("load.svg").starts_with(b"<svg"));
}

#[test]
fn a_simulator_counts_each_toggle_of_its_clock() {
    let user = User::new();
    let mut regress = user.command("regress --suite fifo --seeds 1");
    Outcome::of(regress.env("TROOP_COVERAGE", user.path("counts"))).ok();
    let file = std::fs::read_dir(user.path("counts")).unwrap().next().unwrap().unwrap();
    let counts = std::fs::read_to_string(file.path()).unwrap();
    // Newer versions of Verilator count the two edges apart.
    let is_clock = |line: &&str| line.contains("\u{2}clock") && line.contains("v_toggle/fifo\u{1}");
    let edges = counts
        .lines()
        .filter(is_clock)
        .flat_map(|line| line.rsplit(' ').next()?.parse::<u32>().ok());
    assert!(edges.sum::<u32>().abs_diff(2 * 100_000) <= 2);
}
