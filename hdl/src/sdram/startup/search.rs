//! Tries each phase of the chip's clock in turn, and each delay at it, on a pattern that is already
//! in the chip.
//!
//! At some phases the chip misreads commands. So everything else is done at *home*, half a period
//! late, and away from there it is sent only READs of a row that is open.
//!
//! ```text
//!  idle ─ resting ─ opening ─ leaving ─ trying ─ returning ─┬─ resting …
//!                                                           └─ over
//! ```

use rust_hdl::prelude::*;

use super::eye::Eye;
use crate::{parts::constants, sdram::Phase};

constants! {
    /// The delays to try, which allow for up to three clocks on the board.
    struct Delays {
        first: Bits<3> = 1_u32,
        last: Bits<3> = 4_u32,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Trial {
    Idle,
    /// Refreshes are made up for.
    Resting,
    Opening,
    Leaving,
    Trying,
    Returning,
    Over,
}

#[derive(LogicBlock, Default)]
pub struct Search {
    pub clock: Signal<In, Clock>,
    pub begin: Signal<In, Bit>,
    pub over: Signal<Out, Bit>,
    pub phases: Signal<In, Phase>,
    /// To and from the stepper.
    pub go: Signal<Out, Bit>,
    pub goal: Signal<Out, Phase>,
    pub moving: Signal<In, Bit>,
    /// To and from the refresher.
    pub hold: Signal<Out, Bit>,
    pub settled: Signal<In, Bit>,
    /// To and from the tester, which is to read the pattern with this delay.
    pub reads: Signal<Out, Bit>,
    pub delay: Signal<Out, Bits<3>>,
    pub done: Signal<In, Bit>,
    pub passed: Signal<In, Bit>,
    /// The eye, once the search is over.
    pub middle: Signal<Out, Phase>,
    pub width: Signal<Out, Phase>,
    pub best_delay: Signal<Out, Bits<3>>,
    delays: Delays,
    eye: Eye,
    trial: DFF<Trial>,
    phase: DFF<Phase>,
    lag: DFF<Bits<3>>,
}

impl Logic for Search {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, eye);
        dff_setup!(self, clock, trial, phase, lag);
        self.eye.tried.next = false;
        self.hold.next = true;
        self.reads.next = false;
        self.go.next = false;
        self.goal.next = self.phases.val() >> 1;
        match self.trial.q.val() {
            Trial::Idle => {
                self.hold.next = false;
                if self.begin.val() {
                    self.trial.d.next = Trial::Resting;
                }
            }
            Trial::Resting => {
                self.hold.next = false;
                self.lag.d.next = self.delays.first.val();
                if self.settled.val() {
                    self.trial.d.next = Trial::Opening;
                }
            }
            Trial::Opening => {
                self.reads.next = true;
                self.goal.next = self.phase.q.val();
                if self.done.val() {
                    self.go.next = true;
                    self.trial.d.next = Trial::Leaving;
                }
            }
            Trial::Leaving => {
                if !self.moving.val() {
                    self.trial.d.next = Trial::Trying;
                }
            }
            Trial::Trying => {
                self.reads.next = true;
                if self.done.val() {
                    self.lag.d.next = self.lag.q.val() + 1;
                    if self.passed.val() | (self.lag.q.val() == self.delays.last.val()) {
                        self.eye.tried.next = true;
                        self.phase.d.next = self.phase.q.val() + 1;
                        self.go.next = true;
                        self.trial.d.next = Trial::Returning;
                    }
                }
            }
            Trial::Returning => {
                if !self.moving.val() {
                    self.trial.d.next = Trial::Resting;
                    if self.phase.q.val() == self.phases.val() {
                        self.trial.d.next = Trial::Over;
                    }
                }
            }
            Trial::Over => {
                self.hold.next = false;
            }
        }
        self.over.next = self.trial.q.val() == Trial::Over;
        self.delay.next = self.lag.q.val();

        self.eye.passed.next = self.passed.val();
        self.eye.tried_phase.next = self.phase.q.val();
        self.eye.tried_delay.next = self.lag.q.val();
        self.middle.next = self.eye.middle.val();
        self.width.next = self.eye.width.val();
        self.best_delay.next = self.eye.delay.val();
    }
}
