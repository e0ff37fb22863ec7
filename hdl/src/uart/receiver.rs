//! From a serial line to bytes.

use rust_hdl::prelude::*;

use super::ticker::Ticker;

/// It cannot be held up: each byte is shown once.
#[derive(LogicBlock, Default)]
pub struct Receiver {
    pub clock: Signal<In, Clock>,
    /// Already synchronised to the clock.
    pub line: Signal<In, Bit>,
    /// Stands from `valid` for four clocks at least.
    pub data: Signal<Out, Bits<8>>,
    /// For one clock: a byte has come.
    pub valid: Signal<Out, Bit>,
    /// For one clock: a byte had no stop bit.
    pub broken: Signal<Out, Bit>,
    pub busy: Signal<Out, Bit>,
    ticker: Ticker,
    before: DFF<Bit>,
    receiving: DFF<Bit>,
    /// A one for each bit sampled, the start bit included.
    sampled: DFF<Bits<9>>,
    shifter: DFF<Bits<8>>,
    whole: DFF<Bit>,
    unstopped: DFF<Bit>,
}

impl Receiver {
    pub fn new(clocks_per_bit: f64) -> Self {
        Self { ticker: Ticker::new(clocks_per_bit), ..Self::default() }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ticker);
        dff_setup!(self, clock, before, receiving, sampled, shifter, whole, unstopped);
        self.ticker.hold.next = !self.receiving.q.val();
        self.before.d.next = self.line.val();
        self.whole.d.next = false;
        self.unstopped.d.next = false;
        if !self.receiving.q.val() {
            self.receiving.d.next = self.before.q.val() & !self.line.val();
            self.sampled.d.next = 0.into();
        } else if self.ticker.tick.val() {
            self.sampled.d.next = (self.sampled.q.val() << 1) | 1;
            if !self.sampled.q.val().get_bit(0) {
                // A start bit that does not last was a glitch.
                self.receiving.d.next = !self.line.val();
            } else if self.sampled.q.val().get_bit(8) {
                self.receiving.d.next = false;
                self.whole.d.next = self.line.val();
                self.unstopped.d.next = !self.line.val();
            } else {
                self.shifter.d.next = (self.shifter.q.val() >> 1).replace_bit(7, self.line.val());
            }
        }
        self.data.next = self.shifter.q.val();
        self.valid.next = self.whole.q.val();
        self.broken.next = self.unstopped.q.val();
        self.busy.next = self.receiving.q.val();
    }
}
