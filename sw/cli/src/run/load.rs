//! What `troop run` and `troop debug` share: a program on a station, with its inputs in place.

use anyhow::Result;
use troop_job::{Backend, Job, Run};

use super::{files, watch};
use crate::{console, source};

#[derive(clap::Args)]
#[group(id = "load")]
pub struct Args {
    #[command(flatten)]
    pub source: source::Args,
    /// The back end: verilator, verilator:BOARD, model or serial:PATH
    #[arg(long = "on", value_name = "B", default_value_t)]
    pub backend: Backend,
    #[command(flatten)]
    pub files: files::Args,
    /// Chooses the numbers that random() gives [default: a fresh seed, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl Args {
    pub fn load(&self, mut job: Job) -> Result<Run> {
        source::report(&job.built)?;
        self.files.prepare(&mut job)?;
        job.progress = watch::transfer;
        let run = job.load(self.seed)?;
        if let (None, Some(seed)) = (self.seed, run.seed()) {
            console::note(format_args!("seed {seed}; replay it with --seed {seed}"));
        }
        Ok(run)
    }
}
