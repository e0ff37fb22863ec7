//! One input of a router: it takes the route, keeps the checksum, and answers a turn.

use rust_hdl::prelude::*;

use crate::{
    net::{LinkEnd, Symbol, link::Marks, words::Report},
    parts::Pack,
};

#[derive(LogicBlock, Default)]
pub struct Inlet {
    pub clock: Signal<In, Clock>,
    pub link: LinkEnd,
    /// What came a clock ago. A route has been rotated, so that the next stage finds its bits on top.
    pub symbol: Signal<Out, Symbol>,
    /// That is a route, for the direction whose bit is set.
    pub wants: Signal<Out, Bits<4>>,
    /// That is the second idle in a row.
    pub leaving: Signal<Out, Bit>,
    /// Which of its direction's outputs the circuit has, a bit each.
    pub holds: Signal<In, Bits<2>>,
    /// What comes back from that output.
    pub returned: Signal<In, Symbol>,
    marks: Marks,
    report: Pack<Report>,
    held: DFF<Symbol>,
    wanted: DFF<Bits<4>>,
    idle: DFF<Bit>,
    dropped: DFF<Bit>,
    /// A route has come since the last drop, whether or not it found an output.
    open: DFF<Bit>,
    direction: DFF<Bits<2>>,
    checksum: DFF<Bits<8>>,
    /// One bit each for the clocks of the report and of the checksum.
    answering: DFF<Bits<2>>,
    in_use: Signal<Local, Bit>,
    coming: Signal<Local, Bits<8>>,
}

impl Logic for Inlet {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, wanted, idle, dropped, open, direction, checksum, answering);
        self.coming.next = self.link.forward.val().get_bits::<8>(0);
        self.in_use.next = self.open.q.val() & !self.dropped.q.val();
        self.idle.d.next = self.link.forward.val() == self.marks.idle.val();
        self.dropped.d.next =
            (self.link.forward.val() == self.marks.idle.val()) & self.idle.q.val();
        self.open.d.next = self.in_use.val() | self.link.forward.val().get_bit(8);

        self.held.d.next = self.link.forward.val();
        self.wanted.d.next = 0.into();
        if !self.in_use.val() {
            self.held.d.next = (self.link.forward.val() & self.marks.data.val())
                | bit_cast::<9, 8>((self.coming.val() << 2) | (self.coming.val() >> 6));
            self.direction.d.next = self.coming.val().get_bits::<2>(6);
            self.wanted.d.next = bit_cast::<4, 1>(self.link.forward.val().get_bit(8).into())
                << self.coming.val().get_bits::<2>(6);
        }
        self.symbol.next = self.held.q.val();
        self.wants.next = self.wanted.q.val();
        self.leaving.next = self.dropped.q.val();

        if self.wanted.q.val().any() | self.answering.q.val().get_bit(1) {
            self.checksum.d.next = 0.into();
        } else if self.held.q.val().get_bit(8) {
            self.checksum.d.next = ((self.checksum.q.val() << 1) | (self.checksum.q.val() >> 7))
                ^ self.held.q.val().get_bits::<8>(0);
        }
        self.answering.d.next = (self.answering.q.val() << 1)
            .replace_bit(0, self.open.q.val() & (self.held.q.val() == self.marks.turn.val()));

        self.report.field.choice.next = self.holds.val().get_bit(1);
        self.report.field.direction.next = self.direction.q.val();
        self.report.field.blocked.next = self.holds.val() == 0;
        if self.answering.q.val().get_bit(0) {
            self.link.backward.next =
                self.marks.data.val() | self.report.word.val().get_bits::<9>(0);
        } else if self.answering.q.val().get_bit(1) {
            self.link.backward.next =
                self.marks.data.val() | bit_cast::<9, 8>(self.checksum.q.val());
        } else {
            self.link.backward.next = self.returned.val();
        }
    }
}
