//! What Yosys makes of the Verilog, simulated gate by gate with its own models of the iCE40's cells.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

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
use troop_spec::wapers::HEADER;
use troop_verify::arithmetic::{cases, check_fma};

use crate::user::User;

fn netlist(job: &Job, user: &User) -> Design {
    let mut tools = Tools::new(troop_sim::cache_folder().unwrap());
    let netlist = job.netlist(&user.path(""), &mut tools, &mut |_, _| {}).unwrap();
    assert!(netlist.verilog.matches("SB_LUT4 #(").count() > 500);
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
    let Design { top, verilog, .. } = design;
    let verilog = format!(
        "{verilog}\n{DRIVER}\nmodule bench({declared});\ntri1 {wires};\n{top} chip({joined});\nendmodule\n"
    );
    Design { top: "bench".into(), ports, verilog }
}

/// The line runs at its real rate here, since nothing of a netlist can be shortened.
#[test]
#[ignore = "fetches Yosys from PyPI"]
fn the_icebreakers_netlist_passes_the_probe() {
    let (user, board) = (User::new(), troop_boards::Board::named("icebreaker").unwrap());
    let plan = Plan::new(board, &Choices::default()).unwrap();
    let mut gates = netlist(&plan.job(), &user);
    // Of two modules with one name Verilator takes the first.
    gates.verilog.insert_str(0, &plan.pll_stand_in());
    let gates = pulled_up(gates);
    let mut board = Board::of_design(&gates, &plan, plan.pace(), &Options::default()).unwrap();
    let (terminal, stop) = (Terminal::new(&user.path("board")).unwrap(), AtomicBool::new(false));
    terminal.publish().unwrap();

    let probe = thread::scope(|threads| {
        threads.spawn(|| board.serve(&terminal, &stop).unwrap());
        let probe = user.troop("probe --on serial:board");
        stop.store(true, Ordering::Relaxed);
        probe
    });
    assert!(probe.ok().ends_with("The self-test passed.\n"));
}

#[test]
#[ignore = "fetches Yosys from PyPI"]
fn the_multiply_adds_netlist_matches_the_oracle() {
    let job = Job::block(emit(Fma::default(), "fma"), "iCE40UP5K-SG48".parse().unwrap(), 1.0, 1);
    let gates = netlist(&job, &User::new());
    assert!(gates.verilog.contains("SB_MAC16 #("));
    assert_eq!(check_fma(&gates, cases(1).take(200_000)).unwrap(), 200_000);
}
