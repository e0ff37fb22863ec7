//! Keeps a whole word in step with a pipeline.

use rust_hdl::prelude::*;

use super::{ADDRESS_BITS, Ram, ram::Word};

/// `q` is `d` of `CLOCKS` clocks ago, through a small memory: far cheaper than a chain of registers.
#[derive(LogicBlock)]
pub struct DelayLine<T: Word, const CLOCKS: usize> {
    pub clock: Signal<In, Clock>,
    pub d: Signal<In, T>,
    pub q: Signal<Out, T>,
    lead: Constant<Bits<4>>,
    tail: DFF<Bits<4>>,
    head: DFF<Bits<4>>,
    memory: Ram<T>,
}

impl<T: Word, const CLOCKS: usize> Default for DelayLine<T, CLOCKS> {
    fn default() -> Self {
        const { assert!(2 <= CLOCKS && CLOCKS <= 16) };
        Self {
            clock: Signal::default(),
            d: Signal::default(),
            q: Signal::default(),
            lead: Constant::new((CLOCKS % 16).to_bits()),
            tail: DFF::default(),
            head: DFF::default(),
            memory: Ram::new(16),
        }
    }
}

impl<T: Word, const CLOCKS: usize> Logic for DelayLine<T, CLOCKS> {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, tail, head, memory);
        self.tail.d.next = self.tail.q.val() + 1;
        self.head.d.next = self.tail.q.val() + self.lead.val();
        self.memory.write.next = true;
        self.memory.write_address.next = bit_cast::<ADDRESS_BITS, 4>(self.head.q.val());
        self.memory.write_data.next = self.d.val();
        self.memory.read_address.next = bit_cast::<ADDRESS_BITS, 4>(self.tail.q.val());
        self.q.next = self.memory.read_data.val();
    }
}
