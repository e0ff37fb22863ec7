//! Keeps the loads and stores of data memory that must be repeated.
//!
//! A miss is known only once the next word has begun. If that one has a load or a store too, it waits
//! behind the first whether it would hit or not.

use rust_hdl::prelude::*;

use crate::{parts::Stage, zcpu::DataAccess};

#[derive(LogicBlock, Default)]
pub struct Replay {
    pub clock: Signal<In, Clock>,
    pub access: DataAccess<In>,
    pub hit: Signal<In, Bit>,
    /// A clock later: it has been kept; it is a store that goes ahead.
    pub missed: Signal<Out, Bit>,
    pub stored: Signal<Out, Bit>,
    /// The oldest that is kept, if it `accesses`.
    pub oldest: DataAccess<Out>,
    pub pop: Signal<In, Bit>,
    first: Stage<DataAccess>,
    second: Stage<DataAccess>,
    kept: DFF<Bit>,
    storing: DFF<Bit>,
}

impl Logic for Replay {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, first, second, kept, storing);
        DataAccess::join(&mut self.first.q, &mut self.first.d);
        DataAccess::join(&mut self.second.q, &mut self.second.d);
        if !self.first.q.accesses.val() {
            DataAccess::join(&mut self.access, &mut self.first.d);
            self.first.d.accesses.next = self.access.accesses.val() & !self.hit.val();
        } else if self.pop.val() {
            DataAccess::join(&mut self.second.q, &mut self.first.d);
        } else if self.access.writes.val() & (self.access.d.val() == self.first.q.d.val()) {
            // The next word's result is the one that the register must keep.
            self.first.d.d.next = 0.into();
        }
        if !self.second.q.accesses.val() {
            DataAccess::join(&mut self.access, &mut self.second.d);
            self.second.d.accesses.next = self.access.accesses.val() & self.first.q.accesses.val();
        } else if self.pop.val() {
            self.second.d.accesses.next = false;
        }

        self.kept.d.next =
            self.access.accesses.val() & (self.first.q.accesses.val() | !self.hit.val());
        self.storing.d.next = self.access.accesses.val() & self.access.store.val();
        self.missed.next = self.kept.q.val();
        self.stored.next = self.storing.q.val() & !self.kept.q.val();
        DataAccess::join(&mut self.first.q, &mut self.oldest);
    }
}
