//! What waits at the data port: a leg's status words, then its reply.
//!
//! An attempt's status is known last but is read first. So a reply is laid down a word past the end,
//! and becomes part of the queue only when its attempt has succeeded.

use rust_hdl::prelude::*;
use troop_spec::net::FIFO_WORDS;

use crate::{
    net::words::Count,
    parts::{ADDRESS_BITS, Ram, bundle},
};

bundle! {
    /// What the attempts add.
    pub struct Arrivals {
        /// A new leg begins.
        clear: Bit,
        /// It queues its status words.
        with_status: Bit,
        /// `word` is the reply's, at `place`.
        of_reply: Bit,
        /// The attempt ends: `word` is its status, and `place` the words of its reply.
        ends: Bit,
        word: Bits<32>,
        place: Count,
    }
}

#[derive(LogicBlock, Default)]
pub struct Queue {
    pub clock: Signal<In, Clock>,
    pub arrivals: Arrivals<In>,
    pub pop: Signal<In, Bit>,
    /// Asks for the word at `index`, and takes nothing.
    pub peek: Signal<In, Bit>,
    pub index: Signal<In, Bits<9>>,
    /// A clock after `pop` or `peek`.
    pub word: Signal<Out, Bits<32>>,
    pub waiting: Signal<Out, Bits<10>>,
    /// A leg has at most 256 attempts, so it never wraps.
    cells: Ram<Bits<32>, { 2 * FIFO_WORDS as usize }>,
    head: DFF<Bits<10>>,
    tail: DFF<Bits<10>>,
    beyond: Signal<Local, Bits<10>>,
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, cells);
        dff_setup!(self, clock, head, tail);
        self.beyond.next = self.tail.q.val()
            + bit_cast::<10, 9>(self.arrivals.place.val())
            + bit_cast::<10, 1>(self.arrivals.with_status.val().into());
        self.cells.write_data.next = self.arrivals.word.val();
        self.cells.write.next = self.arrivals.of_reply.val();
        self.cells.write_address.next = bit_cast::<ADDRESS_BITS, 10>(self.beyond.val());
        if self.arrivals.ends.val() {
            self.cells.write.next = self.arrivals.with_status.val();
            self.cells.write_address.next = bit_cast::<ADDRESS_BITS, 10>(self.tail.q.val());
            self.tail.d.next = self.beyond.val();
        }
        if self.pop.val() {
            self.head.d.next = self.head.q.val() + 1;
        }
        if self.arrivals.clear.val() {
            self.head.d.next = 0.into();
            self.tail.d.next = 0.into();
        }
        self.cells.read_address.next = bit_cast::<ADDRESS_BITS, 10>(self.head.q.val());
        if self.peek.val() {
            self.cells.read_address.next = bit_cast::<ADDRESS_BITS, 9>(self.index.val());
        }
        self.word.next = self.cells.read_data.val();
        self.waiting.next = self.tail.q.val() - self.head.q.val();
    }
}
