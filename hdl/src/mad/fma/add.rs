//! Clocks 4 and 5: the exact sum, as sign and magnitude.
//!
//! With the addend C inverted, one adder gives P − C − 1. If that is negative its inverse is C − P;
//! if not, a second adder has P − C ready. So no carry chain waits for another.

use rust_hdl::prelude::*;

use super::align::Aligned;
use crate::parts::{Stage, bundle};

bundle! {
    /// Both sums.
    struct Sums {
        sum: Bits<77>,
        /// One more than `sum`, as far up as a product reaches.
        successor: Bits<51>,
        /// A subtraction in which the product is not the larger.
        negative: Bit,
        budget: Bits<9>,
        product_sign: Bit,
        subtract: Bit,
    }
}

bundle! {
    /// The sum without its sign.
    pub struct Magnitude {
        frame: Bits<77>,
        /// For each 16 bits of the frame from the top, whether any is set.
        occupied: Bits<5>,
        budget: Bits<9>,
        sign: Bit,
        subtract: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Add {
    pub clock: Signal<In, Clock>,
    pub product: Signal<In, Bits<48>>,
    pub aligned: Aligned<In>,
    pub magnitude: Magnitude<Out>,
    sum: Signal<Local, Bits<78>>,
    carried: Signal<Local, Bits<52>>,
    sums: Stage<Sums>,
    frame: Signal<Local, Bits<77>>,
    padded: Signal<Local, Bits<80>>,
    occupied: Signal<Local, Bits<5>>,
    stage: Stage<Magnitude>,
}

impl Logic for Add {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sums, stage);
        self.sum.next = (bit_cast::<78, 48>(self.product.val()) << 3)
            + bit_cast::<78, 77>(self.aligned.addend.val());
        self.sums.d.sum.next = self.sum.val().get_bits::<77>(0);
        // Two ones below the operands make a carry in, where `+ 1` could cost a further adder.
        self.carried.next = ((bit_cast::<52, 48>(self.product.val()) << 4) | 1)
            + ((self.aligned.addend.val().get_bits::<52>(0) << 1) | 1);
        self.sums.d.successor.next = self.carried.val().get_bits::<51>(1);
        self.sums.d.negative.next = self.aligned.subtract.val() & !self.sum.val().get_bit(77);
        self.sums.d.budget.next = self.aligned.budget.val();
        self.sums.d.product_sign.next = self.aligned.product_sign.val();
        self.sums.d.subtract.next = self.aligned.subtract.val();

        if self.sums.q.negative.val() {
            self.frame.next = !self.sums.q.sum.val();
        } else if self.sums.q.subtract.val() {
            self.frame.next = bit_cast::<77, 51>(self.sums.q.successor.val());
        } else {
            self.frame.next = self.sums.q.sum.val();
        }
        self.padded.next = bit_cast::<80, 77>(self.frame.val()) << 3;
        self.occupied.next = 0.into();
        for i in 0..5 {
            self.occupied.next = self.occupied.val() << 1;
            if self.padded.val().get_bits::<16>(16 * i).any() {
                self.occupied.next = self.occupied.val() | 1;
            }
        }
        self.stage.d.frame.next = self.frame.val();
        self.stage.d.occupied.next = self.occupied.val();
        self.stage.d.budget.next = self.sums.q.budget.val();
        self.stage.d.sign.next = self.sums.q.product_sign.val() ^ self.sums.q.negative.val();
        self.stage.d.subtract.next = self.sums.q.subtract.val();
        Magnitude::join(&mut self.stage.q, &mut self.magnitude);
    }
}
