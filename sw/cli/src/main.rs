//! The `troop` command: one file a subcommand, each of which parses, calls and prints.

mod console;
mod regs;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use console::{ClosedPipe, Usage};

/// An open parallel computer whose hardware is written in Rust.
#[derive(Parser)]
#[command(name = "troop", version)]
enum Command {
    Regs(regs::Args),
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Regs(args) => regs::execute(args),
    }
}

fn main() -> ExitCode {
    match execute(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<ClosedPipe>() => ExitCode::SUCCESS,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}
