//! `troop regs`.

use anyhow::Result;

use crate::console;

/// Prints the register map
#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> Result<()> {
    for register in troop_spec::map::BLOCKS.iter().flat_map(|block| block.registers) {
        console::println(format_args!("{:#010x} {}", register.address, register.name))?;
    }
    Ok(())
}
