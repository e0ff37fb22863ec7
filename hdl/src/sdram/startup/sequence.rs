//! The order of start-up's steps, and how it ends.
//!
//! ```text
//!  waiting ─ asking ─ waking ─ seeding ─ searching ─┬─ leaving ─ centring ─ testing ─ over
//!                                                   └─ over
//! ```

use rust_hdl::prelude::*;
use troop_spec::{map::sdram::Outcome, sdram::timing::POWER_UP_US};

use crate::parts::{Parameter, constants};

constants! {
    /// The ways to end.
    struct Outcomes {
        passed: Bits<2> = Outcome::Passed.code(),
        no_eye: Bits<2> = Outcome::NoEye.code(),
        bad_beats: Bits<2> = Outcome::BadBeats.code(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
pub enum Step {
    /// The chip must have a steady clock for a while.
    Waiting,
    /// Asks the refresher to initialise it.
    Asking,
    Waking,
    /// Writes the search's pattern.
    Seeding,
    Searching,
    /// Sends the stepper to the middle of the eye.
    Leaving,
    Centring,
    Testing,
    Over,
}

#[derive(LogicBlock, Default)]
pub struct Sequence {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub step: Signal<Out, Step>,
    /// From the refresher, the stepper and the tester.
    pub settled: Signal<In, Bit>,
    pub moving: Signal<In, Bit>,
    pub done: Signal<In, Bit>,
    pub passed: Signal<In, Bit>,
    /// From the search and the sweeps.
    pub searched: Signal<In, Bit>,
    pub has_eye: Signal<In, Bit>,
    pub clears: Signal<In, Bit>,
    /// Straight from registers.
    pub outcome: Signal<Out, Bits<2>>,
    pub ready: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    outcomes: Outcomes,
    power_up: Parameter<15>,
    now: DFF<Step>,
    waited: DFF<Bits<15>>,
    ending: DFF<Bits<2>>,
    is_ready: DFF<Bit>,
    has_failed: DFF<Bit>,
}

impl Sequence {
    pub fn new(hertz: u32) -> Self {
        let power_up = Parameter::new(hertz.div_ceil(1_000_000) * POWER_UP_US);
        Self { power_up, ..Self::default() }
    }
}

impl Logic for Sequence {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, now, waited, ending, is_ready, has_failed);
        match self.now.q.val() {
            Step::Waiting => {
                self.waited.d.next = self.waited.q.val() + 1;
                if self.reset.val() {
                    self.waited.d.next = 0.into();
                } else if self.waited.q.val() == self.power_up.val() {
                    self.now.d.next = Step::Asking;
                }
            }
            Step::Asking => {
                self.now.d.next = Step::Waking;
            }
            Step::Waking => {
                if self.settled.val() {
                    self.now.d.next = Step::Seeding;
                }
            }
            Step::Seeding => {
                if self.done.val() {
                    self.now.d.next = Step::Searching;
                }
            }
            Step::Searching => {
                if self.searched.val() & self.settled.val() {
                    self.now.d.next = Step::Leaving;
                    if !self.has_eye.val() {
                        self.ending.d.next = self.outcomes.no_eye.val();
                        self.has_failed.d.next = true;
                        self.now.d.next = Step::Over;
                    }
                }
            }
            Step::Leaving => {
                self.now.d.next = Step::Centring;
            }
            Step::Centring => {
                if !self.moving.val() {
                    self.now.d.next = Step::Testing;
                }
            }
            Step::Testing => {
                if self.done.val() & !self.passed.val() {
                    self.ending.d.next = self.outcomes.bad_beats.val();
                    self.has_failed.d.next = true;
                    self.now.d.next = Step::Over;
                } else if self.done.val() & self.clears.val() {
                    self.ending.d.next = self.outcomes.passed.val();
                    self.is_ready.d.next = true;
                    self.now.d.next = Step::Over;
                }
            }
            Step::Over => {}
        }
        self.step.next = self.now.q.val();
        self.outcome.next = self.ending.q.val();
        self.ready.next = self.is_ready.q.val();
        self.failed.next = self.has_failed.q.val();
    }
}
