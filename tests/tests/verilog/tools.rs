//! Every block of `troop emit`, before Verilator's lint, Icarus Verilog and Yosys.

use std::{collections::HashSet, fs};

use rstest::rstest;
use troop_hdl::{Top, emit::Design};
use troop_sim::Tool;
use troop_spec::{ApeConfig, net::Topology};

fn emit(top: Top, mesh: &str) -> Design {
    let mesh = mesh.parse().unwrap();
    let ape = ApeConfig { mesh, node_words: 48, program_words: 32, data_words: 16 };
    let mut config = top.usual();
    config.station.ape = config.station.ape.and(Some(ape));
    (config.station.net, config.station.memory_words) = (Topology::new(4).ok(), 24);
    top.emit(&config).unwrap()
}

/// The text of each module, without its name.
fn modules(design: &Design) -> Vec<&str> {
    let modules = design.verilog.split("\nmodule ").skip(1);
    modules.map(|text| text.split_once(' ').unwrap().1.split("endmodule").next().unwrap()).collect()
}

#[rstest]
#[case::verilator(Tool::VERILATOR, &["--lint-only", "-Wall"])]
#[case::icarus(Tool::ICARUS, &["-g2005", "-Wimplicit", "-Wportbind", "-Wselect-range"])]
#[case::yosys(Tool::YOSYS, &["-q", "-p", "hierarchy -check -auto-top; proc; check -assert"])]
fn a_tool_has_nothing_to_say(#[case] tool: Tool, #[case] arguments: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    for &top in Top::ALL {
        let file = format!("{}.v", top.name);
        fs::write(folder.path().join(&file), emit(top, "3x2x1").verilog).unwrap();
        let mut command = tool.command().unwrap();
        let output = command.current_dir(&folder).args(arguments).arg(&file).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.is_empty(), "{file}: {said}");
    }
}

#[test]
fn the_only_waivers_are_the_two_with_reasons() {
    for &top in Top::ALL {
        let verilog = emit(top, "1x1x1").verilog;
        let waived = verilog.lines().filter_map(|line| line.split_once("lint_off "));
        let waived: Vec<_> = waived.map(|(_, rest)| rest.trim_end_matches(" */")).collect();
        assert_eq!(waived, ["DECLFILENAME", "UNUSEDSIGNAL"]);
    }
}

/// Every `HashMap` has its own random order, so two runs in one process would differ too.
#[test]
fn the_text_is_the_same_every_time() {
    for &top in Top::ALL {
        assert!(emit(top, "2x1x1") == emit(top, "2x1x1"), "{}", top.name);
    }
}

#[test]
fn more_nodes_need_no_more_modules_and_no_two_are_alike() {
    let [few, many] = ["2x1x1", "3x3x2"].map(|mesh| emit(Top::named("station").unwrap(), mesh));
    assert_eq!(modules(&few).len(), modules(&many).len());
    assert_eq!(HashSet::<_>::from_iter(modules(&many)).len(), modules(&many).len());
}

#[test]
fn an_emitted_block_works_inside_a_plain_design() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("fma.v"), emit(Top::named("fma").unwrap(), "1x1x1").verilog)
        .unwrap();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/verilog/horner.v");
    assert!(
        Tool::ICARUS
            .command()
            .unwrap()
            .current_dir(&folder)
            .args([example, "fma.v"])
            .status()
            .unwrap()
            .success()
    );
    let printed = std::process::Command::new("vvp")
        .current_dir(&folder)
        .arg("a.out")
        .output()
        .unwrap()
        .stdout;
    let due = [2.0_f32, 2.5, 3.0, 3.5]
        .map(|x| format!("{:08x}\n", (2.0 * x * x + 3.0 * x + 1.0).to_bits()));
    assert_eq!(String::from_utf8(printed).unwrap(), due.concat());
}
