//! What `troop run` and `troop debug` share: a program on a station, with its inputs in place.

use std::path::PathBuf;

use anyhow::Result;
use troop_job::{Backend, Job, Request, Run, Source};

use super::files;
use crate::{source, targets};

#[derive(clap::Args)]
#[group(id = "load")]
pub struct Args {
    #[command(flatten)]
    pub source: source::Args,
    /// The back end: verilator, model or serial:PATH
    #[arg(long = "on", value_name = "B", default_value_t)]
    pub backend: Backend,
    #[command(flatten)]
    pub files: files::Args,
    /// Chooses the numbers that random() gives
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Args {
    /// Finds out that these and the `others` can be written. Only an `--out` may replace an `--in`.
    pub fn check_targets<'a>(
        &'a self,
        source: &Source,
        others: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> Result<()> {
        self.files.sources().try_for_each(|input| targets::check(others.clone(), Some(input)))?;
        targets::check(self.files.targets().chain(others), Some(&source.path))
    }

    pub fn load(&self, source: &Source, request: Request) -> Result<Run> {
        let job = Job::new(source, &self.backend, request)?;
        source::report(&job.built)?;
        let inputs = self.files.read(&job.built.program)?;
        let mut run = job.load(self.seed)?;
        inputs.iter().try_for_each(|(name, array)| run.machine.write(name, array))?;
        Ok(run)
    }
}
