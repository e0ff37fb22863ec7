//! The options by which `troop launch` and `troop serve` describe a simulated cable.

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
