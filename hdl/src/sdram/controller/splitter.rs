//! Cuts commands at the ends of pages. Each of its three stages fills only when it is empty, so none
//! waits on the next within a clock, and a span passes every other clock at best.

use rust_hdl::prelude::*;
use troop_spec::sdram::{Chip, EVEN_BITS};

use super::Span;
use crate::{
    parts::{Parameter, Stage, bundle},
    sdram::port::Request,
};

bundle! {
    /// A command, in bursts.
    struct Asked {
        valid: Bit,
        write: Bit,
        address: Bits<23>,
        bursts: Bits<6>,
    }
}

bundle! {
    /// What is left of a command.
    struct Left {
        valid: Bit,
        write: Bit,
        page: Bits<15>,
        first: Bits<8>,
        /// It may lie beyond the page.
        last: Bits<9>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Splitter {
    pub clock: Signal<In, Clock>,
    pub request: Request<In>,
    pub accept: Signal<Out, Bit>,
    pub span: Span<Out>,
    /// The span, if there is one, passes on this clock.
    pub taken: Signal<In, Bit>,
    /// A one for each bit of a burst's number within its page, and how many those are.
    within: Parameter<9>,
    within_bits: Parameter<4>,
    even_bits: Parameter<13>,
    asked: Stage<Asked>,
    left: Stage<Left>,
    cut: Stage<Span>,
    first: Signal<Local, Bits<9>>,
    row: Signal<Local, Bits<13>>,
    folded: Signal<Local, Bits<2>>,
}

impl Splitter {
    pub fn new(chip: Chip) -> Self {
        Self {
            within: Parameter::new((1_u32 << (chip.column_bits - 1)) - 1),
            within_bits: Parameter::new(chip.column_bits - 1),
            even_bits: Parameter::new(EVEN_BITS),
            ..Self::default()
        }
    }
}

impl Logic for Splitter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, asked, left, cut);
        Asked::join(&mut self.asked.q, &mut self.asked.d);
        Left::join(&mut self.left.q, &mut self.left.d);
        Span::join(&mut self.cut.q, &mut self.cut.d);

        self.accept.next = !self.asked.q.valid.val();
        if !self.asked.q.valid.val() {
            self.asked.d.valid.next = self.request.valid.val();
            self.asked.d.write.next = self.request.write.val();
            self.asked.d.address.next = self.request.address.val().get_bits::<23>(1);
            self.asked.d.bursts.next = self.request.beats.val().get_bits::<6>(1);
        } else if !self.left.q.valid.val() {
            self.asked.d.valid.next = false;
        }

        self.first.next = self.asked.q.address.val().get_bits::<9>(0) & self.within.val();
        if !self.left.q.valid.val() {
            self.left.d.valid.next = self.asked.q.valid.val();
            self.left.d.write.next = self.asked.q.write.val();
            self.left.d.page.next =
                self.asked.q.address.val().get_bits::<15>(self.within_bits.val().index());
            self.left.d.first.next = self.first.val().get_bits::<8>(0);
            self.left.d.last.next =
                self.first.val() + bit_cast::<9, 5>(self.asked.q.bursts.val().get_bits::<5>(0) - 1);
        } else if !self.cut.q.valid.val() {
            self.left.d.valid.next = (self.left.q.last.val() & !self.within.val()).any();
            self.left.d.page.next = self.left.q.page.val() + 1;
            self.left.d.first.next = 0.into();
            self.left.d.last.next = self.left.q.last.val() & self.within.val();
        }

        self.row.next = self.left.q.page.val().get_bits::<13>(2);
        self.folded.next = 0.into();
        self.folded.next =
            self.folded.val().replace_bit(0, (self.row.val() & self.even_bits.val()).xor());
        self.folded.next =
            self.folded.val().replace_bit(1, (self.row.val() & !self.even_bits.val()).xor());
        if !self.cut.q.valid.val() {
            self.cut.d.valid.next = self.left.q.valid.val();
        } else if self.taken.val() {
            self.cut.d.valid.next = false;
        }
        if !self.cut.q.valid.val() & self.left.q.valid.val() {
            self.cut.d.write.next = self.left.q.write.val();
            self.cut.d.bank.next = self.left.q.page.val().get_bits::<2>(0) ^ self.folded.val();
            self.cut.d.row.next = self.row.val();
            self.cut.d.first.next = self.left.q.first.val();
            self.cut.d.last.next = self.left.q.last.val().get_bits::<8>(0);
            if (self.left.q.last.val() & !self.within.val()).any() {
                self.cut.d.last.next = self.within.val().get_bits::<8>(0);
            }
        }
        self.span.valid.next = self.cut.q.valid.val();
        self.span.write.next = self.cut.q.write.val();
        self.span.bank.next = self.cut.q.bank.val();
        self.span.row.next = self.cut.q.row.val();
        self.span.first.next = self.cut.q.first.val();
        self.span.last.next = self.cut.q.last.val();
    }
}
