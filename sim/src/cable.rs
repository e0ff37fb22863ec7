//! WAPERS ports under Verilator, each on its own clock, joined by a [`Wire`].

use std::sync::Arc;

use parking_lot::FairMutex;
use troop_bus::{Burst, Bus};
use troop_hdl::{Wapers, emit::emit};

use crate::{
    Clash, Clocks, Error, Options, Pads, Result, Simulator, Wire, Wiring, known,
    wishbone::{Clocked, Pins, poll},
};

/// The first port's clock. The others' are up to a third slower.
const CLOCK_HZ: f64 = 100e6;
const SPREAD: f64 = 0.5;

/// Ports on one cable. All their clocks run inside any port's calls.
pub struct Cable {
    bench: Arc<FairMutex<Bench>>,
    /// These are the same for every port.
    wb: Pins,
}

struct Bench {
    ports: Vec<Simulator>,
    /// These are the same for every port.
    pads: Pads,
    wire: Wire,
    clocks: Clocks,
}

impl Bench {
    /// Runs to just past the next edge of one port's clock.
    fn tick(&mut self, port: usize) {
        loop {
            let (time, at) = self.clocks.edge();
            let simulator = &mut self.ports[at];
            self.pads.sense(simulator, &self.wire, time, at);
            simulator.tick(1);
            self.pads.drive(simulator, &mut self.wire, time, at);
            if at == port {
                return;
            }
        }
    }
}

/// The bench, as one of its ports sees it.
struct AtPort<'a>(&'a mut Bench, usize);

impl Clocked for AtPort<'_> {
    fn simulator(&mut self) -> &mut Simulator {
        &mut self.0.ports[self.1]
    }

    fn run(&mut self, clocks: u64) {
        (0..clocks).for_each(|_| self.0.tick(self.1));
    }
}

impl Cable {
    /// Powers the ports up, after building one if it is not in the cache.
    pub fn new(ports: usize, wiring: &Wiring, options: &Options) -> Result<Self> {
        if ports == 0 {
            return Err(Error::Design("a cable needs at least one port".into()));
        }
        let port = || known::simulator("wapers", || emit(Wapers::new(0), "wapers"), options);
        let first = port()?;
        let (wb, pads) = (Pins::of(&first, "wb")?, Pads::of(&first, "drive", "sense")?);
        let (wire, clocks) = (Wire::new(ports, wiring), Clocks::new(vec![CLOCK_HZ; ports], SPREAD));
        let ports =
            [Ok(first)].into_iter().chain((1..ports).map(|_| port())).collect::<Result<_>>()?;
        let mut bench = Bench { ports, pads, wire, clocks };
        // The synchronisers fill.
        (0..4).for_each(|_| bench.tick(0));
        Ok(Self { bench: Arc::new(FairMutex::new(bench)), wb })
    }

    /// A bus to one port, which takes every address for one of its own.
    pub fn port(&self, number: usize) -> impl Bus + use<> {
        assert!(number < self.bench.lock().ports.len(), "the cable has no port {number}");
        Port { bench: self.bench.clone(), wb: self.wb, number }
    }

    /// The rising edges that one port's clock has had.
    pub fn clocks(&self, port: usize) -> u64 {
        self.bench.lock().ports[port].clocks()
    }

    /// The moments at which two drivers have disagreed, since the last call.
    pub fn take_clashes(&self) -> Vec<Clash> {
        self.bench.lock().wire.take_clashes()
    }
}

struct Port {
    bench: Arc<FairMutex<Bench>>,
    wb: Pins,
    number: usize,
}

impl Bus for Port {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        let mut bench = self.bench.lock();
        let mut port = AtPort(&mut bench, self.number);
        troop_bus::word_by_word(bursts, |address, written| {
            self.wb.access(&mut port, address, written)
        })
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        poll(mask, value, clocks, |pause| {
            self.wb.read_after(&mut AtPort(&mut self.bench.lock(), self.number), pause, address)
        })
    }
}
