//! Makes a late fault stop the Z-CPU after the same word as it would without a node cache.
//!
//! A MAD word *retires* once it is known to have raised no fault. While a fault is possible, no word
//! begins until all but the last [`timing::FAULT_DELAY`] have retired. The faulty one never does, so the
//! Z-CPU comes to wait just where it has to stop. Only a word lost from memory comes with no warning.

use rust_hdl::prelude::*;
use troop_spec::isa::timing;

use super::Index;
use crate::{
    ape::FAULT_ARRIVAL,
    parts::{INDEX_BITS, Stage, bundle, constants},
};

constants! {
    /// The MAD words that may be unretired when a word begins, as counted in the clock 0 before.
    struct Lead {
        idle: Bits<INDEX_BITS> = timing::FAULT_DELAY * timing::CLOCKS_PER_WORD,
        running: Bits<INDEX_BITS> = (timing::FAULT_DELAY - 1) * timing::CLOCKS_PER_WORD,
    }
}

bundle! {
    /// Waits for the faults of a MAD word.
    struct Sent {
        sent: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct FaultGuard {
    pub clock: Signal<In, Clock>,
    pub running: Signal<In, Bit>,
    pub halted: Signal<In, Bit>,
    /// Some exception is to be a fault.
    pub traps: Signal<In, Bit>,
    /// A MAD word with a bad address enters the ring.
    pub strays: Signal<In, Bit>,
    /// One of the Z-CPU's MAD words is in its clock 1 in the mesh.
    pub dispatched: Signal<In, Bit>,
    /// A late fault stands.
    pub late: Signal<In, Bit>,
    /// The Z-CPU must stall on the next clock.
    pub holds: Signal<Out, Bit>,
    /// It is to give up the word for which it stalls.
    pub abandons: Signal<Out, Bit>,
    lead: Lead,
    on_its_way: Stage<Sent, FAULT_ARRIVAL>,
    unretired: DFF<Index>,
    retires: Signal<Local, Bit>,
    wary: DFF<Bit>,
    stops: DFF<Bit>,
}

impl Logic for FaultGuard {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, on_its_way);
        dff_setup!(self, clock, unretired, wary, stops);
        self.on_its_way.d.sent.next = self.dispatched.val();
        self.retires.next = self.on_its_way.q.sent.val() & !self.late.val();
        if self.halted.val() {
            self.unretired.d.next = 0.into();
        } else if self.running.val() & !self.retires.val() {
            self.unretired.d.next = self.unretired.q.val() + 1;
        } else if self.retires.val() & !self.running.val() {
            self.unretired.d.next = self.unretired.q.val() - 1;
        }
        self.wary.d.next = self.traps.val()
            | (!self.halted.val() & (self.wary.q.val() | self.strays.val() | self.late.val()));

        self.holds.next = self.wary.q.val() & (self.unretired.q.val() > self.lead.idle.val());
        if self.running.val() {
            self.holds.next =
                self.wary.q.val() & (self.unretired.q.val() > self.lead.running.val());
        }
        self.stops.d.next =
            self.late.val() & !self.halted.val() & (self.unretired.q.val() > self.lead.idle.val());
        self.abandons.next = self.stops.q.val();
    }
}
