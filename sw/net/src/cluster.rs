//! What a network offers beyond its stations' registers: a clock, and faults.

use std::str::FromStr;

use troop_bus::Bus;
use troop_spec::net::{Router, Topology};

use crate::{Error, Result, Settings};

/// Something wrong with a network. It parses from `router:STAGE.INDEX` or `noise:RATE`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// This router sends nothing, either way.
    Dead(Router),
    /// The chance that a link flips one of its nine bits, in each clock and each direction.
    Noise(f64),
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || match text.trim().to_lowercase().split_once(':')? {
            ("router", place) => {
                let (stage, index) = place.trim().split_once('.')?;
                Some(Self::Dead(Router { stage: stage.parse().ok()?, index: index.parse().ok()? }))
            }
            ("noise", rate) => {
                rate.trim().parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).map(Self::Noise)
            }
            _ => None,
        };
        parse().ok_or(Error::Fault)
    }
}

/// All that is wrong with one network.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Faults {
    /// A bit for each dead router, by its [number](Topology::number_of).
    pub dead: u64,
    /// The sum of the rates of noise.
    pub noise: f64,
    /// Chooses where the noise falls, and the routers' random choices.
    pub seed: u64,
}

impl Faults {
    /// Gathers `faults`, and refuses a router that the network does not have.
    pub fn new(topology: Topology, faults: &[Fault], seed: u64) -> Result<Self> {
        let mut all = Self { seed, ..Self::default() };
        for &fault in faults {
            match fault {
                Fault::Noise(rate) => all.noise = (all.noise + rate).clamp(0.0, 1.0),
                Fault::Dead(router) => {
                    let last = Router { stage: topology.stages() - 1, index: topology.width() - 1 };
                    all.dead |=
                        1 << topology.number_of(router).ok_or(Error::NoRouter { router, last })?;
                }
            }
        }
        Ok(all)
    }
}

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

    /// The clocks since power-up.
    fn clocks(&self) -> u64;

    /// Lets the clock run.
    fn run(&self, clocks: u64);
}
