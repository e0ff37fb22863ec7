//! The `troop` command: one file a subcommand, each of which parses, calls and prints.

mod bench;
mod console;
mod doctor;
mod emit;
mod design;
mod flash;
mod regs;
mod synth;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use console::{ClosedPipe, Usage};

/// An open parallel computer whose hardware is written in Rust.
#[derive(Parser)]
#[command(name = "troop", version)]
enum Command {
    Emit(emit::Args),
    Regs(regs::Args),
    Doctor(doctor::Args),
    Bench(bench::Args),
    Synth(synth::Args),
    Flash(flash::Args),
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Emit(args) => emit::execute(args),
        Command::Regs(args) => regs::execute(args),
        Command::Doctor(args) => doctor::execute(args),
        Command::Bench(args) => bench::execute(args),
        Command::Synth(args) => synth::execute(args),
        Command::Flash(args) => flash::execute(args),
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
