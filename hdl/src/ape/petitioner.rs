//! Holds a request back until the caches admit it, and follows a read of node memory through them.

use rust_hdl::prelude::*;

use super::request::Request;
use crate::{cache::Petition, parts::bundle};

bundle! {
    /// What caches tell the host's side.
    pub struct Verdict {
        /// For one clock: the request may act.
        admit: Bit,
        /// A read of node memory is in its clock 1.
        reads: Bit,
        /// SDRAM has failed.
        failed: Bit,
        stalls: Bits<64>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Petitioner {
    pub clock: Signal<In, Clock>,
    /// For one clock: a request is new, and the next two show it from the clock after.
    pub arrives: Signal<In, Bit>,
    pub request: Request<In>,
    /// It found the core idle.
    pub open: Signal<In, Bit>,
    /// For one clock: it begins to act.
    pub begins: Signal<In, Bit>,
    pub petition: Petition<Out>,
    pub verdict: Verdict<In>,
    /// It is a read of node memory that has begun, and has yet to reach the mesh.
    pub delayed: Signal<Out, Bit>,
    stands: DFF<Bit>,
    queued: DFF<Bit>,
}

impl Logic for Petitioner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stands, queued);
        self.stands.d.next = self.arrives.val() | (self.stands.q.val() & !self.verdict.admit.val());
        self.petition.stands.next = self.stands.q.val();
        self.petition.harmless.next = !self.open.val()
            | (self.request.register.val()
                & !self.request.write.val()
                & !self.request.node_status.val());
        self.petition.write.next = self.request.write.val();
        self.petition.node_memory.next =
            self.request.node_memory.val() | self.request.broadcast.val();
        self.petition.program.next = self.request.program.val();
        self.petition.data.next = self.request.data.val();
        self.petition.index.next = self.request.index.val();

        if self.begins.val() {
            self.queued.d.next =
                self.open.val() & self.request.node_memory.val() & !self.request.write.val();
        } else if self.verdict.reads.val() {
            self.queued.d.next = false;
        }
        self.delayed.next = self.queued.q.val() & !self.verdict.reads.val();
    }
}
