//! `troop completions`.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Command, console};

/// Prints a script that completes commands, as in `source <(troop completions bash)`
#[derive(clap::Args)]
pub struct Args {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn execute(Args { shell }: Args) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "troop", &mut script);
    console::print(String::from_utf8(script)?)
}
