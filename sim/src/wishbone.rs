//! A [`Bus`] over the Wishbone port of a simulated design.

use troop_bus::{Burst, Bus, Error};
use troop_hdl::{Station, emit::emit};
use troop_spec::StationConfig;

use crate::{Options, Pin, Result, Simulator, known};

/// Far more clocks than any responder takes; past them the design is taken to be stuck.
pub(crate) const PATIENCE: u32 = 1 << 16;

/// A wait reads ever more rarely, up to once in this many clocks.
const LONGEST_PAUSE: u64 = 256;

/// A design whose clock may not be the only one that has to run.
pub(crate) trait Clocked {
    fn simulator(&mut self) -> &mut Simulator;
    /// Runs to just past that many of its rising edges.
    fn run(&mut self, clocks: u64);
}

impl Clocked for Simulator {
    fn simulator(&mut self) -> &mut Simulator {
        self
    }

    fn run(&mut self, clocks: u64) {
        self.tick(clocks);
    }
}

/// The pins of one Wishbone responder.
#[derive(Clone, Copy)]
pub(crate) struct Pins {
    cyc: Pin,
    stb: Pin,
    we: Pin,
    adr: Pin,
    dat_w: Pin,
    dat_r: Pin,
    ack: Pin,
}

impl Pins {
    pub fn of(simulator: &Simulator, port: &str) -> Result<Self> {
        let pin = |name| simulator.pin(&format!("{port}_{name}"));
        let [cyc, stb, we, adr] = [pin("cyc")?, pin("stb")?, pin("we")?, pin("adr")?];
        let [dat_w, dat_r, ack] = [pin("dat_w")?, pin("dat_r")?, pin("ack")?];
        Ok(Self { cyc, stb, we, adr, dat_w, dat_r, ack })
    }

    /// Makes a request stand, or none: an address, with the word if it is to be written.
    pub fn present(&self, simulator: &mut Simulator, request: Option<(u32, Option<u32>)>) {
        simulator.poke(self.cyc, request.is_some().into());
        simulator.poke(self.stb, request.is_some().into());
        if let Some((address, written)) = request {
            simulator.poke(self.we, written.is_some().into());
            simulator.poke(self.adr, (address / 4).into());
            simulator.poke(self.dat_w, written.unwrap_or(0).into());
        }
    }

    /// The word read, in the clock that ends the request.
    pub fn answer(&self, simulator: &Simulator) -> Option<u32> {
        (simulator.peek(self.ack) != 0).then(|| simulator.peek(self.dat_r) as u32)
    }

    /// Makes one request, and runs until it is answered.
    pub fn access(
        &self,
        design: &mut impl Clocked,
        address: u32,
        written: Option<u32>,
    ) -> troop_bus::Result<u32> {
        self.present(design.simulator(), Some((address, written)));
        design.simulator().settle();
        let answer = (0..PATIENCE).find_map(|_| {
            let answer = self.answer(design.simulator());
            design.run(1);
            answer
        });
        self.present(design.simulator(), None);
        design.simulator().check()?;
        answer.ok_or_else(|| no_answer(address))
    }

    /// One read of a [`poll`].
    pub fn read_after(
        &self,
        design: &mut impl Clocked,
        pause: u64,
        address: u32,
    ) -> troop_bus::Result<(u32, u64)> {
        let start = design.simulator().clocks();
        design.run(pause);
        Ok((self.access(design, address, None)?, design.simulator().clocks() - start))
    }
}

pub(crate) fn no_answer(address: u32) -> Error {
    Error::Link(format!("the design did not answer at {address:#010x} in {PATIENCE} clocks"))
}

/// [`Bus::wait`]. `read` lets some clocks pass, reads, and gives the word and the clocks that both took.
pub(crate) fn poll(
    mask: u32,
    value: u32,
    clocks: u64,
    mut read: impl FnMut(u64) -> troop_bus::Result<(u32, u64)>,
) -> troop_bus::Result<Option<u32>> {
    let mut waited = 0;
    loop {
        let (word, took) = read((waited / 8).min(LONGEST_PAUSE).min(clocks - waited))?;
        waited += took;
        if word & mask == value {
            return Ok(Some(word));
        }
        if waited >= clocks {
            return Ok(None);
        }
    }
}

/// The initiator for a design whose top has a Wishbone responder called `wb`.
pub struct Wishbone {
    simulator: Simulator,
    pins: Pins,
}

impl Wishbone {
    /// Takes over the simulator's `wb_*` pins and its clock.
    pub fn new(simulator: Simulator) -> Result<Self> {
        Ok(Self { pins: Pins::of(&simulator, "wb")?, simulator })
    }

    /// Powers a station up, after building it if it is not in the cache.
    pub fn station(config: &StationConfig, options: &Options) -> Result<Self> {
        config.check()?;
        let design = || emit(Station::new(config), "station");
        Self::new(known::simulator(&format!("station {config:?}"), design, options)?)
    }

    /// The simulator, for its other pins, its clock count and its waveform.
    pub fn simulator(&mut self) -> &mut Simulator {
        &mut self.simulator
    }
}

impl Bus for Wishbone {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        troop_bus::word_by_word(bursts, |address, written| {
            self.pins.access(&mut self.simulator, address, written)
        })
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        poll(mask, value, clocks, |pause| self.pins.read_after(&mut self.simulator, pause, address))
    }
}
