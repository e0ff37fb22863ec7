//! `troop bench`.

use anyhow::Result;
use serde_json::json;
use troop_bench::Cosim;
use troop_spec::Mesh;

use crate::console;

/// Runs the benchmarks, each beside its peer
#[derive(clap::Args)]
pub struct Args {
    /// Which one [default: all]
    #[arg(ignore_case = true)]
    name: Option<Name>,
    /// A mesh to measure; may be repeated
    #[arg(long, default_values = ["1x1x1", "2x2x2"])]
    mesh: Vec<Mesh>,
    /// Prints one JSON object, with a key for each benchmark
    #[arg(long)]
    json: bool,
}

#[derive(Clone, clap::ValueEnum)]
enum Name {
    /// Simulation driven from Rust, beside a bare C++ loop and Icarus Verilog
    Cosim,
}

pub fn execute(args: Args) -> Result<()> {
    let (None | Some(Name::Cosim)) = args.name;
    let cosim = Cosim::measure(&args.mesh, |line| console::note(line))?;
    if args.json { console::println(json!({ "cosim": cosim })) } else { console::print(cosim) }
}
