//! `troop build`.

use std::path::PathBuf;

use anyhow::Result;
use troop_job::{
    Paths, Role,
    source::{Built, Kind, Listing},
};
use troop_object::{Format, Module, Program};

use crate::{
    console::{self, Usage},
    source, targets,
};

/// Compiles TAO, or assembles a .zas file, to a .zex program or a .iar module
#[derive(clap::Args)]
#[command(mut_arg("path", |it| it.help("A .tao or .zas file, or the name of an example, such as heat")))]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
    /// The file to write: a module if its name ends in .iar
    #[arg(short, long, value_name = "OUT.zex", required_unless_present = "listing")]
    output: Option<PathBuf>,
    /// Prints each line's cycles, each loop's share of the peak, and the instructions
    #[arg(long)]
    listing: bool,
}

pub fn execute(Args { source, output, listing }: Args) -> Result<()> {
    let source = source.source();
    if let Kind::Built(_) = source.kind() {
        let shown = source.path.display();
        return Err(Usage(format!("{shown} is compiled already; give its .tao source")).into());
    }
    output.iter().try_for_each(|output| targets::check_extension(output, &["zex", "iar"]))?;
    targets::check(&output, Some(&source.path))?;
    let listed = match output.as_deref().map(Kind::named) {
        Some(Kind::Built(Format::Iar)) => keep(source.module()?, Module::to_bytes, output)?,
        _ => keep(source.program()?, Program::to_bytes, output)?,
    };
    if listing { console::print(listed()) } else { Ok(()) }
}

fn keep<P: AsRef<Program>>(
    built: Built<P>,
    encode: fn(&P) -> Vec<u8>,
    output: Option<PathBuf>,
) -> Result<Listing> {
    source::report(&built)?;
    if let Some(output) = output {
        let mut paths = Paths::default();
        paths.add(Role::Input, &built.program.as_ref().files)?;
        paths.add(Role::Output, [&output])?;
        targets::write(&output, &encode(&built.program))?;
    }
    Ok(built.listing)
}
