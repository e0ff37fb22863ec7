//! `troop link`.

use std::path::PathBuf;

use anyhow::Result;

use crate::{source, targets};

/// Joins .iar modules into a .zex program
#[derive(clap::Args)]
pub struct Args {
    /// The modules, of which one has the main program
    #[arg(value_name = "MODULE.iar", required = true)]
    modules: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "OUT.zex")]
    output: PathBuf,
}

pub fn execute(Args { modules, output }: Args) -> Result<()> {
    let mut named = Vec::new();
    for path in &modules {
        targets::check([&output], Some(path))?;
        named.push((path.display().to_string(), source::read_module(path)?));
    }
    targets::write(&output, &troop_object::link(&named)?.to_bytes())
}
