//! `troop run`.

mod files;
pub mod load;
mod watch;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use indicatif::HumanCount;
use serde_json::json;
use troop_backend::{Backend, ranks};
use troop_job::{Job, Role, Stats};

use self::watch::Watch;
use crate::{console, request, signals, targets};

/// Compiles a TAO program, or loads a .zex file, and runs it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    load: load::Args,
    /// Writes cycles, stalls, flops, efficiency, time and the seed as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Records a waveform, on verilator: FST if the name ends in .fst, else VCD
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Fails if the program needs more MAD clocks than this
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Saves the run at intervals, when it is interrupted and at its end, on the model
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints [default: from 1 to 60, as the run grows older]
    #[arg(long, value_name = "SECONDS", requires = "checkpoint", value_parser = seconds)]
    checkpoint_every: Option<Duration>,
    /// Goes on from a checkpoint, with its variables and its seed; --set may make a run that has ended longer
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn execute(args: Args) -> Result<()> {
    let Args { load, stats, vcd, max_cycles, checkpoint, checkpoint_every, resume } = args;
    let is_model = load.backend == Backend::Model;
    // Every rank has to outlast the signal that asks for a checkpoint.
    let asked = checkpoint.is_some().then(signals::stop).transpose()?.unwrap_or_default();
    let Some(_leader) = (if is_model { ranks::join()?.map(Some) } else { Some(None) }) else {
        return Ok(());
    };

    let (mut source, request) = (load.source.source(), request::new(&load.backend, vcd)?);
    source.exchanged = Some(load.files.variables());
    let vcd = request.vcd.clone();
    let has_files =
        load.files.targets().chain(&stats).chain(&vcd).chain(&checkpoint).next().is_some();
    let mut job = match &resume {
        Some(path) => Job::resume(&source, path, &load.backend, request)?,
        None => Job::new(&source, &load.backend, request)?,
    };
    job.paths.add_outputs(&["json"], &stats)?;
    job.paths.add(Role::Output, vcd)?;
    checkpoint.into_iter().try_for_each(|path| job.keep_checkpoints(path, checkpoint_every))?;
    let mut run = load.load(job)?;
    run.max_cycles = max_cycles;
    run.finish(&mut Watch::new(max_cycles, has_files, asked)?)?;
    load.files.write(&mut run.machine)?;

    let done = run.stats();
    stats
        .iter()
        .try_for_each(|path| targets::write(path, format!("{:#}\n", json!(done)).as_bytes()))?;
    let (cycles, flops, share) =
        (HumanCount(done.cycles), HumanCount(done.flops), 100.0 * done.efficiency);
    let Stats { mesh, backend, run_seconds, stall_cycles, .. } = done;
    let stalls = match stall_cycles {
        0 => String::new(),
        _ => {
            let left = share * done.cycles as f64 / (done.cycles + stall_cycles) as f64;
            format!(" ({left:.1}% with {} clocks of stalls)", HumanCount(stall_cycles))
        }
    };
    console::note(format_args!(
        "{mesh} on {backend}: {cycles} cycles, {flops} flops, {share:.1}% of peak{stalls}, {run_seconds:.2} s"
    ));
    Ok(())
}
