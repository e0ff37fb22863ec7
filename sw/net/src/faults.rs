//! The faults that can be planted in a simulated network.

use std::str::FromStr;

use troop_spec::net::{PORTS, Router, Socket, Topology};

use crate::{Error, Part, Result};

/// Something wrong with a network. It parses from `router:STAGE.INDEX`, `link:STATION.PORT`, `station:N`
/// or `noise:RATE`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// This router sends nothing, either way.
    Dead(Router),
    /// The link from a station's net-out, by one of its ports, carries nothing.
    Link(u32, u32),
    /// This station answers nothing. It can still send.
    Station(u32),
    /// The chance that a link flips one of its nine bits, in each clock and each direction.
    Noise(f64),
}

impl Fault {
    /// What a [`Diagnosis`](crate::Diagnosis) should name. Noise is in no one part.
    pub fn part(self) -> Option<Part> {
        match self {
            Self::Dead(router) => Some(Part::Router(router)),
            Self::Link(station, port) => Some(Part::Link(Socket::Station(station, port))),
            Self::Station(station) => Some(Part::Station(station)),
            Self::Noise(_) => None,
        }
    }
}

impl FromStr for Fault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse::<u32>().ok();
        let pair = |text: &str| text.split_once('.').and_then(|(a, b)| number(a).zip(number(b)));
        let parse = || match text.trim().to_lowercase().split_once(':')? {
            ("router", place) => {
                pair(place).map(|(stage, index)| Self::Dead(Router { stage, index }))
            }
            ("link", place) => {
                let (station, port) = pair(place)?;
                (port < PORTS as u32).then_some(Self::Link(station, port))
            }
            ("station", station) => number(station).map(Self::Station),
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
    /// For each port, a bit for each station.
    cut_links: [u64; PORTS],
    dead_stations: u64,
}

impl Faults {
    /// Gathers `faults`, and refuses a part that the network does not have.
    pub fn new(topology: Topology, faults: &[Fault], seed: u64) -> Result<Self> {
        let mut all = Self { seed, ..Self::default() };
        let bit = |station: u32| match topology.stations() - 1 {
            last if station > last => Err(Error::NoStation { station, last }),
            _ => Ok(1u64 << station),
        };
        for &fault in faults {
            match fault {
                Fault::Noise(rate) => all.noise = (all.noise + rate).clamp(0.0, 1.0),
                Fault::Station(station) => all.dead_stations |= bit(station)?,
                Fault::Link(station, port) => {
                    *all.cut_links.get_mut(port as usize).ok_or(Error::Fault)? |= bit(station)?;
                }
                Fault::Dead(router) => {
                    let last = Router { stage: topology.stages() - 1, index: topology.width() - 1 };
                    all.dead |=
                        1 << topology.number_of(router).ok_or(Error::NoRouter { router, last })?;
                }
            }
        }
        Ok(all)
    }

    /// Whether the link from that port of a station's net-out is cut.
    pub fn is_cut(&self, station: u32, port: u32) -> bool {
        self.cut_links[port as usize] >> station & 1 == 1
    }

    /// Whether a station answers nothing.
    pub fn is_dead(&self, station: u32) -> bool {
        self.dead_stations >> station & 1 == 1
    }
}
