//! `troop board`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use troop_boards::Board;

use crate::{console, design, targets};

/// Lists the boards that come with Troop, or starts the file of another
#[derive(clap::Subcommand)]
pub enum Command {
    /// Lists the boards that come with Troop
    List {
        /// Prints one JSON list
        #[arg(long)]
        json: bool,
    },
    /// Writes DIR/NAME.toml and its files of pins, to be edited; give that file wherever a board is named
    New {
        /// The name of your board: letters, digits, `-` and `_`
        #[arg(value_parser = name)]
        name: String,
        /// The board to start from: one of `troop board list`, or a .toml file
        #[arg(long, value_name = "BOARD")]
        like: String,
        /// The folder for the files
        #[arg(short, long, value_name = "DIR", default_value = ".")]
        output: PathBuf,
    },
}

fn name(text: &str) -> Result<String, &'static str> {
    let is_plain =
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    is_plain.then(|| text.into()).ok_or("give only letters, digits, `-` and `_`")
}

fn profiles(board: &Board) -> Vec<&'static str> {
    board.profiles.iter().map(|it| it.name.into()).collect()
}

pub fn execute(command: Command) -> Result<()> {
    match command {
        Command::List { json: true } => {
            let describe = |it: Board| json!({"name": it.name, "chip": it.chip.name, "profiles": profiles(&it)});
            console::println(Value::from_iter(Board::shipped().map(describe)))
        }
        Command::List { json: false } => Board::shipped().try_for_each(|board| {
            let profiles = profiles(&board).join(", ");
            console::println(format_args!("{:15}{:21}{profiles}", board.name, board.chip.name))
        }),
        Command::New { name, like, output } => {
            let files = design::board(&like)?.template(&name);
            for path in files.iter().map(|(name, _)| output.join(name)) {
                ensure!(!path.exists(), "{} exists already; choose another name", path.display());
            }
            fs::create_dir_all(&output)
                .with_context(|| format!("cannot make {}", output.display()))?;
            files.iter().try_for_each(|(name, text)| {
                targets::write(&output.join(name), text.as_bytes())?;
                console::println(format_args!("Wrote {}", output.join(name).display()))
            })
        }
    }
}
