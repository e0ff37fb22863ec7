//! The option by which `troop net status` and `troop wave` learn what a status word does not say: which
//! of the two networks with two stages it has crossed.

use troop_spec::net::Topology;

#[derive(clap::Args)]
#[group(id = "routers")]
pub struct Args {
    /// Takes two stages for those of a `cluster` board, not those of 16 stations
    #[arg(long)]
    cluster_board: bool,
}

impl Args {
    /// The network of so many stages, if there is one.
    pub fn topology(&self, stages: u32) -> Option<Topology> {
        let board = Some(Topology::BOARD).filter(|it| self.cluster_board && it.stages() == stages);
        board.or(Topology::of_stages(stages).ok())
    }
}
