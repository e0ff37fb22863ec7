//! The register in which a station takes a link's symbols, and what each means.

use rust_hdl::prelude::*;

use super::{Symbol, link::Marks};
use crate::parts::{Stage, bundle};

bundle! {
    /// A symbol. One that is none of these is a damaged mark, and means nothing.
    pub struct Received {
        byte: Bits<8>,
        data: Bit,
        start: Bit,
        done: Bit,
        hold: Bit,
        corrupt: Bit,
        busy: Bit,
        end: Bit,
        turn: Bit,
        /// It is idle, as was the one before.
        dropped: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct ReceiveRegister {
    pub clock: Signal<In, Clock>,
    pub symbol: Signal<In, Symbol>,
    /// A clock later.
    pub received: Received<Out>,
    marks: Marks,
    was_idle: DFF<Bit>,
    last: Stage<Received>,
}

impl Logic for ReceiveRegister {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, was_idle, last);
        self.last.d.byte.next = self.symbol.val().get_bits::<8>(0);
        self.last.d.data.next = self.symbol.val().get_bit(8);
        self.last.d.start.next = self.symbol.val() == self.marks.start.val();
        self.last.d.done.next = self.symbol.val() == self.marks.done.val();
        self.last.d.hold.next = self.symbol.val() == self.marks.hold.val();
        self.last.d.corrupt.next = self.symbol.val() == self.marks.corrupt.val();
        self.last.d.busy.next = self.symbol.val() == self.marks.busy.val();
        self.last.d.end.next = self.symbol.val() == self.marks.end.val();
        self.last.d.turn.next = self.symbol.val() == self.marks.turn.val();
        self.was_idle.d.next = self.symbol.val() == self.marks.idle.val();
        self.last.d.dropped.next =
            (self.symbol.val() == self.marks.idle.val()) & self.was_idle.q.val();
        Received::join(&mut self.last.q, &mut self.received);
    }
}
