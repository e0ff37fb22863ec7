//! A [`Bus`] over the Wishbone port of a simulated design.

use troop_bus::{Burst, Bus, Error};

use crate::{Pin, Result, Simulator};

/// Far more clocks than any responder takes; past them the design is taken to be stuck.
const PATIENCE: u32 = 1024;

/// A wait reads ever more rarely, up to once in this many clocks.
const LONGEST_PAUSE: u64 = 256;

/// The initiator for a design whose top has a Wishbone responder called `wb`.
pub struct Wishbone {
    simulator: Simulator,
    cyc: Pin,
    stb: Pin,
    we: Pin,
    adr: Pin,
    dat_w: Pin,
    dat_r: Pin,
    ack: Pin,
}

impl Wishbone {
    /// Takes over the simulator's `wb_*` pins and its clock.
    pub fn new(simulator: Simulator) -> Result<Self> {
        let pin = |name| simulator.pin(&format!("wb_{name}"));
        let [cyc, stb, we, adr] = [pin("cyc")?, pin("stb")?, pin("we")?, pin("adr")?];
        let [dat_w, dat_r, ack] = [pin("dat_w")?, pin("dat_r")?, pin("ack")?];
        Ok(Self { simulator, cyc, stb, we, adr, dat_w, dat_r, ack })
    }

    /// The simulator, for its other pins, its clock count and its waveform.
    pub fn simulator(&mut self) -> &mut Simulator {
        &mut self.simulator
    }

    fn request(&mut self, standing: bool) {
        self.simulator.poke(self.cyc, standing.into());
        self.simulator.poke(self.stb, standing.into());
    }

    fn access(&mut self, address: u32, written: Option<u32>) -> troop_bus::Result<u32> {
        self.request(true);
        self.simulator.poke(self.we, written.is_some().into());
        self.simulator.poke(self.adr, (address / 4).into());
        self.simulator.poke(self.dat_w, written.unwrap_or(0).into());
        self.simulator.settle();
        let answer = (0..PATIENCE).find_map(|_| {
            let (ack, word) = (self.simulator.peek(self.ack), self.simulator.peek(self.dat_r));
            self.simulator.tick(1);
            (ack != 0).then_some(word as u32)
        });
        self.request(false);
        answer.ok_or_else(|| {
            Error::Link(format!(
                "the design did not answer at {address:#010x} in {PATIENCE} clocks"
            ))
        })
    }
}

impl Bus for Wishbone {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        for burst in bursts {
            match burst {
                Burst::Read(address, step, words) => {
                    for (index, word) in words.iter_mut().enumerate() {
                        *word = self.access(step.address(*address, index), None)?;
                    }
                }
                Burst::Write(address, step, words) => {
                    for (index, word) in words.iter().enumerate() {
                        self.access(step.address(*address, index), Some(*word))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        let start = self.simulator.clocks();
        loop {
            let word = self.access(address, None)?;
            if word & mask == value {
                return Ok(Some(word));
            }
            let waited = self.simulator.clocks() - start;
            if waited >= clocks {
                return Ok(None);
            }
            self.simulator.tick((waited / 8).min(LONGEST_PAUSE).min(clocks - waited));
        }
    }
}
