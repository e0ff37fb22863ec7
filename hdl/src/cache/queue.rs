//! Makes a FIFO of a [`Table`](crate::parts::Table), and warns its writer long before it is full.

use rust_hdl::prelude::*;

use super::Index;
use crate::parts::Parameter;

#[derive(LogicBlock, Default)]
pub struct Queue {
    pub clock: Signal<In, Clock>,
    /// The entry at `tail` is written. It can be read on the next clock.
    pub push: Signal<In, Bit>,
    /// The entry at `head` is done with.
    pub pop: Signal<In, Bit>,
    pub tail: Signal<Out, Index>,
    pub head: Signal<Out, Index>,
    pub empty: Signal<Out, Bit>,
    /// A clock ago it held its `crowd` of entries, or more.
    pub crowded: Signal<Out, Bit>,
    crowd: Parameter<8>,
    written: DFF<Index>,
    taken: DFF<Index>,
    count: DFF<Index>,
    holds_any: DFF<Bit>,
    holds_many: DFF<Bit>,
}

impl Queue {
    pub fn new(crowd: u32) -> Self {
        Self { crowd: Parameter::new(crowd), ..Self::default() }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, taken, count, holds_any, holds_many);
        if self.push.val() {
            self.written.d.next = self.written.q.val() + 1;
        }
        if self.pop.val() {
            self.taken.d.next = self.taken.q.val() + 1;
        }
        if self.push.val() & !self.pop.val() {
            self.count.d.next = self.count.q.val() + 1;
            self.holds_any.d.next = true;
        } else if self.pop.val() & !self.push.val() {
            self.count.d.next = self.count.q.val() - 1;
            self.holds_any.d.next = self.count.q.val() != 1;
        }
        self.holds_many.d.next = self.count.q.val() >= self.crowd.val();

        self.tail.next = self.written.q.val();
        self.head.next = self.taken.q.val();
        self.empty.next = !self.holds_any.q.val();
        self.crowded.next = self.holds_many.q.val();
    }
}
