//! `troop flash`.

use std::path::PathBuf;

use anyhow::Result;

use crate::console;

/// Loads a bitstream onto its board, with openFPGALoader
#[derive(clap::Args)]
pub struct Args {
    /// The folder that `troop synth` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Which of several boards, such as /dev/ttyUSB1
    #[arg(long, value_name = "D")]
    device: Option<PathBuf>,
    /// Writes the board's flash memory, so that the design outlasts the power
    #[arg(long)]
    permanent: bool,
}

pub fn execute(args: Args) -> Result<()> {
    let board = troop_boards::flash(&args.folder, args.device.as_deref(), args.permanent)?;
    console::println(format_args!("Loaded the {}. Test it with `troop probe`.", board.name))
}
