//! `troop net`.

mod status;
mod traffic;

use anyhow::Result;

/// Tries the RN1 network, and explains its status words
#[derive(clap::Subcommand)]
pub enum Command {
    Traffic(traffic::Args),
    Status(status::Args),
}

pub fn execute(command: Command) -> Result<()> {
    match command {
        Command::Traffic(args) => traffic::execute(args),
        Command::Status(args) => status::execute(args),
    }
}
