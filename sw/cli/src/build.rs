//! `troop build`.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    console::{self, Usage},
    source, targets,
};

/// Compiles a TAO program to a .zex file
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    /// The file to write
    #[arg(short, long, value_name = "OUT.zex", required_unless_present = "listing")]
    output: Option<PathBuf>,
    /// Prints the instructions beside their source
    #[arg(long)]
    listing: bool,
}

pub fn execute(Args { source, output, listing }: Args) -> Result<()> {
    if source.is_zex() {
        let shown = source.path.display();
        return Err(Usage(format!("{shown} is compiled already; give its .tao source")).into());
    }
    targets::check(&output, Some(&source.path))?;
    let (compiled, _) = source.compile()?;
    if let Some(output) = output {
        targets::write(&output, &compiled.program.to_bytes())?;
    }
    if listing { console::print(compiled.listing()) } else { Ok(()) }
}
