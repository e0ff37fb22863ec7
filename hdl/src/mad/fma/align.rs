//! Clocks 2 and 3: slides the addend down the frame to where it belongs beside the product.

use rust_hdl::prelude::*;

use super::unpack::Unpacked;
use crate::parts::{Stage, bundle};

bundle! {
    /// The addend, with how far it must move.
    struct Measured {
        c: Bits<24>,
        /// Any shift from 76 up leaves only the sticky bit.
        shift: Bits<7>,
        budget: Bits<9>,
        product_sign: Bit,
        subtract: Bit,
    }
}

bundle! {
    /// The addend in the frame.
    pub struct Aligned {
        /// Inverted when subtracting.
        addend: Bits<77>,
        budget: Bits<9>,
        product_sign: Bit,
        subtract: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Align {
    pub clock: Signal<In, Clock>,
    pub unpacked: Unpacked<In>,
    pub aligned: Aligned<Out>,
    /// The exponent of the frame's top bit, as the product fixes it, less the addend's; signed.
    distance: Signal<Local, Bits<10>>,
    measured: Stage<Measured>,
    /// The addend after the part of the shift that is below 16.
    nudged: Signal<Local, Bits<39>>,
    frame: Signal<Local, Bits<77>>,
    sticky: Signal<Local, Bit>,
    stage: Stage<Aligned>,
}

impl Logic for Align {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, measured, stage);
        // Bit 76 lies 27 places above the product's unit, and one bias of 127 is spare: 100.
        self.distance.next = bit_cast::<10, 9>(self.unpacked.product_exponent.val())
            - bit_cast::<10, 8>(self.unpacked.c_exponent.val())
            - 100;
        if self.distance.val().get_bit(9) | self.unpacked.product_zero.val() {
            self.measured.d.shift.next = 0.into();
            self.measured.d.budget.next = bit_cast::<9, 8>(self.unpacked.c_exponent.val()) - 1;
        } else {
            self.measured.d.shift.next = self.distance.val().get_bits::<7>(0);
            if self.distance.val().get_bits::<2>(7).any() {
                self.measured.d.shift.next = self.distance.val().get_bits::<7>(0) | 0x70;
            }
            self.measured.d.budget.next = self.unpacked.product_exponent.val() - 101;
        }
        self.measured.d.c.next = self.unpacked.c.val();
        self.measured.d.product_sign.next = self.unpacked.product_sign.val();
        self.measured.d.subtract.next = self.unpacked.subtract.val();

        self.nudged.next = (bit_cast::<39, 24>(self.measured.q.c.val()) << 15)
            >> self.measured.q.shift.val().get_bits::<4>(0);
        self.frame.next = bit_cast::<77, 39>(self.nudged.val());
        self.sticky.next = false;
        match self.measured.q.shift.val().get_bits::<3>(4).index() {
            0 => self.frame.next = self.frame.val() << 38,
            1 => self.frame.next = self.frame.val() << 22,
            2 => self.frame.next = self.frame.val() << 6,
            3 => {
                self.frame.next = self.frame.val() >> 10;
                self.sticky.next = self.nudged.val().get_bits::<10>(0).any();
            }
            4 => {
                self.frame.next = self.frame.val() >> 26;
                self.sticky.next = self.nudged.val().get_bits::<26>(0).any();
            }
            _ => {
                self.frame.next = 0.into();
                self.sticky.next = self.measured.q.c.val().any();
            }
        }
        self.frame.next = self.frame.val() | bit_cast::<77, 1>(self.sticky.val().into());
        if self.measured.q.subtract.val() {
            self.stage.d.addend.next = !self.frame.val();
        } else {
            self.stage.d.addend.next = self.frame.val();
        }
        self.stage.d.budget.next = self.measured.q.budget.val();
        self.stage.d.product_sign.next = self.measured.q.product_sign.val();
        self.stage.d.subtract.next = self.measured.q.subtract.val();
        Aligned::join(&mut self.stage.q, &mut self.aligned);
    }
}
