//! Clock 9: rounds to nearest-even, packs the result and finds its flags.

use rust_hdl::prelude::*;
use troop_spec::isa::{Flags, MadOp};

use super::{normalize::Normal, special::Exceptional};
use crate::{
    mad::FlagBits,
    parts::{Stage, bundle, constants},
};

constants! {
    /// Results and flags.
    struct Values {
        infinity: Bits<32> = f32::INFINITY.to_bits(),
        nan: Bits<32> = MadOp::NAN,
        sign: Bits<32> = 1_u32 << 31,
        invalid: FlagBits = Flags::INVALID.0,
        overflow: FlagBits = (Flags::OVERFLOW | Flags::INEXACT).0,
        underflow: FlagBits = (Flags::UNDERFLOW | Flags::INEXACT).0,
        inexact: FlagBits = Flags::INEXACT.0,
    }
}

bundle! {
    /// The end of the pipeline.
    struct Rounded {
        result: Bits<32>,
        flags: FlagBits,
    }
}

#[derive(LogicBlock, Default)]
pub struct Round {
    pub clock: Signal<In, Clock>,
    pub normal: Normal<In>,
    pub exceptional: Exceptional<In>,
    pub result: Signal<Out, Bits<32>>,
    pub flags: Signal<Out, FlagBits>,
    is: Values,
    leading: Signal<Local, Bit>,
    /// The first bit below the last place, and whether any follows it.
    half: Signal<Local, Bit>,
    more: Signal<Local, Bit>,
    /// What the significand is added to: its leading one completes the exponent, and a carry out of
    /// the fraction moves on to the next exponent, or to infinity, by itself.
    increment: Signal<Local, Bits<32>>,
    rounded: Signal<Local, Bits<32>>,
    /// Rounding up carries all the way out of the fraction.
    carries: Signal<Local, Bit>,
    /// Too large even before rounding.
    huge: Signal<Local, Bit>,
    sign: Signal<Local, Bit>,
    stage: Stage<Rounded>,
}

impl Logic for Round {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage);
        self.leading.next = self.normal.window.val().get_bit(25);
        self.half.next = self.normal.window.val().get_bit(1);
        self.more.next = self.normal.window.val().get_bit(0) | self.normal.sticky.val();
        self.carries.next = self.normal.window.val().get_bits::<24>(1).all();
        self.huge.next = self.leading.val()
            & (self.normal.budget.val().get_bit(8)
                | (self.normal.budget.val().get_bits::<7>(1) == 127));

        self.increment.next = 0.into();
        if self.leading.val() {
            self.increment.next =
                bit_cast::<32, 8>(self.normal.budget.val().get_bits::<8>(0)) << 23;
        }
        if self.half.val() & (self.more.val() | self.normal.window.val().get_bit(2)) {
            self.increment.next = self.increment.val() | 1;
        }
        self.rounded.next =
            self.increment.val() + bit_cast::<32, 24>(self.normal.window.val().get_bits::<24>(2));

        self.sign.next = self.normal.sign.val();
        self.stage.d.flags.next = 0.into();
        if self.exceptional.decided.val() {
            self.rounded.next = self.is.infinity.val();
            self.sign.next = self.exceptional.sign.val();
            if self.exceptional.nan.val() {
                self.rounded.next = self.is.nan.val();
                self.sign.next = false;
            }
            if self.exceptional.invalid.val() {
                self.stage.d.flags.next = self.is.invalid.val();
            }
        } else if self.huge.val() {
            self.rounded.next = self.is.infinity.val();
            self.stage.d.flags.next = self.is.overflow.val();
        } else if self.carries.val() & (self.normal.budget.val() == 253) {
            self.stage.d.flags.next = self.is.overflow.val();
        } else if self.half.val() | self.more.val() {
            // Tininess is judged after rounding with no floor to the exponent, that is, one place
            // further down.
            if self.leading.val() | (self.carries.val() & self.normal.window.val().get_bit(0)) {
                self.stage.d.flags.next = self.is.inexact.val();
            } else {
                self.stage.d.flags.next = self.is.underflow.val();
            }
        }
        self.stage.d.result.next = self.rounded.val() & !self.is.sign.val();
        if self.sign.val() {
            self.stage.d.result.next = self.rounded.val() | self.is.sign.val();
        }
        self.result.next = self.stage.q.result.val();
        self.flags.next = self.stage.q.flags.val();
    }
}
