//! `troop doctor`.

use anyhow::{Result, ensure};

use crate::console;

/// Reports which tools are installed, and how to get those that are not
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> Result<()> {
    let findings = troop_sim::checkup();
    findings.iter().try_for_each(console::println)?;
    ensure!(
        !findings.iter().any(troop_sim::Finding::stops_simulation),
        "the hardware cannot be simulated until that is put right; `--on model` needs no tools"
    );
    Ok(())
}
