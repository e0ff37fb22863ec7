//! `troop bench`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use troop_bench::{Afapi, Boards, Cosim, Model, Msm, Network, Tao, Tnt};
use troop_spec::Mesh;

use crate::{
    console::{self, Usage},
    targets,
};

/// Runs the benchmarks, each beside its peer
#[derive(clap::Args)]
pub struct Args {
    /// Which one [default: all]
    #[arg(ignore_case = true)]
    name: Option<Name>,
    /// A mesh for cosim to measure; may be repeated [default: 1x1x1 and 2x2x2]
    #[arg(long)]
    mesh: Vec<Mesh>,
    /// A board to measure, or its .toml file; may be repeated [default: all that have SDRAM]
    #[arg(long, value_name = "NAME")]
    board: Vec<String>,
    /// Where msm draws its latencies
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Prints one JSON object, with a key for each benchmark
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Name {
    /// Simulation driven from Rust, beside a bare C++ loop and Icarus Verilog
    Cosim,
    /// A write and a read on the idle network, beside the limit of a link
    Net,
    /// A barrier on the WAPERS engine; and in shared memory, beside Open MPI
    Afapi,
    /// The latency of channels, beside iceoryx2 and bare UDP
    Msm,
    /// The share of the peak that compiled kernels reach on the Verilog, beside their ceilings
    Tao,
    /// What each board sustains from its SDRAM, on the Verilog, beside its peak and the limit of its pins
    Board,
    /// The model of 8 to 2,048 nodes, beside hand-vectorised C, Devito and the limits of this host
    Model,
    /// Empty tasks from Python, beside dask; and what more clients gain
    Tnt,
}

pub fn execute(args: Args) -> Result<()> {
    let is_chosen = |name| args.name.is_none_or(|it| it == name);
    ensure!(
        is_chosen(Name::Cosim) || args.mesh.is_empty(),
        Usage("--mesh is for the benchmark cosim".into())
    );
    ensure!(
        is_chosen(Name::Board) || args.board.is_empty(),
        Usage("--board is for the benchmark board".into())
    );
    ensure!(
        is_chosen(Name::Msm) || args.plot.is_none(),
        Usage("--plot is for the benchmark msm".into())
    );
    args.plot.iter().try_for_each(|plot| targets::check_extension(plot, &["svg"]))?;
    targets::check(args.plot.iter(), None)?;
    let (notify, mut all) = (|line: &str| console::note(line), json!({}));
    let mut show = |key: &str, figures: Value, table: String| {
        all[key] = figures;
        if args.json { Ok(()) } else { console::print(table) }
    };
    if is_chosen(Name::Cosim) {
        let usual = [Mesh::SINGLE, Mesh::new([2, 2, 2])?];
        let cosim = Cosim::measure(if args.mesh.is_empty() { &usual } else { &args.mesh }, notify)?;
        show("cosim", json!(cosim), cosim.to_string())?;
    }
    if is_chosen(Name::Net) {
        let net = Network::measure(notify)?;
        show("net", json!(net), net.to_string())?;
    }
    if is_chosen(Name::Afapi) {
        let member = [std::env::current_exe()?.into(), "afapi".into(), "time".into()];
        let afapi = Afapi::measure(&member, notify)?;
        show("afapi", json!(afapi), afapi.to_string())?;
    }
    if is_chosen(Name::Msm) {
        let msm = Msm::measure(notify)?;
        show("msm", json!(msm), msm.to_string())?;
        args.plot.iter().try_for_each(|path| targets::write(path, msm.svg()?.as_bytes()))?;
    }
    if is_chosen(Name::Tao) {
        let tao = Tao::measure(notify)?;
        show("tao", json!(tao), tao.to_string())?;
    }
    if is_chosen(Name::Board) {
        let boards = Boards::measure(&args.board, notify)?;
        show("board", json!(boards), boards.to_string())?;
    }
    if is_chosen(Name::Model) {
        let model = Model::measure(&std::env::current_exe()?, notify)?;
        show("model", json!(model), model.to_string())?;
    }
    if is_chosen(Name::Tnt) {
        let tnt = Tnt::measure(&crate::tnt::worker()?, notify)?;
        show("tnt", json!(tnt), tnt.to_string())?;
    }
    if args.json { console::println(all) } else { Ok(()) }
}
