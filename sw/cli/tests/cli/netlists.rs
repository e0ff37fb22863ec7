//! What Yosys makes of the Verilog, simulated gate by gate.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use rstest::rstest;
use troop_backend::serve::{Board, Terminal};
use troop_boards::{
    Choices, Plan,
    synth::{Job, Tools},
};
use troop_hdl::{
    Fma,
    emit::{Design, Port, emit},
};
use troop_sim::Options;
use troop_spec::{Mesh, wapers::HEADER};
use troop_verify::arithmetic::{cases, check_fma};

use crate::user::User;

fn netlist(job: &Job, user: &User) -> Design {
    let mut tools = Tools::new(troop_sim::cache_folder().unwrap());
    let netlist = job.netlist(&user.path(""), &mut tools, &mut |_, _| {}).unwrap();
    assert!(netlist.verilog.matches("LUT4 #(").count() > 500);
    netlist
}

/// What Yosys leaves for nextpnr to make a pad of.
const DRIVER: &str =
    r"module \$_TBUF_ (input A, input E, output Y); assign Y = E ? A : 1'bz; endmodule";

/// The design in a module that has a pull-up on each pin of its header, and its other ports.
fn pulled_up(design: Design) -> Design {
    let (header, ports): (Vec<_>, Vec<_>) =
        design.ports.iter().cloned().partition(|it| HEADER.contains(&&it.name[..]));
    let list = |ports: &[Port], spell: fn(&Port) -> String| {
        Vec::from_iter(ports.iter().map(spell)).join(", ")
    };
    let declared =
        list(&ports, |it| format!("{} {}", format!("{:?}", it.direction).to_lowercase(), it.name));
    let (wires, joined) = (
        list(&header, |it| it.name.clone()),
        list(&design.ports, |it| format!(".{0}({0})", it.name)),
    );
    if header.is_empty() {
        return design;
    }
    let Design { top, verilog, .. } = design;
    let verilog = format!(
        "{verilog}\n{DRIVER}\nmodule bench({declared});\ntri1 {wires};\n{top} chip({joined});\nendmodule\n"
    );
    Design { top: "bench".into(), ports, verilog }
}

/// Makes ones of the first words of the block RAM that has `part` in its name.
fn spoil(verilog: &mut String, part: &str) {
    let named = verilog.match_indices("\n  ) ").map(|it| it.0);
    let is_meant = |&at: &usize| {
        let name = verilog[at + 1..].lines().next().unwrap();
        name.contains(part) && name.contains(".words.")
    };
    let cell = &verilog[..named.into_iter().find(is_meant).unwrap()];
    let row = [".INITVAL_00(", ".INIT_RAM_00(", ".INIT_0("]
        .iter()
        .filter_map(|it| Some(cell.rfind(it)? + it.len()))
        .max()
        .unwrap();
    let end = row + verilog[row..].find(')').unwrap();
    verilog.replace_range(row..end, "{256{1'b1}}");
}

/// What is wrong with a board's netlist, seen through its UART pins. The line runs at its real rate, since
/// nothing of a netlist can be shortened.
fn trouble(board: &str, profile: &str, spoilt: Option<&str>) -> Option<String> {
    let (user, mut choices) = (User::new(), Choices::default());
    (choices.profile, choices.baud, choices.clock_mhz) =
        (Some(profile.into()), Some(3_000_000), Some(25.0));
    // The SDRAM's test at start-up would take hours.
    (choices.mesh, choices.no_sdram) = ((profile == "mesh").then_some(Mesh::SINGLE), true);
    let plan = Plan::new(troop_boards::Board::named(board).unwrap(), &choices).unwrap();
    let mut gates = netlist(&plan.job(), &user);
    spoilt.inspect(|part| spoil(&mut gates.verilog, part));
    // Of two modules with one name Verilator takes the first.
    gates.verilog.insert_str(0, &plan.pll_stand_in());
    let gates = pulled_up(gates);
    let mut board = Board::of_design(&gates, &plan, plan.pace(), &Options::default()).unwrap();
    let (terminal, stop) = (Terminal::new(&user.path("board")).unwrap(), AtomicBool::new(false));
    terminal.publish().unwrap();

    user.save("p.tao", "real x; integer i\ndo i = 1, 10; x = x + sqrt(1.5 * i); enddo; write x");
    let modelled = user.troop("run p.tao --on model --mesh 1x1x1").ok();
    let checks = [
        (profile != "link", "reg read station_memory[0]", "= 0x00000000 (0)"),
        (true, "probe", "The self-test passed."),
        (profile == "mesh", "run p.tao", &modelled),
    ];
    thread::scope(|threads| {
        threads.spawn(|| board.serve(&terminal, &stop).unwrap());
        let wrong = checks.into_iter().filter(|it| it.0).find_map(|(_, line, expected)| {
            let outcome = user.troop(&format!("{line} --on serial:board"));
            (outcome.status != Some(0) || !outcome.out.contains(expected))
                .then(|| format!("{outcome:?}"))
        });
        stop.store(true, Ordering::Relaxed);
        wrong
    })
}

#[rstest]
#[ignore = "fetches Yosys from PyPI"]
#[case("icebreaker", "link")]
#[ignore = "long: netlists"]
#[case("icebreaker", "bridge")]
#[ignore = "long: netlists"]
#[case("ulx3s-12f", "mesh")]
#[ignore = "long: netlists"]
#[case("tangnano20k", "mesh")]
fn a_boards_netlist_passes_the_probe_and_runs_a_program(
    #[case] board: &str,
    #[case] profile: &str,
) {
    assert_eq!(trouble(board, profile, None), None);
}

#[rstest]
#[case("icebreaker", "bridge", "memory_0", "station_memory[0] = 0x")]
#[case("ulx3s-12f", "mesh", "results", "the self-test failed")]
#[case("tangnano20k", "mesh", "results", "the self-test failed")]
#[ignore = "long: netlists"]
fn a_fault_in_a_rams_first_contents_is_found(
    #[case] board: &str,
    #[case] profile: &str,
    #[case] ram: &str,
    #[case] saying: &str,
) {
    let found = trouble(board, profile, Some(ram)).expect("a failure");
    assert!(found.contains(saying), "{found}");
}

#[test]
#[ignore = "fetches Yosys from PyPI"]
fn the_multiply_adds_netlist_matches_the_oracle() {
    let job = Job::block(emit(Fma::default(), "fma"), "iCE40UP5K-SG48".parse().unwrap(), 1.0, 1);
    let gates = netlist(&job, &User::new());
    assert!(gates.verilog.contains("SB_MAC16 #("));
    assert_eq!(check_fma(&gates, cases(1).take(200_000)).unwrap(), 200_000);
}
