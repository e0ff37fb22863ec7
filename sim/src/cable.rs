//! WAPERS ports under Verilator, each on its own clock, joined by a [`Wire`].

use std::sync::Arc;

use parking_lot::FairMutex;
use troop_bus::{Burst, Bus};
use troop_hdl::{Wapers, emit::emit};

use crate::{
    Clash, Clocks, Options, Pin, Result, Simulator, Wire, Wiring, known,
    wishbone::{PATIENCE, Pins, no_answer, poll},
};

/// The first port's clock. The others' are up to a third slower.
const CLOCK_HZ: f64 = 100e6;
const SPREAD: f64 = 0.5;

/// Ports on one cable. All their clocks run inside any port's calls.
pub struct Cable(Arc<FairMutex<Bench>>);

struct Bench {
    ports: Vec<Simulator>,
    /// These are the same for every port.
    wb: Pins,
    pads: [Pin; 5],
    wire: Wire,
    clocks: Clocks,
}

impl Bench {
    /// Runs to just past the next edge of one port's clock.
    fn tick(&mut self, port: usize) {
        let [pulls, speaks, byte, lines, bus] = self.pads;
        loop {
            let (time, at) = self.clocks.edge();
            let (simulator, [line_levels, bus_levels, _]) =
                (&mut self.ports[at], self.wire.sense(time, at));
            simulator.poke(lines, line_levels);
            simulator.poke(bus, bus_levels);
            simulator.tick(1);
            let said = (simulator.peek(speaks) != 0).then(|| simulator.peek(byte));
            self.wire.drive(time, at, simulator.peek(pulls), said, None);
            if at == port {
                return;
            }
        }
    }

    fn access(
        &mut self,
        port: usize,
        address: u32,
        written: Option<u32>,
    ) -> troop_bus::Result<u32> {
        self.wb.present(&mut self.ports[port], Some((address, written)));
        let answer = (0..PATIENCE).find_map(|_| {
            let answer = self.wb.answer(&self.ports[port]);
            self.tick(port);
            answer
        });
        self.wb.present(&mut self.ports[port], None);
        answer.ok_or_else(|| no_answer(address))
    }
}

impl Cable {
    /// Powers the ports up, after building one if it is not in the cache.
    pub fn new(ports: usize, wiring: &Wiring, options: &Options) -> Result<Self> {
        let port = || known::simulator("wapers", || emit(Wapers::usual(), "wapers"), options);
        let first = port()?;
        let [pulls, speaks, byte, lines, bus] =
            ["drive_pulls", "drive_speaks", "drive_byte", "sense_lines", "sense_bus"]
                .map(|it| first.pin(it));
        let (wb, pads) = (Pins::of(&first, "wb")?, [pulls?, speaks?, byte?, lines?, bus?]);
        let (wire, clocks) =
            (Wire::new(ports, wiring), Clocks::new(vec![CLOCK_HZ; ports.max(1)], SPREAD));
        let ports =
            [Ok(first)].into_iter().chain((1..ports).map(|_| port())).collect::<Result<_>>()?;
        let mut bench = Bench { ports, wb, pads, wire, clocks };
        // The synchronisers fill.
        (0..4).for_each(|_| bench.tick(0));
        Ok(Self(Arc::new(FairMutex::new(bench))))
    }

    /// A bus to one port, which takes every address for one of its own.
    pub fn port(&self, number: usize) -> impl Bus + use<> {
        Port(self.0.clone(), number)
    }

    /// The rising edges that one port's clock has had.
    pub fn clocks(&self, port: usize) -> u64 {
        self.0.lock().ports[port].clocks()
    }

    /// The moments at which two drivers have disagreed, since the last call.
    pub fn take_clashes(&self) -> Vec<Clash> {
        self.0.lock().wire.take_clashes()
    }
}

struct Port(Arc<FairMutex<Bench>>, usize);

impl Bus for Port {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        let mut bench = self.0.lock();
        troop_bus::word_by_word(bursts, |address, written| bench.access(self.1, address, written))
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        poll(mask, value, clocks, |pause| {
            let mut bench = self.0.lock();
            let start = bench.ports[self.1].clocks();
            (0..pause).for_each(|_| bench.tick(self.1));
            Ok((bench.access(self.1, address, None)?, bench.ports[self.1].clocks() - start))
        })
    }
}
