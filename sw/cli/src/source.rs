//! The program that a command is given, and the options that compile it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ValueHint, value_parser};
use troop_job::source::{Built, Level, Source};
use troop_spec::Mesh;

use crate::{console, values::pair};

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Args {
    /// A .tao, .zas or .zex file, a checkpoint, or the name of an example, such as heat
    #[arg(value_name = "PROG", value_hint = ValueHint::FilePath)]
    path: PathBuf,
    /// The nodes along x, y and z [default: a board's or a .zex file's, else 2x2x2, halved where it does not divide the lattice; more for a large lattice that is run on the model]
    #[arg(long)]
    mesh: Option<Mesh>,
    /// Overrides a `constant`, with an integer such as 1 or a real such as 1.0; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = pair::<String>)]
    constants: Vec<(String, String)>,
    /// Rounds every operation once, in source order
    #[arg(long)]
    strict: bool,
    /// Leaves out the checks of indices
    #[arg(long)]
    unchecked: bool,
    /// 0 to debug, 1 for the least code, 2, or 3 for the fastest [default: the fastest on a board]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// A program memory to fit as a whole, if that can be done [default: that of a board without SDRAM]
    #[arg(long, value_name = "N", conflicts_with = "level")]
    program_words: Option<u32>,
}

impl Args {
    pub fn source(&self) -> Source {
        let mut source = Source::new(&self.path);
        source.constants.clone_from(&self.constants);
        (source.mesh, source.program_words) = (self.mesh, self.program_words);
        (source.strict, source.unchecked) = (self.strict, self.unchecked);
        source.level = self.level.map(|it| Level::ALL[usize::from(it)]);
        source
    }
}

/// Prints what the compiler has had to say.
pub fn report<P>(built: &Built<P>) -> Result<()> {
    built.warnings.iter().for_each(console::note);
    console::print(&built.printed)
}
