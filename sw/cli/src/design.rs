//! The options by which `troop synth` and `troop serve` choose a board's design.

use anyhow::Result;
use troop_boards::{Board, Choices, Error, Plan};
use troop_spec::Mesh;

use crate::console::Usage;

#[derive(clap::Args)]
#[group(id = "sizes")]
pub struct Sizes {
    /// The nodes, such as 2x2x2 [default: the most that fit]
    #[arg(long)]
    mesh: Option<Mesh>,
    /// Words of memory on each node
    #[arg(long, value_name = "N")]
    node_words: Option<u32>,
    /// Words of program memory
    #[arg(long, value_name = "N")]
    program_words: Option<u32>,
    /// Words of the Z-CPU's data memory, a power of two
    #[arg(long, value_name = "N")]
    data_words: Option<u32>,
    /// Words of station memory
    #[arg(long, value_name = "N")]
    station_words: Option<u32>,
    /// Keeps the core's memories on the chip, where they are smaller and never stall
    #[arg(long)]
    no_sdram: bool,
}

impl Sizes {
    /// These options, with the clock and baud rate left to the profile.
    pub fn choices(&self, profile: Option<String>) -> Choices {
        let mut choices = Choices::default();
        choices.profile = profile;
        choices.mesh = self.mesh;
        choices.node_words = self.node_words;
        choices.program_words = self.program_words;
        choices.data_words = self.data_words;
        choices.station_words = self.station_words;
        choices.no_sdram = self.no_sdram;
        choices
    }
}

/// A choice that names nothing is wrong usage; one that does not fit is a failure of the job.
fn blame(error: Error) -> anyhow::Error {
    match error {
        Error::Choice(why) => Usage(why).into(),
        other => other.into(),
    }
}

pub fn board(name: &str) -> Result<Board> {
    Board::named(name).map_err(blame)
}

pub fn plan(name: &str, choices: &Choices) -> Result<Plan> {
    Plan::new(board(name)?, choices).map_err(blame)
}
