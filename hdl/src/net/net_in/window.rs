//! Reads and writes of station memory, within the window that the host has granted.
//!
//! A write is kept aside until its CRC has been checked, and then copied at a word a clock. That is
//! four times as fast as the next frame can overwrite it, and nothing else uses the memory meanwhile.

use rust_hdl::prelude::*;
use troop_spec::net::FIFO_WORDS;

use crate::{
    net::receiver::Body,
    parts::{ADDRESS_BITS, Ram, bundle},
};

type Address = Bits<ADDRESS_BITS>;

bundle! {
    /// One access to station memory.
    pub struct Access {
        /// Reads the word at `address`, on this clock.
        read: Bit,
        /// Writes `word` there, on this clock.
        write: Bit,
        /// The word's number.
        address: Address,
        /// What is to be written.
        word: Bits<32>,
    }
}

bundle! {
    /// The window: from the word `first` to the one before `end`.
    pub struct Grant {
        first: Address,
        end: Address,
    }
}

bundle! {
    /// What the server wants.
    pub struct Use {
        /// The frame is a read, of `len` words.
        reading: Bit,
        len: Bits<8>,
        /// One clock each: carry out the write; fetch a read's first word; fetch its next.
        commit: Bit,
        fetch: Bit,
        take: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Window {
    pub clock: Signal<In, Clock>,
    pub grant: Grant<In>,
    pub body: Body<In>,
    pub orders: Use<In>,
    /// From a clock after the frame's last word.
    pub fits: Signal<Out, Bit>,
    pub writing: Signal<Out, Bit>,
    /// From three clocks after `fetch` or `take`.
    pub word: Signal<Out, Bits<32>>,
    pub memory: Access<Out>,
    pub memory_answer: Signal<In, Bits<32>>,
    aside: Ram<Bits<32>, { FIFO_WORDS as usize }>,
    address: DFF<Bits<32>>,
    within: DFF<Bit>,
    /// The words from that address to the window's end.
    room: DFF<Address>,
    fitting: DFF<Bit>,
    cursor: DFF<Address>,
    /// The next word of the body to copy, and how many are still to be.
    place: DFF<Bits<8>>,
    left: DFF<Bits<8>>,
    storing: DFF<Bit>,
    /// One bit each for the clocks of a read's address and of its word.
    fetching: DFF<Bits<2>>,
    fetched: DFF<Bits<32>>,
    words: Signal<Local, Bits<8>>,
}

impl Logic for Window {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, aside, within, room, fitting, storing, fetching);
        dff_setup!(self, clock, address, cursor, place, left, fetched);
        self.aside.write.next = self.body.valid.val();
        self.aside.write_address.next = bit_cast::<ADDRESS_BITS, 9>(self.body.length.val());
        self.aside.write_data.next = self.body.word.val();
        if self.body.valid.val() & (self.body.length.val() == 0) {
            self.address.d.next = self.body.word.val();
        }

        self.within.d.next = (self.address.q.val()
            >= bit_cast::<32, ADDRESS_BITS>(self.grant.first.val()))
            & (self.address.q.val() < bit_cast::<32, ADDRESS_BITS>(self.grant.end.val()));
        self.room.d.next = self.grant.end.val() - self.address.q.val().get_bits::<ADDRESS_BITS>(0);
        self.words.next = self.body.length.val().get_bits::<8>(0) - 1;
        if self.orders.reading.val() {
            self.words.next = self.orders.len.val();
        }
        self.fitting.d.next = self.within.q.val()
            & (self.body.length.val() != 0)
            & (bit_cast::<ADDRESS_BITS, 8>(self.words.val()) <= self.room.q.val());
        self.fits.next = self.fitting.q.val();

        self.storing.d.next = self.left.q.val() != 0;
        self.fetching.d.next = (self.fetching.q.val() << 1)
            .replace_bit(0, self.orders.fetch.val() | self.orders.take.val());
        self.aside.read_address.next = bit_cast::<ADDRESS_BITS, 8>(self.place.q.val());
        self.memory.read.next = self.fetching.q.val().get_bit(0);
        self.memory.write.next = self.storing.q.val();
        self.memory.address.next = self.cursor.q.val();
        self.memory.word.next = self.aside.read_data.val();
        self.writing.next = self.storing.q.val() | (self.left.q.val() != 0);
        if self.left.q.val() != 0 {
            self.left.d.next = self.left.q.val() - 1;
            self.place.d.next = self.place.q.val() + 1;
        }
        if self.memory.read.val() | self.memory.write.val() {
            self.cursor.d.next = self.cursor.q.val() + 1;
        }
        if self.orders.commit.val() | self.orders.fetch.val() {
            self.cursor.d.next = self.address.q.val().get_bits::<ADDRESS_BITS>(0);
        }
        if self.orders.commit.val() {
            self.left.d.next = self.words.val();
            self.place.d.next = 1.into();
        }
        if self.fetching.q.val().get_bit(1) {
            self.fetched.d.next = self.memory_answer.val();
        }
        self.word.next = self.fetched.q.val();
    }
}
