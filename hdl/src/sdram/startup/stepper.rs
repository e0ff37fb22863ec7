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
    /// Takes `goal`. It is `moving` from the next clock until it is there.
    pub go: Signal<In, Bit>,
    pub goal: Signal<In, Phase>,
    pub moving: Signal<Out, Bit>,
    /// No step is to begin.
    pub pause: Signal<In, Bit>,
    /// To the PLL: high for two clocks and then low for two, since it needs four periods of its VCO.
    pub step: Signal<Out, Bit>,
    at: DFF<Phase>,
    aim: DFF<Phase>,
    busy: DFF<Bit>,
    /// A step's clocks go by as 1, 3, 2, 0.
    gray: DFF<Bits<2>>,
}

impl Logic for Stepper {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at, aim, busy, gray);
        self.moving.next = self.busy.q.val();
        self.step.next = self.gray.q.val().get_bit(0);
        if !self.busy.q.val() {
            self.busy.d.next = self.go.val();
            self.aim.d.next = self.goal.val();
        } else if self.gray.q.val() == 0 {
            if self.at.q.val() == self.aim.q.val() {
                self.busy.d.next = false;
            } else if !self.pause.val() {
                self.gray.d.next = 1.into();
            }
        }
        if self.gray.q.val() == 1 {
            self.gray.d.next = 3.into();
        } else if self.gray.q.val() == 3 {
            self.gray.d.next = 2.into();
        } else if self.gray.q.val() == 2 {
            self.gray.d.next = 0.into();
            self.at.d.next = self.at.q.val() + 1;
            if self.at.q.val() == self.phases.val() - 1 {
                self.at.d.next = 0.into();
            }
        }
        if self.untouched.val() {
            self.at.d.next = self.phases.val() >> 1;
        }
    }
}
