//! A cluster under Verilator. Each station's bus has a queue of accesses, and whichever call makes the
//! clock run moves them all on.

use std::{collections::VecDeque, path::Path, sync::Arc};

use parking_lot::FairMutex;
use troop_bus::{Burst, Bus};
use troop_hdl::emit::emit;
use troop_net::Faults;
use troop_spec::{
    ClusterConfig,
    net::{PORTS, Topology},
};

use crate::{
    Error, Options, Pads, Pin, Result, Simulator, Wire, Wiring, known,
    wishbone::{PATIENCE, Pins, no_answer, poll},
};

/// The time that a clock takes, on the WAPERS wire.
const PICOSECONDS: u64 = 10_000;

/// Stations, their network and their WAPERS ports, as one design running under Verilator.
pub struct Cluster {
    topology: Topology,
    stations: u32,
    engine: Arc<FairMutex<Engine>>,
}

struct Engine {
    simulator: Simulator,
    hosts: Vec<Host>,
    /// The dead routers, the noise and the seed.
    faults: [Pin; 3],
    cut_links: Vec<Pin>,
    dead_stations: Vec<Pin>,
    /// Those of the WAPERS ports.
    pads: Vec<Pads>,
    wire: Wire,
}

struct Host {
    pins: Pins,
    /// Each address, with the word if it is to be written. The first stands on the bus.
    queue: VecDeque<(u32, Option<u32>)>,
    acknowledged: bool,
    /// The clocks for which the first has stood.
    waited: u32,
    words: Vec<u32>,
}

impl Engine {
    fn ask(&mut self, number: usize, accesses: impl Iterator<Item = (u32, Option<u32>)>) {
        let host = &mut self.hosts[number];
        host.queue.extend(accesses);
        host.pins.present(&mut self.simulator, host.queue.front().copied());
    }

    fn tick(&mut self) {
        for host in self.hosts.iter_mut().filter(|host| !host.queue.is_empty()) {
            let answer = host.pins.answer(&self.simulator);
            host.words.extend(answer.filter(|_| host.queue[0].1.is_none()));
            (host.acknowledged, host.waited) = (answer.is_some(), host.waited + 1);
        }
        let (time, taps) = (self.simulator.clocks() * PICOSECONDS, self.pads.iter().enumerate());
        taps.clone().for_each(|(tap, pads)| pads.sense(&mut self.simulator, &self.wire, time, tap));
        self.simulator.tick(1);
        taps.for_each(|(tap, pads)| pads.drive(&self.simulator, &mut self.wire, time, tap));
        for host in self.hosts.iter_mut().filter(|host| host.acknowledged) {
            (host.acknowledged, host.waited) = (false, 0);
            host.queue.pop_front();
            host.pins.present(&mut self.simulator, host.queue.front().copied());
        }
    }

    /// Runs until a station's queue is empty, and gives the words that it has read.
    fn drain(&mut self, number: usize) -> troop_bus::Result<Vec<u32>> {
        while let Some(&(address, _)) = self.hosts[number].queue.front() {
            if self.hosts[number].waited > PATIENCE {
                let host = &mut self.hosts[number];
                (host.queue, host.words, host.waited) = Default::default();
                host.pins.present(&mut self.simulator, None);
                return Err(no_answer(address));
            }
            self.tick();
        }
        self.simulator.check()?;
        Ok(std::mem::take(&mut self.hosts[number].words))
    }

    fn run(&mut self, mut clocks: u64) {
        let is_asked = |host: &Host| !host.queue.is_empty();
        while clocks > 0 && (!self.pads.is_empty() || self.hosts.iter().any(is_asked)) {
            self.tick();
            clocks -= 1;
        }
        self.simulator.tick(clocks);
    }
}

impl Cluster {
    /// Powers a cluster up, after building it if it is not in the cache.
    pub fn new(config: &ClusterConfig, wiring: &Wiring, options: &Options) -> Result<Self> {
        config.check()?;
        let &ClusterConfig { station, stations, cable } = config;
        let topology = station.net.filter(|_| !cable).ok_or_else(|| {
            Error::Design(
                "a simulated cluster needs a network, and only a board has a cable".into(),
            )
        })?;
        let design = || emit(troop_hdl::Cluster::on_bench(config), "cluster");
        let simulator = known::simulator(&format!("{config:?}"), design, options)?;
        let host = |number| {
            let pins = Pins::of(&simulator, &format!("wb_{number}"))?;
            Ok(Host { pins, queue: VecDeque::new(), acknowledged: false, waited: 0, words: vec![] })
        };
        let hosts = (0..stations).map(host).collect::<Result<_>>()?;
        let pin = |name| simulator.pin(&format!("faults_{name}"));
        let faults = [pin("dead")?, pin("noise")?, pin("seed")?];
        let pins = |name, count| -> Result<_> {
            (0..count).map(|index| simulator.pin(&format!("{name}_{index}"))).collect()
        };
        let cut_links = pins("cut_links", PORTS as u32 * stations)?;
        let dead_stations = pins("dead_stations", stations)?;
        let pads = |at| Pads::of(&simulator, &format!("drive_{at}"), &format!("sense_{at}"));
        let pads: Vec<_> =
            (0..stations).filter(|_| station.wapers).map(pads).collect::<Result<_>>()?;
        let wire = Wire::new(pads.len(), wiring);
        let engine = Engine { simulator, hosts, faults, cut_links, dead_stations, pads, wire };
        Ok(Self { topology, stations, engine: Arc::new(FairMutex::new(engine)) })
    }

    /// Begins a waveform, which is complete when the cluster and its stations have been dropped.
    pub fn record(&self, path: &Path) -> Result<()> {
        self.engine.lock().simulator.record(path)
    }

    /// The level of a pin, such as `error_0` or `busy_3`.
    pub fn peek(&self, name: &str) -> Result<u64> {
        let simulator = &self.engine.lock().simulator;
        Ok(simulator.peek(simulator.pin(name)?))
    }

    fn bus(&self, number: u32, eager: bool) -> Box<dyn Bus> {
        assert!(number < self.stations, "the cluster has no station {number}");
        Box::new(Station { engine: self.engine.clone(), number: number as usize, eager })
    }
}

impl troop_net::Cluster for Cluster {
    fn topology(&self) -> Topology {
        self.topology
    }

    fn stations(&self) -> u32 {
        self.stations
    }

    fn station(&self, number: u32) -> Box<dyn Bus> {
        self.bus(number, false)
    }

    fn eager_station(&self, number: u32) -> Box<dyn Bus> {
        self.bus(number, true)
    }

    fn read_all(&self, address: u32, words: usize) -> troop_bus::Result<Vec<Vec<u32>>> {
        let (mut engine, stations) = (self.engine.lock(), 0..self.stations as usize);
        let addresses = (0..words).map(|index| troop_bus::Step::Next.address(address, index));
        for number in stations.clone() {
            engine.ask(number, addresses.clone().map(|address| (address, None)));
        }
        stations.map(|number| engine.drain(number)).collect()
    }

    fn inject(&self, faults: Faults) {
        let noise = (faults.noise * f64::from(1 << 24)).ceil() as u64;
        let seed = faults.seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let engine = &mut *self.engine.lock();
        for (pin, value) in engine.faults.into_iter().zip([faults.dead, noise, seed]) {
            engine.simulator.poke(pin, value);
        }
        for (station, links) in (0..).zip(engine.cut_links.chunks(PORTS)) {
            let dead = engine.dead_stations[station as usize];
            engine.simulator.poke(dead, faults.is_dead(station).into());
            for (port, &link) in (0..).zip(links) {
                engine.simulator.poke(link, faults.is_cut(station, port).into());
            }
        }
    }

    fn take_clashes(&self) -> Vec<String> {
        self.engine.lock().wire.take_clashes().iter().map(ToString::to_string).collect()
    }

    fn clocks(&self) -> u64 {
        self.engine.lock().simulator.clocks()
    }

    fn run(&self, clocks: u64) {
        self.engine.lock().run(clocks);
    }
}

struct Station {
    engine: Arc<FairMutex<Engine>>,
    number: usize,
    eager: bool,
}

impl Bus for Station {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        let mut engine = self.engine.lock();
        for burst in bursts {
            match burst {
                Burst::Read(address, step, words) => {
                    let addresses = (0..words.len()).map(|index| step.address(*address, index));
                    engine.ask(self.number, addresses.map(|address| (address, None)));
                    words.copy_from_slice(&engine.drain(self.number)?);
                }
                Burst::Write(address, step, words) => {
                    let access = |(index, &word)| (step.address(*address, index), Some(word));
                    engine.ask(self.number, words.iter().enumerate().map(access));
                }
            }
        }
        if self.eager { Ok(()) } else { engine.drain(self.number).map(drop) }
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        poll(mask, value, clocks, |pause| {
            let mut engine = self.engine.lock();
            let start = engine.simulator.clocks();
            engine.run(pause);
            engine.ask(self.number, [(address, None)].into_iter());
            Ok((engine.drain(self.number)?[0], engine.simulator.clocks() - start))
        })
    }
}
