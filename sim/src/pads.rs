//! Where a simulated design meets a [`Wire`].

use crate::{Pin, Result, Simulator, Wire};

/// The pins of a WAPERS port, or of a board's header, which also has the network's.
#[derive(Clone, Copy)]
pub struct Pads {
    pulls: Pin,
    speaks: Pin,
    byte: Pin,
    lines: Pin,
    bus: Pin,
    tx: Option<Pin>,
    rx: Option<Pin>,
}

impl Pads {
    /// Those whose outputs' names begin with `drive`, and whose inputs' begin with `sense`.
    pub fn of(simulator: &Simulator, drive: &str, sense: &str) -> Result<Self> {
        let output = |name| simulator.pin(&format!("{drive}_{name}"));
        let input = |name| simulator.pin(&format!("{sense}_{name}"));
        let [pulls, speaks, byte] = [output("pulls")?, output("speaks")?, output("byte")?];
        let (lines, bus) = (input("lines")?, input("bus")?);
        Ok(Self { pulls, speaks, byte, lines, bus, tx: output("tx").ok(), rx: input("rx").ok() })
    }

    /// Before a clock's edge: gives the inputs the levels at `tap`.
    pub fn sense(&self, simulator: &mut Simulator, wire: &Wire, time: u64, tap: usize) {
        let pins = [self.lines, self.bus].into_iter().chain(self.rx);
        pins.zip(wire.sense(time, tap)).for_each(|(pin, levels)| simulator.poke(pin, levels));
    }

    /// After it: drives `tap` as the outputs say.
    pub fn drive(&self, simulator: &Simulator, wire: &mut Wire, time: u64, tap: usize) {
        let byte = (simulator.peek(self.speaks) != 0).then(|| simulator.peek(self.byte));
        let tx = self.tx.map(|pin| simulator.peek(pin));
        wire.drive(time, tap, simulator.peek(self.pulls), byte, tx);
    }
}
