//! `troop zz`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use crate::console;

/// Runs plain Zz, without TAO
#[derive(clap::Args)]
pub struct Args {
    /// The Zz source
    file: PathBuf,
}

pub fn execute(Args { file }: Args) -> Result<()> {
    let source =
        troop_zz::read_source(&file).with_context(|| format!("cannot read {}", file.display()))?;
    let (printed, outcome) = troop_zz::run(&source, &file);
    console::print(printed)?;
    outcome.map_err(|error| anyhow!("{}", error.to_string().trim_start_matches("error: ")))
}
