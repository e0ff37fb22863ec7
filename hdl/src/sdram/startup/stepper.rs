//! Moves the chip's clock to a phase. It only ever delays it, going round if need be.

use rust_hdl::prelude::*;

use crate::sdram::Phase;

#[derive(LogicBlock, Default)]
pub struct Stepper {
    pub clock: Signal<In, Clock>,
    /// The steps in one period.
    pub phases: Signal<In, Phase>,
    /// The clock is still where the PLL began it, half a period late.
    pub untouched: Signal<In, Bit>,
    /// It may change only while the clock is `there`.
    pub goal: Signal<In, Phase>,
    /// No step is to begin.
    pub pause: Signal<In, Bit>,
    pub there: Signal<Out, Bit>,
    /// To the PLL: high for two clocks and then low for two, since it needs four periods of its VCO.
    pub step: Signal<Out, Bit>,
    at: DFF<Phase>,
    /// A step's clocks go by as 1, 3, 2, 0.
    gray: DFF<Bits<2>>,
}

impl Logic for Stepper {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at, gray);
        self.there.next = self.at.q.val() == self.goal.val();
        self.step.next = self.gray.q.val().get_bit(0);
        if self.untouched.val() {
            self.at.d.next = self.phases.val() >> 1;
        } else if self.gray.q.val() == 0 {
            if !self.there.val() & !self.pause.val() {
                self.gray.d.next = 1.into();
            }
        } else if self.gray.q.val() == 1 {
            self.gray.d.next = 3.into();
        } else if self.gray.q.val() == 3 {
            self.gray.d.next = 2.into();
        } else {
            self.gray.d.next = 0.into();
            self.at.d.next = self.at.q.val() + 1;
            if self.at.q.val() == self.phases.val() - 1 {
                self.at.d.next = 0.into();
            }
        }
    }
}
