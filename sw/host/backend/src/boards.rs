//! Boards on serial lines, and the network that their cables make.

use std::{path::PathBuf, time::Instant};

use troop_bus::{
    Bus, identify,
    serial::{Serial, Station},
};
use troop_net::{Cluster, Faults, Settings};
use troop_spec::{StationConfig, map::header::DUMMY_CYCLES, net::Topology};

use crate::Error;

/// A host behind a USB adapter is slow: this is some seconds on either board.
const PATIENCE: u32 = 28;

/// The stations of each board, in order.
pub fn boards(paths: &[PathBuf]) -> Result<Vec<Vec<Station>>, Error> {
    let boards = paths.iter().map(|path| Ok(Serial::open(path)?.stations()?));
    if paths.is_empty() { Err(Error::NoPath) } else { boards.collect() }
}

/// One board's network, and perhaps a board of one station at the end of its cable.
pub struct Network {
    topology: Topology,
    /// By their places, which the wiring fixes.
    stations: Vec<(Station, Settings)>,
    clock_hz: u32,
    since: Instant,
}

impl Network {
    /// The first `wanted` of `found`, or all. They must be in the order of their places.
    pub fn of(mut found: Vec<Station>, wanted: Option<u32>) -> Result<Self, Error> {
        let StationConfig { net, clock_hz, .. } = identify(&mut found[0])?;
        let topology = net.ok_or(Error::NoNetwork)?;
        let fits = match &mut found[topology.stations() as usize - 1..] {
            [] => topology != Topology::PAIR,
            [cabled] => identify(cabled)?.net == Some(Topology::PAIR),
            _ => false,
        };
        if !fits {
            return Err(Error::NoNetwork);
        }
        let (most, wanted) = (found.len() as u32, wanted.unwrap_or(found.len() as u32));
        if !(2..=most).contains(&wanted) {
            return Err(Error::Stations { wanted, least: 2, most });
        }
        let mut stations = Vec::new();
        for (number, mut station) in (0..wanted).zip(found) {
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
