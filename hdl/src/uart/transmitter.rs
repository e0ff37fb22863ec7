//! From bytes to a serial line.

use rust_hdl::prelude::*;

use super::ticker::Ticker;

/// Bytes that are offered in time follow each other without a gap.
#[derive(LogicBlock, Default)]
pub struct Transmitter {
    pub clock: Signal<In, Clock>,
    pub data: Signal<In, Bits<8>>,
    /// `data` is on offer. Both must stand until `taken`.
    pub valid: Signal<In, Bit>,
    /// For one clock: the byte has begun.
    pub taken: Signal<Out, Bit>,
    pub line: Signal<Out, Bit>,
    pub busy: Signal<Out, Bit>,
    ticker: Ticker,
    /// The bits on their way, inverted so that the line is high at power-up.
    shifter: DFF<Bits<9>>,
    /// A one for each bit before the stop bit.
    left: DFF<Bits<9>>,
    begun: DFF<Bit>,
}

impl Transmitter {
    pub fn new(clocks_per_bit: f64) -> Self {
        Self { ticker: Ticker::new(clocks_per_bit), ..Self::default() }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ticker);
        dff_setup!(self, clock, shifter, left, begun);
        self.ticker.hold.next = false;
        self.begun.d.next = false;
        if self.ticker.tick.val() {
            self.shifter.d.next = self.shifter.q.val() >> 1;
            self.left.d.next = self.left.q.val() >> 1;
            if self.valid.val() & !self.left.q.val().get_bit(0) {
                self.shifter.d.next = !(bit_cast::<9, 8>(self.data.val()) << 1);
                self.left.d.next = 0x1ff.into();
                self.begun.d.next = true;
            }
        }
        self.taken.next = self.begun.q.val();
        self.line.next = !self.shifter.q.val().get_bit(0);
        self.busy.next = self.left.q.val().get_bit(0);
    }
}
