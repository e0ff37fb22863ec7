//! `troop run`.

mod files;
mod watch;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::HumanCount;
use troop_backend::{Backend, Request};
use troop_bus::Bus;
use troop_runtime::{Error, Machine};
use troop_spec::Mesh;

use crate::{console, request, source, targets};

/// Compiles a TAO program, or loads a .zex file, and runs it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    /// The back end: verilator, model or serial:PATH
    #[arg(long = "on", value_name = "B", default_value_t)]
    backend: Backend,
    #[command(flatten)]
    files: files::Args,
    /// Chooses the numbers that random() gives
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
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
    let Args { mut source, backend, files, seed, stats, vcd, max_cycles } = args;
    let mut request = request::new(&backend, vcd)?;
    targets::check(files.targets().chain(&stats).chain(&request.vcd), Some(&source.path))?;

    // A board says what to compile for; a simulator is built for what has been compiled.
    let mut board = (!backend.is_simulated()).then(|| open(&backend, &request)).transpose()?;
    if let Some(board) = &mut board {
        source.mesh = Some(mesh_of(board, source.mesh)?);
    }
    let (program, text) = source.program()?;
    let inputs = files.read(&program)?;
    let station = match board {
        Some(board) => board,
        None => {
            request.config = troop_backend::config_for(&program)?;
            open(&backend, &request)?
        }
    };

    let mesh = program.mesh;
    let mut machine = Machine::load(station, program, seed)?;
    inputs.iter().try_for_each(|(name, array)| machine.write(name, array))?;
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

/// A program runs on the first station.
fn open(backend: &Backend, request: &Request) -> Result<Box<dyn Bus>> {
    Ok(troop_backend::open(backend, request)?.swap_remove(0))
}

fn mesh_of(board: &mut impl Bus, wanted: Option<Mesh>) -> Result<Mesh> {
    let mesh = troop_bus::identify(board)?.ape.ok_or(Error::NoMesh)?.mesh;
    let wanted = wanted.unwrap_or(mesh);
    ensure!(
        wanted == mesh,
        "the board's mesh is {mesh}, not {wanted}; leave --mesh out, or synthesise the board with it"
    );
    Ok(mesh)
}
