//! Says when a request on the bus may act.
//!
//! A write to node memory joins the node cache's entries, and is acknowledged while it waits there. So
//! whatever could tell, or could change what that write does, waits until the cache is quiet.

use rust_hdl::prelude::*;

use super::{Address, words::Need};
use crate::parts::bundle;

bundle! {
    /// A request that has been decoded.
    pub struct Petition {
        /// Until the clock after it is admitted.
        stands: Bit,
        /// It only reads a register, or finds the core at work.
        harmless: Bit,
        write: Bit,
        node_memory: Bit,
        program: Bit,
        data: Bit,
        index: Address,
    }
}

#[derive(LogicBlock, Default)]
pub struct Admission {
    pub clock: Signal<In, Clock>,
    pub petition: Petition<In>,
    /// SDRAM's start-up has ended, and the sizes of the memories are known.
    pub settled: Signal<In, Bit>,
    pub crowded: Signal<In, Bit>,
    pub quiet: Signal<In, Bit>,
    pub need: Need<Out>,
    pub served: Signal<In, Bit>,
    /// For one clock.
    pub admit: Signal<Out, Bit>,
    may: Signal<Local, Bit>,
    needs: DFF<Bit>,
    admitted: DFF<Bit>,
}

impl Logic for Admission {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, needs, admitted);
        self.needs.d.next = false;
        if self.petition.harmless.val() {
            self.may.next = true;
        } else if !self.settled.val() {
            self.may.next = false;
        } else if self.petition.program.val() | self.petition.data.val() {
            self.may.next = self.served.val();
            self.needs.d.next =
                self.petition.stands.val() & !self.served.val() & !self.admitted.q.val();
        } else if self.petition.node_memory.val() & self.petition.write.val() {
            self.may.next = !self.crowded.val();
        } else {
            self.may.next = self.quiet.val();
        }
        self.admitted.d.next = self.petition.stands.val() & !self.admitted.q.val() & self.may.val();
        self.admit.next = self.admitted.q.val();

        self.need.stands.next = self.needs.q.val();
        self.need.program.next = self.petition.program.val();
        self.need.index.next = self.petition.index.val();
        self.need.write.next = self.petition.write.val();
    }
}
