//! Clocks 6 to 8: shifts the leading one to the top, by sixteens, fours and ones.
//!
//! Each step stops at the first group of bits that is occupied or that the budget cannot pass, and
//! keeps only the window that later steps can reach. What falls below it joins the sticky bit.

use rust_hdl::prelude::*;

use super::add::Magnitude;
use crate::parts::{Stage, bundle};

bundle! {
    /// At most 15 places from normal.
    struct Coarse {
        window: Bits<41>,
        sticky: Bit,
        budget: Bits<9>,
        sign: Bit,
    }
}

bundle! {
    /// At most 3 places from normal.
    struct Medium {
        window: Bits<29>,
        sticky: Bit,
        budget: Bits<9>,
        sign: Bit,
    }
}

bundle! {
    /// Ready to round.
    pub struct Normal {
        /// The significand and two more bits. The top bit is clear only in a subnormal or zero.
        window: Bits<26>,
        sticky: Bit,
        /// If the top bit is set, one less than the exponent.
        budget: Bits<9>,
        sign: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Normalize {
    pub clock: Signal<In, Clock>,
    pub magnitude: Magnitude<In>,
    pub normal: Normal<Out>,
    sixteens: Signal<Local, Bits<5>>,
    fours: Signal<Local, Bits<7>>,
    shift: Signal<Local, Bits<9>>,
    coarse: Stage<Coarse>,
    medium: Stage<Medium>,
    fine: Stage<Normal>,
}

impl Logic for Normalize {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, coarse, medium, fine);
        self.sixteens.next = self.magnitude.budget.val().get_bits::<5>(4);
        self.coarse.d.sticky.next = false;
        if self.magnitude.occupied.val().get_bit(0) | (self.sixteens.val() == 0) {
            self.shift.next = 0.into();
            self.coarse.d.window.next = self.magnitude.frame.val().get_bits::<41>(36);
            self.coarse.d.sticky.next = self.magnitude.frame.val().get_bits::<36>(0).any();
        } else if self.magnitude.occupied.val().get_bit(1) | (self.sixteens.val() == 1) {
            self.shift.next = 16.into();
            self.coarse.d.window.next = self.magnitude.frame.val().get_bits::<41>(20);
            self.coarse.d.sticky.next = self.magnitude.frame.val().get_bits::<20>(0).any();
        } else if self.magnitude.occupied.val().get_bit(2) | (self.sixteens.val() == 2) {
            self.shift.next = 32.into();
            self.coarse.d.window.next = self.magnitude.frame.val().get_bits::<41>(4);
            self.coarse.d.sticky.next = self.magnitude.frame.val().get_bits::<4>(0).any();
        } else if self.magnitude.occupied.val().get_bit(3) | (self.sixteens.val() == 3) {
            self.shift.next = 48.into();
            self.coarse.d.window.next = self.magnitude.frame.val().get_bits::<41>(0) << 12;
        } else {
            self.shift.next = 64.into();
            self.coarse.d.window.next = self.magnitude.frame.val().get_bits::<41>(0) << 28;
        }
        self.coarse.d.budget.next = self.magnitude.budget.val() - self.shift.val();
        // Exact cancellation gives +0.
        self.coarse.d.sign.next = self.magnitude.sign.val()
            & ((self.magnitude.occupied.val() != 0) | !self.magnitude.subtract.val());

        self.fours.next = self.coarse.q.budget.val().get_bits::<7>(2);
        if (self.coarse.q.window.val().get_bits::<4>(37) != 0) | (self.fours.val() == 0) {
            self.shift.next = 0.into();
            self.medium.d.window.next = self.coarse.q.window.val().get_bits::<29>(12);
            self.medium.d.sticky.next =
                self.coarse.q.sticky.val() | (self.coarse.q.window.val().get_bits::<12>(0) != 0);
        } else if (self.coarse.q.window.val().get_bits::<4>(33) != 0) | (self.fours.val() == 1) {
            self.shift.next = 4.into();
            self.medium.d.window.next = self.coarse.q.window.val().get_bits::<29>(8);
            self.medium.d.sticky.next =
                self.coarse.q.sticky.val() | (self.coarse.q.window.val().get_bits::<8>(0) != 0);
        } else if (self.coarse.q.window.val().get_bits::<4>(29) != 0) | (self.fours.val() == 2) {
            self.shift.next = 8.into();
            self.medium.d.window.next = self.coarse.q.window.val().get_bits::<29>(4);
            self.medium.d.sticky.next =
                self.coarse.q.sticky.val() | (self.coarse.q.window.val().get_bits::<4>(0) != 0);
        } else {
            self.shift.next = 12.into();
            self.medium.d.window.next = self.coarse.q.window.val().get_bits::<29>(0);
            self.medium.d.sticky.next = self.coarse.q.sticky.val();
        }
        self.medium.d.budget.next = self.coarse.q.budget.val() - self.shift.val();
        self.medium.d.sign.next = self.coarse.q.sign.val();

        if self.medium.q.window.val().get_bit(28) | (self.medium.q.budget.val() == 0) {
            self.shift.next = 0.into();
            self.fine.d.window.next = self.medium.q.window.val().get_bits::<26>(3);
            self.fine.d.sticky.next =
                self.medium.q.sticky.val() | (self.medium.q.window.val().get_bits::<3>(0) != 0);
        } else if self.medium.q.window.val().get_bit(27) | (self.medium.q.budget.val() == 1) {
            self.shift.next = 1.into();
            self.fine.d.window.next = self.medium.q.window.val().get_bits::<26>(2);
            self.fine.d.sticky.next =
                self.medium.q.sticky.val() | (self.medium.q.window.val().get_bits::<2>(0) != 0);
        } else if self.medium.q.window.val().get_bit(26) | (self.medium.q.budget.val() == 2) {
            self.shift.next = 2.into();
            self.fine.d.window.next = self.medium.q.window.val().get_bits::<26>(1);
            self.fine.d.sticky.next =
                self.medium.q.sticky.val() | self.medium.q.window.val().get_bit(0);
        } else {
            self.shift.next = 3.into();
            self.fine.d.window.next = self.medium.q.window.val().get_bits::<26>(0);
            self.fine.d.sticky.next = self.medium.q.sticky.val();
        }
        self.fine.d.budget.next = self.medium.q.budget.val() - self.shift.val();
        self.fine.d.sign.next = self.medium.q.sign.val();
        Normal::join(&mut self.fine.q, &mut self.normal);
    }
}
