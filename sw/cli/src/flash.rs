//! `troop flash`.

use std::path::PathBuf;

use anyhow::Result;
use troop_boards::Loading;

use crate::console;

/// Loads a bitstream onto its board, with openFPGALoader
#[derive(clap::Args)]
pub struct Args {
    /// The folder that `troop synth` wrote
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Which of several boards, by a serial device of its own such as /dev/ttyUSB1
    #[arg(long, value_name = "D")]
    device: Option<PathBuf>,
    /// Writes the board's flash memory, so that the design outlasts the power; the iCEBreaker needs it
    #[arg(long)]
    permanent: bool,
    /// Writes that memory even if it is write-protected, as a Colorlight's may be
    #[arg(long, requires = "permanent")]
    unprotect_flash: bool,
}

pub fn execute(args: Args) -> Result<()> {
    let mut loading = Loading::default();
    (loading.device, loading.permanent, loading.unprotect) =
        (args.device, args.permanent, args.unprotect_flash);
    let board = troop_boards::flash(&args.folder, &loading)?;
    let memory = if args.permanent { "'s flash memory" } else { "" };
    console::println(format_args!("Loaded the {board}{memory}. Test it with `troop probe`."))
}
