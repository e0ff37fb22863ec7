//! `troop probe`.

use std::{path::PathBuf, str::FromStr};

use anyhow::{Result, bail};
use troop_afapi::pc;
use troop_backend::Backend;
use troop_verify::probe::{Depth, test_boards};

use crate::console;

/// Identifies boards and tests them and their cable, which stops their programs and overwrites their memories
#[derive(clap::Args)]
pub struct Args {
    /// The boards, as serial:PATH[,PATH…]; or a PC's parallel port, as port:0x378
    #[arg(long, value_name = "BACKEND")]
    on: Subject,
    /// Tries every word of every memory on the FPGA, not a sample; the SDRAM tests itself
    #[arg(long)]
    whole: bool,
}

#[derive(Clone)]
enum Subject {
    Boards(Vec<PathBuf>),
    Port(u16),
}

impl FromStr for Subject {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().strip_prefix("port:") {
            Some(address) => Ok(Self::Port(pc::address(address)?)),
            None => match text.parse()? {
                Backend::Serial(paths) => Ok(Self::Boards(paths)),
                _ => bail!("only a board can be probed: give --on serial:PATH"),
            },
        }
    }
}

pub fn execute(Args { on, whole }: Args) -> Result<()> {
    let depth = if whole { Depth::Whole } else { Depth::Sample };
    match on {
        Subject::Boards(paths) => test_boards(&paths, depth, console::println),
        Subject::Port(_) if whole => {
            bail!(console::Usage("--whole is for a board's memories".into()))
        }
        Subject::Port(base) => console::println(format_args!(
            "{base:#x}: {}",
            pc::survey(&mut pc::DevPort::open(base)?)?
        )),
    }
}
