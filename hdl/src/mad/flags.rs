//! The sticky exception flags.

use rust_hdl::prelude::*;

use super::{FlagBits, Steering};
use crate::parts::{Stage, bundle};

bundle! {
    /// Travels beside an operation from clock 4 to clock 12.
    struct Ticket {
        /// Its flags count on this node.
        counts: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct StickyFlags {
    pub clock: Signal<In, Clock>,
    pub steering: Steering<In>,
    /// In clock 4.
    pub enabled: Signal<In, Bit>,
    pub holds: Signal<In, Bit>,
    /// In clock 12: the flags of the multiply-add.
    pub of_normal: Signal<In, FlagBits>,
    pub flags: Signal<Out, FlagBits>,
    /// In clock 13: the operation raised one of the flags that trap.
    pub exception: Signal<Out, Bit>,
    ticket: Stage<Ticket, 8>,
    raised: Signal<Local, FlagBits>,
    sticky: DFF<FlagBits>,
    trapped: DFF<Bit>,
}

impl Logic for StickyFlags {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ticket, sticky, trapped);
        self.ticket.d.counts.next = self.enabled.val()
            & (self.steering.signals.val() | (self.steering.raise.val() & self.holds.val()));
        if !self.ticket.q.counts.val() {
            self.raised.next = 0.into();
        } else if self.steering.normal.val() {
            self.raised.next = self.of_normal.val();
        } else {
            self.raised.next = self.steering.raised.val();
        }
        self.sticky.d.next = self.sticky.q.val() | self.raised.val();
        if self.steering.clear_flags.val() {
            self.sticky.d.next = 0.into();
        }
        self.trapped.d.next = (self.raised.val() & self.steering.trap_flags.val()) != 0;
        self.flags.next = self.sticky.q.val();
        self.exception.next = self.trapped.q.val();
    }
}
