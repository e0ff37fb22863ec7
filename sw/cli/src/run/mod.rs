//! `troop run`.

mod files;
pub mod load;
mod watch;

use std::path::PathBuf;

use anyhow::Result;
use indicatif::HumanCount;

use crate::{console, targets};

/// Compiles a TAO program, or loads a .zex file, and runs it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    load: load::Args,
    /// Writes cycles, flops, efficiency and time as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Records a waveform, on verilator
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Fails if the program needs more MAD clocks than this
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
}

pub fn execute(args: Args) -> Result<()> {
    let Args { mut load, stats, vcd, max_cycles } = args;
    let (mut machine, text) = load.load(vcd, stats.as_slice())?;
    let (load::Args { source, backend, files, .. }, mesh) = (load, machine.program().mesh);
    let has_results = stats.is_some() || files.targets().next().is_some();
    let watch = watch::Watch { max_cycles, has_results, path: &source.path, text };
    let seconds = watch.run(&mut machine)?.as_secs_f64();
    files.write(&mut machine)?;

    let (counters, nodes) = (machine.counters(), mesh.nodes());
    let efficiency = counters.efficiency(nodes);
    if let Some(path) = stats {
        let report = serde_json::json!({
            "version": 1,
            "backend": backend.to_string(),
            "mesh": mesh.to_string(),
            "nodes": nodes,
            "cycles": counters.cycles,
            "flops": counters.flops,
            "efficiency": efficiency,
            "run_seconds": seconds,
        });
        targets::write(&path, format!("{report:#}\n").as_bytes())?;
    }
    console::note(format_args!(
        "{mesh} on {backend}: {} cycles, {} flops, {:.1}% of peak, {seconds:.2} s",
        HumanCount(counters.cycles),
        HumanCount(counters.flops),
        100.0 * efficiency
    ));
    Ok(())
}
