//! `troop sweep`.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use troop_job::Backend;
use troop_job::sweep::{Axis, Observer, Sweep, Table};
use troop_tnt::Farm;

use crate::{
    console::{self, Usage},
    signals, source, targets, tnt,
    values::pair,
};

/// Runs a program for each value of some constants, and makes a table and a plot of the numbers that it writes
#[derive(clap::Args)]
#[command(
    mut_arg("path", |it| it.help("A .tao file, or the name of an example, such as ising")),
    mut_arg("mesh", |it| it.help("The nodes along x, y and z [default: a board's, else 2x2x2, halved where it does not divide the lattice]"))
)]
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
    /// Chooses the seeds of the runs, which all differ [default: the journal's, or a fresh one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Fails a run that needs more MAD clocks than this
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Where the table goes, as .csv, .txt or, with tabs, .tsv, as well as to standard output
    #[arg(long, value_name = "FILE.csv", default_value = "sweep.csv")]
    table: PathBuf,
    /// Where the plot goes
    #[arg(long, value_name = "FILE.svg", default_value = "sweep.svg")]
    plot: PathBuf,
    #[command(flatten)]
    farm: Farm,
}

struct Progress {
    bar: ProgressBar,
    /// Until the runs begin, as while hosts are being chosen, Ctrl-C ends the command at once.
    stop: Option<Arc<AtomicBool>>,
}

impl Observer for Progress {
    fn note(&mut self, line: String) {
        self.bar.suspend(|| console::note(line));
    }

    fn interrupts(&mut self, done: usize, all: usize) -> Result<bool> {
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
        let stop = self.stop.take().map_or_else(signals::stop, Ok)?;
        Ok(self.stop.insert(stop).load(Ordering::Relaxed))
    }
}

pub fn execute(
    Args { source, over, backend, inputs, seed, max_cycles, table, plot, farm }: Args,
) -> Result<()> {
    targets::check_extension(&table, &["csv", "tsv", "txt"])?;
    targets::check_extension(&plot, &["svg"])?;
    let mut farms = vec![(farm.clone(), tnt::worker()?)];
    if let Backend::Serial(paths) = &backend {
        let is_placed = farm.workers.is_some() || farm.hosts.is_some() || farm.launcher.is_some();
        ensure!(!is_placed, Usage("each board has one client, on this host".into()));
        let (farm, command) = farms.remove(0);
        for path in paths {
            let mut own = farm.clone();
            (own.workers, own.console) = (Some(1), farm.console && farms.is_empty());
            farms.push((own, [&command[..], &["--board".into(), path.into()]].concat()));
        }
    }

    let (source, outputs) = (source.source(), vec![table.clone(), plot.clone()]);
    let sweep = Sweep { source, axes: over, backend, inputs, outputs, seed, max_cycles };
    let mut progress = Progress { bar: ProgressBar::no_length(), stop: None };
    let found = sweep.run(&farms, &mut progress);
    progress.bar.finish_and_clear();
    let found = found?;
    let has_tabs = table.extension().is_some_and(|it| it.eq_ignore_ascii_case("tsv"));
    let text = found.csv(if has_tabs { b'\t' } else { b',' })?;
    // The rows are printed even if the disk is full, and only once after `> sweep.csv`.
    let is_printed = troop_fields::is_same_file(&table, "/dev/stdout".as_ref());
    let written = found.has_results().then(|| {
        (!is_printed).then(|| targets::write(&table, text.as_bytes())).transpose()?;
        targets::write(&plot, found.svg()?.as_bytes())
    });
    console::print(text)?;
    let [table, plot] = [table.display(), plot.display()];
    console::note(match written.transpose()? {
        Some(()) => format!("the table is in {table}, and the plot in {plot}"),
        None => format!("no run has ended well, so neither {table} nor {plot} is written"),
    });
    report(&found)
}

fn report(Table { warnings, failures, unfinished, cause, .. }: &Table) -> Result<()> {
    for (warning, runs) in warnings {
        let more =
            if runs.len() > 1 { format!(" and {} more", runs.len() - 1) } else { String::new() };
        console::note(format_args!("with {}{more}: warning: {warning}", runs[0]));
    }
    failures.iter().for_each(|(run, why)| console::note(format_args!("with {run}: {why}")));
    let cause = cause.as_ref().map(|why| format!(": {why}"));
    ensure!(
        *unfinished == 0 && cause.is_none(),
        "the sweep has stopped with {unfinished} of its runs to go{}",
        cause.unwrap_or_default()
    );
    ensure!(failures.is_empty(), "{} of the runs failed", failures.len());
    Ok(())
}
