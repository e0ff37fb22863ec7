//! A queue of bytes whose newest can be taken back.
//!
//! ```text
//!        tail             mark            head
//!  … free │ kept, for the engine │ on trial │ free …
//! ```

use rust_hdl::prelude::*;
use troop_spec::line::QUEUE_BYTES;

use crate::parts::{ADDRESS_BITS, Ram, bundle};

const PLACE_BITS: usize = clog2(QUEUE_BYTES);

bundle! {
    /// What is done at the queue's head.
    pub struct Filling {
        data: Bits<8>,
        /// Puts `data` on trial.
        push: Bit,
        /// Takes back the last four bytes.
        trim: Bit,
        /// Keeps all that is on trial.
        keep: Bit,
        /// Takes all of it back.
        discard: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Queue {
    pub clock: Signal<In, Clock>,
    pub filling: Filling<In>,
    /// Follows a push by three clocks.
    pub full: Signal<Out, Bit>,
    pub clear: Signal<In, Bit>,
    /// The oldest byte. It still stands on the clock after `take`.
    pub data: Signal<Out, Bits<8>>,
    /// There is one. It falls for a clock after each `take`.
    pub valid: Signal<Out, Bit>,
    pub take: Signal<In, Bit>,
    /// The ECP5's synthesis script knows this name, and keeps the memory out of block RAM.
    backlog: Ram<Bits<8>, QUEUE_BYTES>,
    head: DFF<Bits<PLACE_BITS>>,
    mark: DFF<Bits<PLACE_BITS>>,
    tail: DFF<Bits<PLACE_BITS>>,
    ahead: DFF<Bits<PLACE_BITS>>,
    no_room: DFF<Bit>,
    stocked: DFF<Bit>,
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, backlog);
        dff_setup!(self, clock, head, mark, tail, ahead, no_room, stocked);
        self.backlog.write.next = self.filling.push.val();
        self.backlog.write_address.next = bit_cast::<ADDRESS_BITS, PLACE_BITS>(self.head.q.val());
        self.backlog.write_data.next = self.filling.data.val();
        self.backlog.read_address.next = bit_cast::<ADDRESS_BITS, PLACE_BITS>(self.tail.q.val());

        self.ahead.d.next = self.head.q.val() + 1;
        self.no_room.d.next = self.ahead.q.val() == self.tail.q.val();
        if self.filling.discard.val() {
            self.head.d.next = self.mark.q.val();
        } else if self.filling.trim.val() {
            self.head.d.next = self.head.q.val() - 4;
        } else if self.filling.push.val() {
            self.head.d.next = self.ahead.q.val();
        }
        if self.filling.keep.val() {
            self.mark.d.next = self.head.q.val();
        }
        if self.take.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        self.stocked.d.next = (self.tail.q.val() != self.mark.q.val()) & !self.take.val();
        if self.clear.val() {
            self.head.d.next = 0.into();
            self.mark.d.next = 0.into();
            self.tail.d.next = 0.into();
            self.stocked.d.next = false;
        }

        self.full.next = self.no_room.q.val();
        self.data.next = self.backlog.read_data.val();
        self.valid.next = self.stocked.q.val();
    }
}
