//! The options by which `troop launch` and `troop serve` describe a simulated cable.

use troop_sim::Wiring;

#[derive(clap::Args)]
#[group(id = "wiring")]
pub struct Args {
    /// The nanoseconds that the simulated wire takes to rise [default: 25]
    #[arg(long, value_name = "NS", value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub rise: Option<u32>,
    /// Leaves the 8-bit bus out of the simulated cable
    #[arg(long)]
    pub five_wires: bool,
}

impl Args {
    pub fn wiring(&self) -> Wiring {
        let mut wiring = Wiring::default();
        (wiring.rise_ns, wiring.five_wires) =
            (self.rise.unwrap_or(wiring.rise_ns), self.five_wires);
        wiring
    }
}
