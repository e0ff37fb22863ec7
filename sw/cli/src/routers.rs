//! The option by which `troop net status` and `troop wave` learn what a status word does not say: which
//! of the two networks with two stages it has crossed.

use troop_spec::net::{Status, Topology};

use crate::console::Usage;

#[derive(clap::Args)]
#[group(id = "routers")]
pub struct Args {
    /// Takes two stages for those of a `cluster` board, not those of 16 stations
    #[arg(long)]
    cluster_board: bool,
}

/// Whether the word could have come from a `cluster` board.
pub fn fits_board(word: Status, stages: u32) -> bool {
    stages == Topology::BOARD.stages()
        && word.source().max(word.destination()) < Topology::BOARD.stations()
}

impl Args {
    /// The network that `word` has crossed, if there is one of so many stages.
    pub fn topology(
        &self,
        word: Status,
        stages: u32,
        is_known_board: bool,
    ) -> Result<Option<Topology>, Usage> {
        let is_of_board =
            stages == Topology::BOARD.stages() && word.source() < Topology::BOARD.stations();
        match stages {
            _ if self.cluster_board && !is_of_board => Err(Usage(format!(
                "a `cluster` board has 2 stages and stations 0 to 4, and the word {word} is from station {} \
                 over {stages}; leave out --cluster-board",
                word.source()
            ))),
            _ if is_of_board && (self.cluster_board || is_known_board) => Ok(Some(Topology::BOARD)),
            0 => Ok(Some(Topology::PAIR)),
            _ => Ok(Topology::of_stages(stages).ok()),
        }
    }
}
