//! `troop sweep`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use troop_job::Backend;
use troop_sweep::{Axis, Study};
use troop_tnt::Farm;

use crate::{
    console::{self, Usage},
    source, targets, tnt,
    values::pair,
};

/// Runs a program for each value of some constants, and makes a table and a plot of the numbers that it writes
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    /// A constant, as NAME=FIRST:LAST:STEP or NAME=A,B,C; may be repeated
    #[arg(long, value_name = "RANGE", required = true)]
    over: Vec<Axis>,
    /// The back end: verilator, model, or serial:PATH,PATH… with a client for each board
    #[arg(long = "on", value_name = "B", default_value_t)]
    backend: Backend,
    /// Sets a variable from a file before each run; may be repeated
    #[arg(long = "in", value_name = "VAR=FILE", value_parser = pair::<PathBuf>)]
    inputs: Vec<(String, PathBuf)>,
    /// Chooses the numbers that random() gives, the same for each run
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Fails a run that needs more MAD clocks than this
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Where the table goes, as well as to standard output
    #[arg(long, value_name = "FILE.csv", default_value = "sweep.csv")]
    table: PathBuf,
    /// Where the plot goes
    #[arg(long, value_name = "FILE.svg", default_value = "sweep.svg")]
    plot: PathBuf,
    #[command(flatten)]
    farm: Farm,
}

pub fn execute(
    Args { source, over, backend, inputs, seed, max_cycles, table, plot, farm }: Args,
) -> Result<()> {
    let source = source.source();
    targets::check([&table, &plot].into_iter().chain(&farm.journal), Some(&source.path))?;
    let mut crews = vec![(farm.clone(), tnt::worker()?)];
    if let Backend::Serial(paths) = &backend {
        let is_placed = farm.workers.is_some() || farm.hosts.is_some() || farm.launcher.is_some();
        ensure!(!is_placed, Usage("each board has one client, on this host".into()));
        let (farm, command) = crews.remove(0);
        for path in paths {
            let mut own = farm.clone();
            (own.workers, own.console) = (Some(1), farm.console && crews.is_empty());
            crews.push((own, [&command[..], &["--board".into(), path.into()]].concat()));
        }
    }

    let bar = ProgressBar::no_length();
    let found = Study::new(&source, &inputs, &backend, seed, max_cycles)?.run(
        &over,
        &crews,
        |done, all| {
            bar.set_length(all as u64);
            bar.set_position(done as u64);
        },
    );
    bar.finish_and_clear();
    let (found, shown) = (found?, [table.display(), plot.display()]);
    targets::write(&table, found.csv()?.as_bytes())?;
    targets::write(&plot, found.svg()?.as_bytes())?;
    console::print(found.csv()?)?;
    console::note(format_args!("the table is in {}, and the plot in {}", shown[0], shown[1]));
    found.failures.iter().for_each(|(run, why)| console::note(format_args!("with {run}: {why}")));
    ensure!(found.failures.is_empty(), "{} of the runs failed", found.failures.len());
    Ok(())
}
