//! `troop disasm`.

use anyhow::Result;
use troop_job::source::Kind;
use troop_object::Format;

use crate::{console, source};

/// Prints a program or a module as assembly, which `troop build` turns back into the same words
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: source::Args,
}

pub fn execute(Args { source }: Args) -> Result<()> {
    let source = source.source();
    let module = match source.kind() {
        Kind::Built(Format::Iar) => source.module()?.program,
        _ => source.program()?.program.into(),
    };
    console::print(troop_object::asm::disassemble(&module))
}
