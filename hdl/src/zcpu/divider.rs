//! Signed division, one bit a clock, while the program goes on.

use rust_hdl::prelude::*;
use troop_spec::isa::timing;

// The results stand in clock 35 of the `divide`, and a later word asks for them in its own clock 2.
const _: () = assert!(35 <= timing::DIVIDE * timing::CLOCKS_PER_WORD + 2);

#[derive(LogicBlock, Default)]
pub struct Divider {
    pub clock: Signal<In, Clock>,
    pub start: Signal<In, Bit>,
    pub dividend: Signal<In, Bits<32>>,
    pub divisor: Signal<In, Bits<32>>,
    /// Chooses what `result` shows one clock later.
    pub want_remainder: Signal<In, Bit>,
    pub result: Signal<Out, Bits<32>>,
    steps: DFF<Bits<6>>,
    quotient_negative: DFF<Bit>,
    remainder_negative: DFF<Bit>,
    /// These three are magnitudes. The quotient's bits push the dividend's out at the top.
    by: DFF<Bits<32>>,
    quotient: DFF<Bits<32>>,
    remainder: DFF<Bits<32>>,
    brought_down: Signal<Local, Bits<32>>,
    trial: Signal<Local, Bits<33>>,
    magnitude: Signal<Local, Bits<32>>,
    negative: Signal<Local, Bit>,
    shown: DFF<Bits<32>>,
}

impl Logic for Divider {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, steps, quotient_negative, remainder_negative);
        dff_setup!(self, clock, by, quotient, remainder, shown);
        self.brought_down.next = (self.remainder.q.val() << 1) | (self.quotient.q.val() >> 31);
        self.trial.next =
            bit_cast::<33, 32>(self.brought_down.val()) - bit_cast::<33, 32>(self.by.q.val());
        if self.start.val() {
            self.steps.d.next = 32.into();
            self.quotient_negative.d.next =
                self.dividend.val().get_bit(31) ^ self.divisor.val().get_bit(31);
            self.remainder_negative.d.next = self.dividend.val().get_bit(31);
            self.remainder.d.next = 0.into();
            self.quotient.d.next = self.dividend.val();
            if self.dividend.val().get_bit(31) {
                self.quotient.d.next = 0 - self.dividend.val();
            }
            self.by.d.next = self.divisor.val();
            if self.divisor.val().get_bit(31) {
                self.by.d.next = 0 - self.divisor.val();
            }
        } else if self.steps.q.val() != 0 {
            self.steps.d.next = self.steps.q.val() - 1;
            if self.trial.val().get_bit(32) {
                self.remainder.d.next = self.brought_down.val();
                self.quotient.d.next = self.quotient.q.val() << 1;
            } else {
                self.remainder.d.next = self.trial.val().get_bits::<32>(0);
                self.quotient.d.next = (self.quotient.q.val() << 1) | 1;
            }
        }

        if self.want_remainder.val() {
            self.magnitude.next = self.remainder.q.val();
            self.negative.next = self.remainder_negative.q.val();
        } else {
            self.magnitude.next = self.quotient.q.val();
            self.negative.next = self.quotient_negative.q.val();
        }
        self.shown.d.next = self.magnitude.val();
        if self.negative.val() {
            self.shown.d.next = 0 - self.magnitude.val();
        }
        self.result.next = self.shown.q.val();
    }
}
