//! Boards on serial lines, and the network that their cables make.

use std::{path::PathBuf, time::Instant};

use troop_bus::{
    Bus, identify,
    serial::{Serial, Station},
};
use troop_net::{Cluster, Faults, Settings};
use troop_spec::{
    map::header::{DUMMY_CYCLES, STATIONS},
    net::Topology,
};

use crate::Error;

/// A host behind a USB adapter is slow: this is some seconds on either board.
const PATIENCE: u32 = 28;

/// The stations of all the boards, in order.
pub fn stations(paths: &[PathBuf]) -> Result<Vec<Station>, Error> {
    let boards = paths.iter().map(|path| Serial::open(path)?.stations());
    let stations = boards.collect::<Result<Vec<_>, _>>()?.concat();
    if stations.is_empty() { Err(Error::NoPath) } else { Ok(stations) }
}

/// A `cluster`, two `link` boards, or one of each.
pub struct Network {
    topology: Topology,
    /// By their places, which the wiring fixes.
    stations: Vec<(Station, Settings)>,
    clock_hz: u32,
    since: Instant,
}

impl Network {
    /// The first `wanted` stations, or all.
    pub fn of(stations: Vec<Station>, wanted: Option<u32>) -> Result<Self, Error> {
        let ask = |mut station: Station| Ok((station.get(STATIONS)?, station));
        let mut found = stations.into_iter().map(ask).collect::<Result<Vec<_>, Error>>()?;
        found.sort_by_key(|&(on_board, _)| std::cmp::Reverse(on_board));
        let topology = match Vec::from_iter(found.iter().map(|it| it.0))[..] {
            [1, 1] => Topology::PAIR,
            [4, 4, 4, 4] | [4, 4, 4, 4, 1] => Topology::BOARD,
            _ => return Err(Error::NoNetwork),
        };
        let (most, wanted) = (found.len() as u32, wanted.unwrap_or(found.len() as u32));
        if !(2..=most).contains(&wanted) {
            return Err(Error::Stations { wanted, least: 2, most });
        }
        let (clock_hz, mut stations) = (identify(&mut found[0].1)?.clock_hz, Vec::new());
        for (number, (_, mut station)) in (0..wanted).zip(found) {
            let mut settings = Settings::on(topology, number);
            settings.patience = PATIENCE;
            if wanted == topology.stations() {
                settings.dummy_cycles = station.get(DUMMY_CYCLES)?;
            }
            stations.push((station, settings));
        }
        Ok(Self { topology, stations, clock_hz, since: Instant::now() })
    }
}

impl Cluster for Network {
    fn topology(&self) -> Topology {
        self.topology
    }

    fn stations(&self) -> u32 {
        self.stations.len() as u32
    }

    fn station(&self, number: u32) -> Box<dyn Bus> {
        Box::new(self.stations[number as usize].0.clone())
    }

    fn settings(&self, number: u32) -> Settings {
        self.stations[number as usize].1
    }

    fn inject(&self, _: Faults) {}

    fn clocks(&self) -> u64 {
        (self.since.elapsed().as_secs_f64() * f64::from(self.clock_hz)) as u64
    }

    fn run(&self, _: u64) {}
}
