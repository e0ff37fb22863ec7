//! A [`Bus`] over the Wishbone port of a simulated design.

use troop_bus::{Burst, Bus, Error};

use crate::{Pin, Result, Simulator};

/// Far more clocks than any responder takes; past them the design is taken to be stuck.
pub(crate) const PATIENCE: u32 = 1024;

/// A wait reads ever more rarely, up to once in this many clocks.
const LONGEST_PAUSE: u64 = 256;

/// The pins of one Wishbone responder.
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

    /// The simulator, for its other pins, its clock count and its waveform.
    pub fn simulator(&mut self) -> &mut Simulator {
        &mut self.simulator
    }

    fn access(&mut self, address: u32, written: Option<u32>) -> troop_bus::Result<u32> {
        self.pins.present(&mut self.simulator, Some((address, written)));
        self.simulator.settle();
        let answer = (0..PATIENCE).find_map(|_| {
            let answer = self.pins.answer(&self.simulator);
            self.simulator.tick(1);
            answer
        });
        self.pins.present(&mut self.simulator, None);
        answer.ok_or_else(|| no_answer(address))
    }
}

impl Bus for Wishbone {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        troop_bus::word_by_word(bursts, |address, written| self.access(address, written))
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        poll(mask, value, clocks, |pause| {
            let start = self.simulator.clocks();
            self.simulator.tick(pause);
            Ok((self.access(address, None)?, self.simulator.clocks() - start))
        })
    }
}
