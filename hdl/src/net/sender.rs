//! Turns a header and some words into a frame's symbols.

use rust_hdl::prelude::*;

use super::{Symbol, crc::Crc, link::Marks, words::Count};
use crate::parts::bundle;

bundle! {
    /// A frame to send. All of it is taken on the clock of `start`.
    pub struct Outgoing {
        start: Bit,
        header: Bits<32>,
        /// What travels for the header's first byte, which the routers will turn back into that.
        route: Bits<8>,
        /// The words of the body.
        words: Count,
        /// It ends with a turn.
        turns: Bit,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Part {
    Nothing,
    Route,
    Words,
    Sum,
    Ending,
}

/// The first byte comes a clock after `start`. Between bytes and between frames it gives `hold`.
#[derive(LogicBlock, Default)]
pub struct Sender {
    pub clock: Signal<In, Clock>,
    pub frame: Outgoing<In>,
    pub cancel: Signal<In, Bit>,
    pub dummy_cycles: Signal<In, Bits<8>>,
    /// The next word of the body, from four clocks after `start` or the last `take`.
    pub word: Signal<In, Bits<32>>,
    pub take: Signal<Out, Bit>,
    pub symbol: Signal<Out, Symbol>,
    /// That symbol is the frame's last.
    pub finished: Signal<Out, Bit>,
    marks: Marks,
    crc: Crc,
    part: DFF<Part>,
    route: DFF<Bits<8>>,
    turns: DFF<Bit>,
    left: DFF<Count>,
    shifter: DFF<Bits<32>>,
    /// Which byte of four is next.
    index: DFF<Bits<2>>,
    pause: DFF<Bits<8>>,
    due: Signal<Local, Bit>,
    shown: Signal<Local, Bits<8>>,
}

impl Logic for Sender {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crc);
        dff_setup!(self, clock, part, route, turns, left, shifter, index, pause);
        self.due.next = (self.part.q.val() != Part::Nothing) & (self.pause.q.val() == 0);
        self.finished.next = self.due.val() & (self.part.q.val() == Part::Ending);
        self.take.next = self.due.val() & (self.index.q.val() == 3) & (self.left.q.val() != 0);

        self.shown.next = self.shifter.q.val().get_bits::<8>(24);
        self.crc.data.next = self.shown.val();
        if self.part.q.val() == Part::Route {
            self.shown.next = self.route.q.val();
        } else if self.part.q.val() == Part::Sum {
            self.shown.next = self.crc.sum.val().get_bits::<8>(0);
            self.crc.data.next = !self.shown.val();
        }
        self.crc.feed.next = self.due.val();
        self.crc.clear.next = self.frame.start.val();

        if !self.due.val() {
            self.symbol.next = self.marks.hold.val();
        } else if !self.finished.val() {
            self.symbol.next = self.marks.data.val() | bit_cast::<9, 8>(self.shown.val());
        } else if self.turns.q.val() {
            self.symbol.next = self.marks.turn.val();
        } else {
            self.symbol.next = self.marks.end.val();
        }

        if self.due.val() {
            self.pause.d.next = self.dummy_cycles.val();
            self.index.d.next = self.index.q.val() + 1;
            self.shifter.d.next = self.shifter.q.val() << 8;
            if self.take.val() {
                self.shifter.d.next = self.word.val();
                self.left.d.next = self.left.q.val() - 1;
            } else if self.part.q.val() == Part::Route {
                self.part.d.next = Part::Words;
            } else if self.finished.val() {
                self.part.d.next = Part::Nothing;
            } else if (self.index.q.val() == 3) & (self.part.q.val() == Part::Words) {
                self.part.d.next = Part::Sum;
            } else if self.index.q.val() == 3 {
                self.part.d.next = Part::Ending;
            }
        } else if self.pause.q.val() != 0 {
            self.pause.d.next = self.pause.q.val() - 1;
        }

        if self.frame.start.val() {
            self.part.d.next = Part::Route;
            self.shifter.d.next = self.frame.header.val();
            self.route.d.next = self.frame.route.val();
            self.left.d.next = self.frame.words.val();
            self.turns.d.next = self.frame.turns.val();
            self.index.d.next = 0.into();
            self.pause.d.next = 0.into();
        }
        if self.cancel.val() {
            self.part.d.next = Part::Nothing;
        }
    }
}
