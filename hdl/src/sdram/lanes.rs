//! Keeps the data in step with the commands. An order waits here for the beat that it asked for, and
//! a beat that is read is marked when it comes back.

use rust_hdl::prelude::*;
use troop_spec::{
    map::sdram::LEAST_LATENCY,
    sdram::{Chip, TAKE_LATENCY},
};

use super::Order;
use crate::parts::{Parameter, Stage};

#[derive(LogicBlock, Default)]
pub struct Lanes {
    pub clock: Signal<In, Clock>,
    pub order: Order<In>,
    pub write_data: Signal<In, Bits<32>>,
    /// To the pads' registers.
    pub sent: Order<Out>,
    pub written: Signal<Out, Bits<32>>,
    /// From the pads' registers.
    pub sampled: Signal<In, Bits<32>>,
    /// The clocks that a read takes, beyond the least.
    pub delay: Signal<In, Bits<3>>,
    pub read_valid: Signal<Out, Bit>,
    pub read_data: Signal<Out, Bits<32>>,
    data_mask: Parameter<32>,
    waiting: Stage<Order, { TAKE_LATENCY as usize + 1 }>,
    outgoing: DFF<Bits<32>>,
    incoming: DFF<Bits<32>>,
    /// Bit *n* marks a beat whose READ left the pads *n* edges ago.
    awaited: DFF<Bits<10>>,
    arrived: DFF<Bit>,
}

// `hdl_gen` takes no named constant for a bit's number.
const _: () = assert!(LEAST_LATENCY == 2);

impl Lanes {
    pub fn new(chip: Chip) -> Self {
        Self { data_mask: Parameter::new(chip.data_mask()), ..Self::default() }
    }
}

impl Logic for Lanes {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, waiting, outgoing, incoming, awaited, arrived);
        Order::join(&mut self.order, &mut self.waiting.d);
        self.sent.command.next = self.waiting.q.command.val();
        self.sent.bank.next = self.waiting.q.bank.val();
        self.sent.address.next = self.waiting.q.address.val();
        self.sent.writes.next = self.waiting.q.writes.val();
        self.sent.reads.next = self.waiting.q.reads.val();
        self.outgoing.d.next = self.write_data.val() & self.data_mask.val();
        self.written.next = self.outgoing.q.val();

        self.awaited.d.next =
            (self.awaited.q.val() << 1).replace_bit(0, self.waiting.q.reads.val());
        self.arrived.d.next =
            self.awaited.q.val().get_bits::<8>(2).get_bit(self.delay.val().index());
        self.incoming.d.next = self.sampled.val() & self.data_mask.val();
        self.read_valid.next = self.arrived.q.val();
        self.read_data.next = self.incoming.q.val();
    }
}
