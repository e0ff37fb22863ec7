//! A FIFO of 32-bit words that can be rewound, like the paper's SN74ACT7201A.

use rust_hdl::prelude::*;
use troop_spec::net::FIFO_WORDS;

use super::words::Count;
use crate::parts::{ADDRESS_BITS, Ram};

/// It holds 256 words. A write to a full one and a read of an empty one do nothing.
#[derive(LogicBlock, Default)]
pub struct Fifo {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Empties it. A word written on the same clock is the first of the new contents.
    pub reset: Signal<In, Bit>,
    /// Goes back to the first word written since the reset, if there have been no more than 256.
    pub retransmit: Signal<In, Bit>,
    /// Adds `write_data`.
    pub write: Signal<In, Bit>,
    /// The word to add.
    pub write_data: Signal<In, Bits<32>>,
    /// Moves on from `read_data` to the next word.
    pub read: Signal<In, Bit>,
    /// The oldest word, unless it is `empty`.
    pub read_data: Signal<Out, Bits<32>>,
    /// No word can be read. One can two clocks after it is written.
    pub empty: Signal<Out, Bit>,
    /// It holds more than 128 words.
    pub half_full: Signal<Out, Bit>,
    /// It holds 256.
    pub full: Signal<Out, Bit>,
    /// How many it holds.
    pub count: Signal<Out, Count>,
    cells: Ram<Bits<32>, { FIFO_WORDS as usize }>,
    /// These count words since the reset, and wrap at twice the depth.
    written: DFF<Count>,
    readable: DFF<Count>,
    taken: DFF<Count>,
    tail: Signal<Local, Count>,
    head: Signal<Local, Count>,
    accepts: Signal<Local, Bit>,
}

impl Logic for Fifo {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cells, written, readable, taken);
        self.count.next = self.written.q.val() - self.taken.q.val();
        self.empty.next = self.readable.q.val() == self.taken.q.val();
        self.half_full.next = self.count.val() > 128;
        self.full.next = self.count.val().get_bit(8);

        self.tail.next = self.written.q.val();
        self.head.next = self.taken.q.val();
        if self.reset.val() {
            self.tail.next = 0.into();
        }
        if self.reset.val() | self.retransmit.val() {
            self.head.next = 0.into();
        } else if self.read.val() & !self.empty.val() {
            self.head.next = self.taken.q.val() + 1;
        }
        self.accepts.next = self.write.val() & (self.reset.val() | !self.full.val());

        self.taken.d.next = self.head.val();
        self.readable.d.next = self.tail.val();
        self.written.d.next = self.tail.val() + bit_cast::<9, 1>(self.accepts.val().into());
        self.cells.write.next = self.accepts.val();
        self.cells.write_address.next = bit_cast::<ADDRESS_BITS, 9>(self.tail.val());
        self.cells.write_data.next = self.write_data.val();
        self.cells.read_address.next = bit_cast::<ADDRESS_BITS, 9>(self.head.val());
        self.read_data.next = self.cells.read_data.val();
    }
}
