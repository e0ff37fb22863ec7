//! The part of the MAD that each node has for itself.

use rust_hdl::prelude::*;

use super::{
    Addresses, FlagBits, Steering, bitwise::Bitwise, conditions::Conditions, flags::StickyFlags,
    fma::Pipeline, registers::Port,
};
use crate::parts::Relay;

/// See [`Mad`](super::Mad) for the ports.
#[derive(LogicBlock, Default)]
pub struct Datapath {
    pub clock: Signal<In, Clock>,
    pub addresses: Addresses<In>,
    pub steering: Steering<In>,
    pub store_data: Signal<Out, Bits<32>>,
    pub enabled: Signal<Out, Bit>,
    pub load_data: Signal<In, Bits<32>>,
    pub vote_high: Signal<Out, Bit>,
    pub vote_low: Signal<Out, Bit>,
    pub flags: Signal<Out, FlagBits>,
    /// In clock 13: the operation raised one of the flags that trap.
    pub exception: Signal<Out, Bit>,
    steer: Relay<Steering>,
    /// For A, B, C and R.
    ports: [Port; 4],
    fma: Pipeline,
    bitwise: Bitwise,
    conditions: Conditions,
    sticky: StickyFlags,
    result: Signal<Local, Bits<32>>,
}

impl Logic for Datapath {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, steer, fma, bitwise, conditions, sticky);
        Steering::join(&mut self.steering, &mut self.steer.d);
        Steering::join(&mut self.steer.q, &mut self.bitwise.steering);
        Steering::join(&mut self.steer.q, &mut self.conditions.steering);
        Steering::join(&mut self.steer.q, &mut self.sticky.steering);

        if self.steer.q.normal.val() {
            self.result.next = self.fma.result.val();
        } else {
            self.result.next = self.bitwise.result.val();
        }
        for i in 0..4 {
            self.ports[i].clock.next = self.clock.val();
            Steering::join(&mut self.steer.q, &mut self.ports[i].steering);
            self.ports[i].result.next = self.result.val();
            self.ports[i].load_data.next = self.load_data.val();
        }
        self.ports[0].number.next = self.addresses.a.val();
        self.ports[1].number.next = self.addresses.b.val();
        self.ports[2].number.next = self.addresses.c.val();
        self.ports[3].number.next = self.addresses.store.val();
        self.ports[0].loaded.next = self.steer.q.a_loaded.val();
        self.ports[1].loaded.next = self.steer.q.b_loaded.val();
        self.ports[2].loaded.next = self.steer.q.c_loaded.val();
        self.ports[3].loaded.next = self.steer.q.r_loaded.val();
        self.store_data.next = self.ports[3].value.val();

        self.fma.operands.a.next = self.ports[0].value.val();
        self.fma.operands.b.next = self.ports[1].value.val();
        self.fma.operands.c.next = self.ports[2].value.val();
        self.fma.operands.negate_b.next = self.steer.q.negate_b.val();
        self.fma.operands.negate_c.next = self.steer.q.negate_c.val();

        self.conditions.a.next = self.ports[0].value.val();
        self.conditions.b.next = self.ports[1].value.val();
        self.enabled.next = self.conditions.enabled.val();
        self.vote_high.next = self.conditions.vote_high.val();
        self.vote_low.next = self.conditions.vote_low.val();

        self.bitwise.a.next = self.ports[0].value.val();
        self.bitwise.b.next = self.ports[1].value.val();
        self.bitwise.c.next = self.ports[2].value.val();
        self.bitwise.enabled.next = self.conditions.enabled.val();
        self.bitwise.holds.next = self.conditions.holds.val();

        self.sticky.enabled.next = self.conditions.enabled.val();
        self.sticky.holds.next = self.conditions.holds.val();
        self.sticky.of_normal.next = self.fma.flags.val();
        self.flags.next = self.sticky.flags.val();
        self.exception.next = self.sticky.exception.val();
    }
}
