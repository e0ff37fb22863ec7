//! Carries out a fill, by making the writes that the host would have made. They take turns with the
//! host's own requests, and leave the same five clocks from one request to the next.

use rust_hdl::prelude::*;
use troop_spec::map::ape::FILL_COUNT_BITS;

use super::request::{Numbers, Request};
use crate::parts::bundle;

pub const COUNT_BITS: usize = FILL_COUNT_BITS as usize;

bundle! {
    /// The fill's registers.
    pub struct Fill {
        /// In words, as on the bus.
        address: Bits<30>,
        value: Bits<32>,
        count: Bits<COUNT_BITS>,
        /// Words are still to be written.
        busy: Bit,
        /// The request that stands is the fill's.
        asks: Bit,
        /// The host's request must wait.
        holds_bus: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Filler {
    pub clock: Signal<In, Clock>,
    pub request: Request<In>,
    /// For one clock: the request sets a register.
    pub sets: Signal<In, Bit>,
    pub halt: Signal<In, Bit>,
    /// A request of the host's stands.
    pub host_asks: Signal<In, Bit>,
    /// A request is acknowledged, whoever made it.
    pub done: Signal<In, Bit>,
    pub fill: Fill<Out>,
    of: Numbers,
    address: DFF<Bits<30>>,
    value: DFF<Bits<32>>,
    count: DFF<Bits<COUNT_BITS>>,
    more: DFF<Bit>,
    asks: DFF<Bit>,
    was_done: DFF<Bit>,
    /// One bit for each of the two clocks after a write of the fill's.
    resting: DFF<Bits<2>>,
}

impl Logic for Filler {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, address, value, count, more, asks, was_done, resting);
        self.more.d.next = self.count.q.val() != 0;
        self.was_done.d.next = self.done.val();
        self.resting.d.next = self.resting.q.val() >> 1;
        if self.asks.q.val() {
            if self.done.val() {
                self.asks.d.next = false;
                self.resting.d.next = 3.into();
                self.address.d.next = self.address.q.val() + 1;
            }
        } else if self.more.q.val() & !self.host_asks.val() & !self.was_done.q.val() {
            self.asks.d.next = true;
            self.count.d.next = self.count.q.val() - 1;
        }

        if self.sets.val() {
            if self.request.chosen.val().get_bit(self.of.fill_address.val().index()) {
                self.address.d.next = self.request.value.val().get_bits::<30>(2);
            }
            if self.request.chosen.val().get_bit(self.of.fill_value.val().index()) {
                self.value.d.next = self.request.value.val();
            }
            if self.request.chosen.val().get_bit(self.of.fill_count.val().index()) {
                self.count.d.next = self.request.value.val().get_bits::<COUNT_BITS>(0);
            }
        }
        if self.halt.val() {
            self.count.d.next = 0.into();
            self.more.d.next = false;
        }

        self.fill.address.next = self.address.q.val();
        self.fill.value.next = self.value.q.val();
        self.fill.count.next = self.count.q.val();
        self.fill.busy.next = self.more.q.val() | self.asks.q.val();
        self.fill.asks.next = self.asks.q.val();
        self.fill.holds_bus.next = self.asks.q.val() | self.resting.q.val().get_bit(0);
    }
}
