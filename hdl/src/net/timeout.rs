//! How long one end of a dialogue waits for a host.

use rust_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub struct Timeout {
    pub clock: Signal<In, Clock>,
    pub waiting: Signal<In, Bit>,
    pub power: Signal<In, Bits<5>>,
    /// `waiting` has been high for two to that power clocks.
    pub expired: Signal<Out, Bit>,
    waited: DFF<Bits<32>>,
    over: DFF<Bit>,
}

impl Logic for Timeout {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waited, over);
        self.waited.d.next = 0.into();
        self.over.d.next = false;
        if self.waiting.val() {
            self.waited.d.next = self.waited.q.val() + 1;
            self.over.d.next = self.waited.q.val().get_bit(self.power.val().index());
        }
        self.expired.next = self.over.q.val();
    }
}
