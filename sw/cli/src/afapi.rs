//! `troop afapi`.

use anyhow::Result;
use troop_afapi::Group;
use troop_verify::aggregates::{ROUNDS, conform};

use crate::console;

/// Takes one process's part in a test of AFAPI; start it with `troop launch`
#[derive(clap::Subcommand)]
pub enum Command {
    /// Checks every function with every type, on whatever joins the processes
    Check {
        /// Chooses the values
        #[arg(long, value_name = "S", default_value_t = 1)]
        seed: u64,
        /// How often to call each function
        #[arg(long, value_name = "N", default_value_t = ROUNDS)]
        rounds: usize,
    },
    /// What `troop bench afapi` runs
    #[command(hide = true)]
    Time { calls: u32, file: std::path::PathBuf },
}

pub fn execute(command: Command) -> Result<()> {
    // The launcher has said why already.
    let quietly = |error: anyhow::Error| match error.downcast_ref::<troop_afapi::Error>() {
        Some(cause) if cause.is_reported() => std::process::exit(1),
        _ => error,
    };
    take_part(command).map_err(quietly)
}

fn take_part(command: Command) -> Result<()> {
    let mut group = Group::join()?;
    let (is_console, nproc) = (group.iproc() == 0, group.nproc());
    match command {
        Command::Check { seed, rounds } => {
            let checked = conform(&mut group, seed, rounds)?;
            group.leave()?;
            let report = || {
                console::println(format_args!("{checked} results were right on each of {nproc}"))
            };
            is_console.then(report).transpose().map(drop)
        }
        Command::Time { calls, file } => troop_bench::Afapi::take_part(group, calls, &file),
    }
}
