//! `troop disasm`.

use anyhow::Result;
use troop_object::Format;

use crate::{
    console,
    source::{self, Kind},
};

/// Prints a program or a module as assembly, which `troop build` turns back into the same words
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
}

pub fn execute(Args { source }: Args) -> Result<()> {
    let module = match source::kind(&source.path) {
        Kind::Built(Format::Iar) => source::read_module(&source.path)?,
        _ => source.program()?.program.into(),
    };
    console::print(troop_asm::disassemble(&module))
}
