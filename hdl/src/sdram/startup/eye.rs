//! Finds the *eye*: the longest run of phases at which the pattern came back with one delay.
//!
//! The delay changes where the chip begins to take each command a clock sooner, so the middle of such
//! a run is as far from that edge as from the data's.

use rust_hdl::prelude::*;

use crate::{
    parts::{Stage, bundle},
    sdram::Phase,
};

bundle! {
    /// Phases next to each other.
    struct Run {
        last: Phase,
        width: Phase,
        delay: Bits<3>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Eye {
    pub clock: Signal<In, Clock>,
    /// The next phase has been tried, and has `passed` with `tried_delay` or with none.
    pub tried: Signal<In, Bit>,
    pub passed: Signal<In, Bit>,
    pub tried_phase: Signal<In, Phase>,
    pub tried_delay: Signal<In, Bits<3>>,
    /// These follow within three clocks.
    pub middle: Signal<Out, Phase>,
    pub width: Signal<Out, Phase>,
    pub delay: Signal<Out, Bits<3>>,
    run: Stage<Run>,
    best: Stage<Run>,
    halfway: DFF<Phase>,
}

impl Logic for Eye {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, run, best, halfway);
        Run::join(&mut self.run.q, &mut self.run.d);
        if self.tried.val() {
            self.run.d.last.next = self.tried_phase.val();
            self.run.d.delay.next = self.tried_delay.val();
            self.run.d.width.next = bit_cast::<9, 1>(self.passed.val().into());
            if self.passed.val() & (self.tried_delay.val() == self.run.q.delay.val()) {
                self.run.d.width.next = self.run.q.width.val() + 1;
            }
        }
        Run::join(&mut self.best.q, &mut self.best.d);
        if self.run.q.width.val() > self.best.q.width.val() {
            Run::join(&mut self.run.q, &mut self.best.d);
        }
        self.halfway.d.next = self.best.q.last.val() - (self.best.q.width.val() >> 1);
        self.middle.next = self.halfway.q.val();
        self.width.next = self.best.q.width.val();
        self.delay.next = self.best.q.delay.val();
    }
}
