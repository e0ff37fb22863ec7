//! What `troop emit` hands to others, before the tools that they would use.

use std::{collections::BTreeSet, env, path::Path, process::Command};

use troop_hdl::Top;

use crate::user::{Outcome, User, repository};

const SMALL: &str = "--mesh 1x1x1 --node-words 16 --program-words 16 --data-words 16";

fn tool(user: &User, program: &str, arguments: &[&str]) -> Outcome {
    Outcome::of(Command::new(program).args(arguments).current_dir(user.path("")))
}

/// Yosys is slow to fill large memories.
fn small_sizes(block: &str) -> String {
    match block {
        "station" => format!("--devices ape,net,wapers --station-words 16 {SMALL}"),
        "cluster" => "--station-words 16".into(),
        "zcpu" => "--program-words 16 --data-words 16".into(),
        _ => String::new(),
    }
}

/// The cells of each row of a data sheet's table of ports.
fn ports(sheet: &str) -> Vec<Vec<&str>> {
    let table = sheet.lines().skip_while(|line| !line.starts_with("| Port |")).skip(2);
    let rows = table.take_while(|line| !line.is_empty());
    rows.map(|row| row.split('|').skip(1).map(|it| it.trim_matches([' ', '`'])).collect()).collect()
}

#[test]
fn a_data_sheet_explains_every_port_and_has_the_timing_that_yosys_finds() {
    let (user, mut combinational) = (User::new(), 0);
    for name in Top::ALL.iter().map(|top| top.name) {
        user.troop(&format!("emit {name} -o . {}", small_sizes(name))).ok();
        let script = format!(
            "hierarchy -top {name}; proc; flatten; \
             tee -o ports dump {name}/x:*; tee -o following select -list {name}/i:* %co*:-$dff o:* %i"
        );
        tool(&user, "yosys", &["-q", "-p", &script, &format!("{name}.v")]).ok();
        let (declared, sheet) = (user.text("ports"), user.text(&format!("{name}.md")));
        let port = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["wire", "width", bits, way, _, name] => Some(format!("{} {way} {bits}", &name[1..])),
            ["wire", way, _, name] => Some(format!("{} {way} 1", &name[1..])),
            _ => None,
        };
        let rows = ports(&sheet);
        let listed = BTreeSet::from_iter(rows.iter().map(|row| row[..3].join(" ")));
        assert_eq!(listed, declared.lines().filter_map(port).collect(), "{name}");
        let unexplained = Vec::from_iter(rows.iter().filter(|row| row[4].is_empty()));
        assert!(unexplained.is_empty(), "{name}: {unexplained:?}");

        let following = rows.iter().filter(|row| row[3].starts_with("Follows"));
        let following = BTreeSet::from_iter(following.map(|row| format!("{name}/{}", row[0])));
        assert_eq!(following, user.text("following").lines().map(String::from).collect());
        combinational += following.len();
        assert!(
            sheet.contains(concat!("Troop ", env!("CARGO_PKG_VERSION"))) && !sheet.contains("[`")
        );
    }
    assert!(combinational > 0);
}

#[test]
fn two_sizes_share_a_design_only_with_a_prefix() {
    let user = User::new();
    let both = ["-o", "both", "a/station.v", "b/station.v"];
    user.troop(&format!("emit station {SMALL} -o a")).ok();
    user.troop("emit station --mesh 2x1x1 --node-words 48 -o b").ok();
    assert!(tool(&user, "iverilog", &both).err.contains("already declared"));

    let written = user.troop("emit station --mesh 2x1x1 --node-words 48 --prefix big_ -o b").ok();
    assert_eq!(written, "b/station.v\n");
    tool(&user, "iverilog", &[&["-s", "station", "-s", "big_station"], &both[..]].concat()).ok();
    let sheet = user.text("b/station.md");
    assert!(sheet.starts_with("# `big_station`") && sheet.contains("| 48 | `--node-words` |"));
}

#[test]
fn the_verilog_is_the_simulators_with_a_timescale() {
    let (user, top) = (User::new(), Top::named("fma").unwrap());
    user.troop("emit fma -o .").ok();
    let simulated = top.emit(&top.config()).unwrap().verilog;
    assert!(user.text("fma.v") == format!("`timescale 1ns / 1ps\n{simulated}"));
}

#[test]
#[ignore = "fetches FuseSoC and cocotb from PyPI"]
fn fusesoc_lints_blocks_and_runs_the_cocotb_example() {
    let (user, example) = (User::new(), repository("examples/cocotb"));
    let bin = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fusesoc/bin");
    Outcome::of(Command::new("python3").args(["-m", "venv"]).arg(bin.parent().unwrap())).ok();
    let mut pip = Command::new(bin.join("pip"));
    Outcome::of(pip.args(["install", "-r"]).arg(example.join("requirements.txt"))).ok();
    let fusesoc = |target: &str, core: &str| {
        let mut command = Command::new(bin.join("fusesoc"));
        command.env("PATH", format!("{}:{}", bin.display(), env::var("PATH").unwrap()));
        command.env("XDG_CACHE_HOME", user.path("cache")).current_dir(user.path(""));
        command.args(["--cores-root", ".", "--cores-root"]).arg(&example);
        Outcome::of(command.args(["run", "--clean", "--target", target, core]))
    };
    for name in ["fma", "net_out"] {
        user.troop(&format!("emit {name} -o .")).ok();
        fusesoc("lint", &format!("troop:hdl:{name}")).ok();
    }
    user.troop("emit fifo --prefix my_ -o mine").ok();
    fusesoc("lint", "troop:hdl:my_fifo").ok();

    let simulate = || fusesoc("sim", "troop:examples:fma_test").out;
    let said = simulate();
    assert!(said.contains("TESTS=1 PASS=1 FAIL=0"), "{said}");

    let verilog = user.text("fma.v");
    user.save("fma.v", verilog.replace("<= negate_c;", "<= negate_b;"));
    assert!(simulate().contains("TESTS=1 PASS=0 FAIL=1"));
    user.save("fma.v", verilog.replace("<= negate_c;", "<= c;"));
    assert_eq!(fusesoc("lint", "troop:hdl:fma").status, Some(1));
}
