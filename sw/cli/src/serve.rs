//! `troop serve`.

use std::{
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use troop_boards::BOARDS;
use troop_bringup::serve::{Board, Terminal};
use troop_sim::Options;

use crate::{console, design};

/// Simulates a board down to its UART pins, behind a pseudo-terminal, until it is interrupted
#[derive(clap::Args)]
pub struct Args {
    /// ulx3s-85f, colorlight-i9 or icebreaker
    #[arg(long, value_name = "NAME", default_value = BOARDS[0].name)]
    board: String,
    #[command(flatten)]
    design: design::Args,
    /// Becomes a symbolic link to the terminal once the board is ready
    #[arg(long, value_name = "LINK")]
    pty: PathBuf,
}

pub fn execute(args: Args) -> Result<()> {
    let (plan, link) = (design::plan(&args.board, &args.design.choices())?, args.pty.display());
    let cannot = || format!("cannot make the link {link}");
    let terminal = Terminal::new(&args.pty).with_context(cannot)?;
    let options = Options { notify: Some(|line| console::note(line)), ..Options::default() };
    let mut board = Board::new(&plan, &options)?;

    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    let device = terminal.publish().with_context(cannot)?.display();
    console::note(format_args!("serving a simulated {} at {link} ({device})", plan.board.name));
    board.serve(&terminal, &stop).context("the terminal has failed")
}
