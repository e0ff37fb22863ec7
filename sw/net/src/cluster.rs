//! What a network offers beyond its stations' registers: a clock, and faults.

use troop_bus::Bus;
use troop_spec::net::Topology;

use crate::{Faults, Settings};

/// Stations on a network. Simulated ones share one clock, which runs only inside calls.
pub trait Cluster: Send + Sync {
    /// Its wiring.
    fn topology(&self) -> Topology;

    /// How many of its places have a station, from the first.
    fn stations(&self) -> u32 {
        self.topology().stations()
    }

    /// What suits the station in place `number`.
    fn settings(&self, number: u32) -> Settings {
        Settings::on(self.topology(), number)
    }

    /// The bus of the station in place `number`.
    ///
    /// # Panics
    ///
    /// If there is no such place.
    fn station(&self, number: u32) -> Box<dyn Bus>;

    /// The same, but its writes may return before they are made, so that one thread can keep many
    /// stations at work. They are made in order as the clock runs, and before any read there.
    fn eager_station(&self, number: u32) -> Box<dyn Bus> {
        self.station(number)
    }

    /// Reads the same words at every station, in as few clocks as it can.
    fn read_all(&self, address: u32, words: usize) -> troop_bus::Result<Vec<Vec<u32>>> {
        let read = |number| {
            let mut found = vec![0; words];
            self.station(number).read(address, &mut found).map(|()| found)
        };
        (0..self.stations()).map(read).collect()
    }

    /// Replaces a simulated network's faults.
    fn inject(&self, faults: Faults);

    /// Tells of the moments at which two drivers of a simulated WAPERS bus have disagreed, since the last call.
    fn take_clashes(&self) -> Vec<String> {
        Vec::new()
    }

    /// The clocks since power-up.
    fn clocks(&self) -> u64;

    /// Lets the clock run.
    fn run(&self, clocks: u64);
}
