//! `troop sweep`.

use std::{
    num::NonZero,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use troop_job::{
    Backend,
    sweep::{Axis, Sweep, Table},
};
use troop_tnt::Farm;

use crate::{console, progress::Progress, source, targets, tnt, values::pair};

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
    #[arg(long, value_name = "RANGE", required_unless_present = "replicas")]
    over: Vec<Axis>,
    /// Runs each point N times with different random numbers, and gives means with their standard errors
    #[arg(long, value_name = "N")]
    replicas: Option<NonZero<u32>>,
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
    /// Also writes a table with a row for each replica, and its seed
    #[arg(long, value_name = "FILE.csv", requires = "replicas")]
    runs: Option<PathBuf>,
    /// Where the plot goes
    #[arg(long, value_name = "FILE.svg", default_value = "sweep.svg")]
    plot: PathBuf,
    #[command(flatten)]
    farm: Farm,
}

fn spell(table: &Table, path: &Path) -> Result<String> {
    let has_tabs = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tsv"));
    table.csv(if has_tabs { b'\t' } else { b',' })
}

pub fn execute(args: Args) -> Result<()> {
    let Args { source, over, replicas, backend, inputs, seed, max_cycles, table, runs, plot, farm } =
        args;
    let mut outputs = Vec::from_iter([&table].into_iter().chain(&runs).cloned());
    outputs.iter().try_for_each(|it| targets::check_extension(it, &["csv", "tsv", "txt"]))?;
    targets::check_extension(&plot, &["svg"])?;
    outputs.push(plot.clone());
    let sweep = Sweep {
        source: source.source(),
        axes: over,
        replicas,
        backend,
        inputs,
        outputs,
        seed,
        max_cycles,
    };
    let found = sweep.run(&farm, &tnt::worker()?, &mut Progress::new())?;
    let text = spell(&found, &table)?;
    // The rows are printed even if the disk is full, and only once after `> sweep.csv`.
    let is_printed = troop_fields::is_same_file(&table, "/dev/stdout".as_ref());
    let written = found.has_results().then(|| {
        (!is_printed).then(|| targets::write(&table, text.as_bytes())).transpose()?;
        for (path, each) in runs.iter().zip(&found.runs) {
            targets::write(path, spell(each, path)?.as_bytes())?;
        }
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
