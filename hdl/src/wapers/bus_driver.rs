//! Drives the bus, and lets it go as soon as it reads back otherwise: the *guard*.

use rust_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub struct BusDriver {
    pub clock: Signal<In, Clock>,
    /// The bus, two clocks late.
    pub bus: Signal<In, Bits<8>>,
    /// The further clocks that it may take to follow a change.
    pub settle: Signal<In, Bits<8>>,
    /// Takes `value` as the byte to drive.
    pub load: Signal<In, Bit>,
    pub value: Signal<In, Bits<8>>,
    /// Each of these three outweighs the one before. The last ends, and clears `guarded`.
    pub begin: Signal<In, Bit>,
    pub end: Signal<In, Bit>,
    pub rearm: Signal<In, Bit>,
    pub speaks: Signal<Out, Bit>,
    pub byte: Signal<Out, Bits<8>>,
    pub guarded: Signal<Out, Bit>,
    speaking: DFF<Bit>,
    latch: DFF<Bits<8>>,
    /// The clocks until the bus must show the latch.
    grace: DFF<Bits<9>>,
    tripped: DFF<Bit>,
    clash: Signal<Local, Bit>,
}

impl Logic for BusDriver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, speaking, latch, grace, tripped);
        self.clash.next = self.speaking.q.val()
            & (self.grace.q.val() == 0)
            & (self.bus.val() != self.latch.q.val());
        if self.grace.q.val() != 0 {
            self.grace.d.next = self.grace.q.val() - 1;
        }
        if self.load.val() {
            self.latch.d.next = self.value.val();
        }
        if !self.speaking.q.val() | (self.load.val() & (self.value.val() != self.latch.q.val())) {
            self.grace.d.next = bit_cast::<9, 8>(self.settle.val()) + 2;
        }

        if self.rearm.val() {
            self.speaking.d.next = false;
            self.tripped.d.next = false;
        } else if self.clash.val() {
            self.speaking.d.next = false;
            self.tripped.d.next = true;
        } else if self.end.val() {
            self.speaking.d.next = false;
        } else if self.begin.val() {
            self.speaking.d.next = !self.tripped.q.val();
        }
        self.speaks.next = self.speaking.q.val();
        self.byte.next = self.latch.q.val();
        self.guarded.next = self.tripped.q.val();
    }
}
