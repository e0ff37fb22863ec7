//! Marks the bits of a serial line. A bit need not last a whole number of clocks.

use rust_hdl::prelude::*;

use crate::parts::Parameter;

/// One bit's time, in the units of the phase.
const TURN: u32 = 1 << 16;

#[derive(LogicBlock, Default)]
pub struct Ticker {
    pub clock: Signal<In, Clock>,
    /// Stops it. Let go on the clock after an edge, it ticks in the middle of each bit.
    pub hold: Signal<In, Bit>,
    pub tick: Signal<Out, Bit>,
    step: Parameter<17>,
    middle: Parameter<17>,
    /// The top bit is the last sum's carry.
    phase: DFF<Bits<17>>,
}

impl Ticker {
    pub fn new(clocks_per_bit: f64) -> Self {
        let step = (f64::from(TURN) / clocks_per_bit).round() as u32;
        // Two clocks go in seeing the edge and in registering the tick.
        let middle = (TURN / 2 + 2 * step).min(TURN - 1);
        Self { step: Parameter::new(step), middle: Parameter::new(middle), ..Self::default() }
    }
}

impl Logic for Ticker {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, phase);
        self.phase.d.next = (self.phase.q.val() & 0xffff) + self.step.val();
        if self.hold.val() {
            self.phase.d.next = self.middle.val();
        }
        self.tick.next = self.phase.q.val().get_bit(16);
    }
}
