//! Gives the READs or WRITEs of one span, whose row is open, on every other clock.
//!
//! ```text
//!  command  READ  -  -  -  -  -  WRITE
//!  data     -     -  -  a  b  -  c  d     a clock passes between the two drivers
//! ```

use rust_hdl::prelude::*;
use troop_spec::sdram::{
    BURST,
    timing::{CAS_LATENCY, WR},
};

use super::{Span, bar};
use crate::parts::{Stage, constants};

// A bank is guarded through a burst's two clocks, and one more after a WRITE.
const _: () = assert!(BURST == 2 && WR == 2);

constants! {
    /// The wait from a READ to a WRITE.
    struct Waits {
        turn: Bits<5> = bar(CAS_LATENCY + BURST + 1),
    }
}

#[derive(LogicBlock, Default)]
pub struct Columns {
    pub clock: Signal<In, Clock>,
    /// It may be `valid` only while this is not `busy`.
    pub coming: Span<In>,
    pub busy: Signal<Out, Bit>,
    /// A READ or WRITE of this bank and halved column has this clock.
    pub moves: Signal<Out, Bit>,
    pub bank: Signal<Out, Bits<2>>,
    pub column: Signal<Out, Bits<8>>,
    /// This clock is one of the two of a WRITE; or of a READ.
    pub writes: Signal<Out, Bit>,
    pub reads: Signal<Out, Bit>,
    /// A bit for each bank that may not be closed yet.
    pub guarded: Signal<Out, Bits<4>>,
    waits: Waits,
    left: Stage<Span>,
    wrote: DFF<Bit>,
    read: DFF<Bit>,
    turning: DFF<Bits<5>>,
    guard: DFF<Bits<4>>,
    may_move: Signal<Local, Bit>,
}

impl Logic for Columns {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, left, wrote, read, turning, guard);
        self.may_move.next = self.left.q.valid.val() & !self.wrote.q.val() & !self.read.q.val();
        self.read.d.next = self.may_move.val() & !self.left.q.write.val();
        self.wrote.d.next =
            self.may_move.val() & self.left.q.write.val() & !self.turning.q.val().get_bit(0);
        self.moves.next = self.read.d.val() | self.wrote.d.val();
        self.writes.next = self.wrote.d.val() | self.wrote.q.val();
        self.reads.next = self.read.d.val() | self.read.q.val();
        self.turning.d.next = self.turning.q.val() >> 1;
        if self.read.d.val() {
            self.turning.d.next = self.waits.turn.val();
        }

        Span::join(&mut self.left.q, &mut self.left.d);
        if !self.left.q.valid.val() {
            Span::join(&mut self.coming, &mut self.left.d);
        } else if self.moves.val() {
            self.left.d.valid.next = self.left.q.first.val() != self.left.q.last.val();
            self.left.d.first.next = self.left.q.first.val() + 1;
        }

        self.guard.d.next = 0.into();
        for i in 0..4 {
            self.guard.d.next = self.guard.d.val().replace_bit(
                i,
                ((self.left.q.valid.val() | self.wrote.q.val())
                    & (self.left.q.bank.val().index() == i))
                    | (self.coming.valid.val() & (self.coming.bank.val().index() == i)),
            );
        }
        self.guarded.next = self.guard.q.val();
        self.busy.next = self.left.q.valid.val();
        self.bank.next = self.left.q.bank.val();
        self.column.next = self.left.q.first.val();
    }
}
