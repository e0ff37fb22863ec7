//! Wakes the chip, finds the phase of its clock, tests every beat and leaves it zero. After a failure
//! it carries out the host's experiments.
//!
//! ```text
//!  waiting ─ waking ─ seeding ─ searching ─┬─ centring ─ testing ─┬─ ready
//!                                          └──────────────────────┴─ failed ─ shifting ─ setting ─ probing ─ failed
//! ```

mod eye;
mod search;
mod stepper;
mod tester;

use rust_hdl::prelude::*;
use troop_spec::{
    map::sdram::Outcome,
    sdram::{BURST, Chip, MAX_BEATS, MODE, timing::POWER_UP_US},
};

use self::{search::Search, stepper::Stepper, tester::Tester};
use super::{
    Phase,
    port::{Request, Response},
};
use crate::parts::{Parameter, bundle, constants};

bundle! {
    /// What the registers show.
    pub struct Findings {
        outcome: Bits<2>,
        busy: Bit,
        phase: Phase,
        delay: Bits<3>,
        width: Phase,
        phases: Phase,
        bad_address: Bits<24>,
        bad_bits: Bits<32>,
        beat: Bits<32>,
    }
}

bundle! {
    /// What the host has asked for. It stands still while the findings are `busy`.
    pub struct Experiment {
        begins: Bit,
        address: Bits<24>,
        data: Bits<32>,
        phase: Phase,
        delay: Bits<3>,
        mode: Bits<13>,
        write: Bit,
    }
}

constants! {
    /// The numbers of start-up.
    struct Numbers {
        mode: Bits<13> = MODE,
        /// Its runs are short, so that every data line changes often within the pattern.
        seed: Bits<32> = 0xa659_3ac5_u32,
        pattern_beats: Bits<7> = 16_u32,
        sweep_beats: Bits<7> = MAX_BEATS,
        burst: Bits<7> = BURST,
        passed: Bits<2> = Outcome::Passed.code(),
        no_eye: Bits<2> = Outcome::NoEye.code(),
        bad_beats: Bits<2> = Outcome::BadBeats.code(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Step {
    Waiting,
    Waking,
    Seeding,
    Searching,
    Centring,
    Testing,
    Ready,
    Failed,
    Shifting,
    Setting,
    Probing,
}

#[derive(LogicBlock, Default)]
pub struct Startup {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    /// These three are the [`Pins`](super::Pins)'.
    pub step: Signal<Out, Bit>,
    pub phases: Signal<In, Phase>,
    pub brief: Signal<In, Bit>,
    /// To and from the controller.
    pub request: Request<Out>,
    pub response: Response<In>,
    pub initialise: Signal<Out, Bit>,
    pub mode: Signal<Out, Bits<13>>,
    pub hold: Signal<Out, Bit>,
    pub refreshing: Signal<In, Bit>,
    pub settled: Signal<In, Bit>,
    pub delay: Signal<Out, Bits<3>>,
    pub ready: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    pub findings: Findings<Out>,
    pub experiment: Experiment<In>,
    numbers: Numbers,
    power_up: Parameter<15>,
    search: Search,
    stepper: Stepper,
    tester: Tester,
    now: DFF<Step>,
    waited: DFF<Bits<15>>,
    initialising: DFF<Bit>,
    /// The sweeps write, read, write the inverse, read that, and write zeros.
    sweep: DFF<Bits<3>>,
    goal: DFF<Phase>,
    lag: DFF<Bits<3>>,
    holding: DFF<Bit>,
    outcome: DFF<Bits<2>>,
    is_ready: DFF<Bit>,
    has_failed: DFF<Bit>,
    bad_address: DFF<Bits<24>>,
    bad_bits: DFF<Bits<32>>,
}

impl Startup {
    pub fn new(chip: Chip, hertz: u32) -> Self {
        let power_up = Parameter::new(hertz.div_ceil(1_000_000) * POWER_UP_US);
        Self { power_up, tester: Tester::new(chip), ..Self::default() }
    }
}

impl Logic for Startup {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, search, stepper, tester, initialising, holding, is_ready, has_failed);
        dff_setup!(self, clock, now, waited, sweep, goal, lag, outcome, bad_address, bad_bits);
        self.initialising.d.next = false;
        self.search.begin.next = false;
        self.stepper.goal.next = self.goal.q.val();
        self.tester.run.next = false;
        self.tester.job.write.next = false;
        self.tester.job.address.next = 0.into();
        self.tester.job.beats.next = self.numbers.pattern_beats.val();
        self.tester.job.sweeps.next = false;
        self.tester.job.seed.next = self.numbers.seed.val();
        self.tester.job.inverse.next = false;
        if !self.search.over.val() {
            self.stepper.goal.next = self.search.goal.val();
            self.goal.d.next = self.search.goal.val();
            self.lag.d.next = self.search.delay.val();
        }

        match self.now.q.val() {
            Step::Waiting => {
                self.waited.d.next = self.waited.q.val() + 1;
                if self.reset.val() {
                    self.waited.d.next = 0.into();
                } else if self.waited.q.val() == self.power_up.val() {
                    self.initialising.d.next = true;
                    self.now.d.next = Step::Waking;
                }
            }
            Step::Waking => {
                if self.settled.val() & !self.initialising.q.val() {
                    self.now.d.next = Step::Seeding;
                }
            }
            Step::Seeding => {
                self.tester.run.next = true;
                self.tester.job.write.next = true;
                if self.tester.done.val() {
                    self.now.d.next = Step::Searching;
                }
            }
            Step::Searching => {
                self.search.begin.next = true;
                self.tester.run.next = self.search.reads.val();
                if self.search.over.val() & self.settled.val() {
                    self.now.d.next = Step::Centring;
                    if self.search.width.val() < (self.phases.val() >> 3) {
                        self.outcome.d.next = self.numbers.no_eye.val();
                        self.now.d.next = Step::Failed;
                    } else {
                        self.goal.d.next = self.search.middle.val();
                        self.lag.d.next = self.search.best_delay.val();
                    }
                }
            }
            Step::Centring => {
                if self.stepper.there.val() {
                    self.now.d.next = Step::Testing;
                }
            }
            Step::Testing => {
                self.tester.run.next = true;
                self.tester.job.write.next = !self.sweep.q.val().get_bit(0);
                self.tester.job.beats.next = self.numbers.sweep_beats.val();
                self.tester.job.sweeps.next = true;
                self.tester.job.inverse.next = self.sweep.q.val().get_bit(1);
                if self.sweep.q.val().get_bit(2) {
                    self.tester.job.seed.next = 0.into();
                }
                if self.tester.done.val() {
                    self.sweep.d.next = self.sweep.q.val() + 1;
                    if !self.tester.passed.val() {
                        self.outcome.d.next = self.numbers.bad_beats.val();
                        self.bad_address.d.next = self.tester.request.address.val();
                        self.bad_bits.d.next = self.tester.wrong_bits.val();
                        self.now.d.next = Step::Failed;
                    } else if self.sweep.q.val().get_bit(2) {
                        self.outcome.d.next = self.numbers.passed.val();
                        self.now.d.next = Step::Ready;
                    }
                }
            }
            Step::Ready => {}
            Step::Failed => {
                if self.experiment.begins.val() & (self.experiment.phase.val() < self.phases.val())
                {
                    self.goal.d.next = self.experiment.phase.val();
                    self.lag.d.next = self.experiment.delay.val();
                    self.now.d.next = Step::Shifting;
                }
            }
            Step::Shifting => {
                if self.stepper.there.val() {
                    self.initialising.d.next = true;
                    self.now.d.next = Step::Setting;
                }
            }
            Step::Setting => {
                if self.settled.val() & !self.initialising.q.val() {
                    self.now.d.next = Step::Probing;
                }
            }
            Step::Probing => {
                self.tester.run.next = true;
                self.tester.job.write.next = self.experiment.write.val();
                self.tester.job.address.next = self.experiment.address.val();
                self.tester.job.beats.next = self.numbers.burst.val();
                self.tester.job.seed.next = self.experiment.data.val();
                if self.tester.done.val() {
                    self.now.d.next = Step::Failed;
                }
            }
        }

        self.search.phases.next = self.phases.val();
        self.search.there.next = self.stepper.there.val();
        self.search.settled.next = self.settled.val();
        self.search.done.next = self.tester.done.val();
        self.search.passed.next = self.tester.passed.val();
        self.stepper.phases.next = self.phases.val();
        self.stepper.untouched.next = self.now.q.val() == Step::Waiting;
        self.stepper.pause.next = self.refreshing.val();
        self.step.next = self.stepper.step.val();
        self.tester.brief.next = self.brief.val();
        Response::join(&mut self.response, &mut self.tester.response);
        self.request.valid.next = self.tester.request.valid.val();
        self.request.write.next = self.tester.request.write.val();
        self.request.address.next = self.tester.request.address.val();
        self.request.beats.next = self.tester.request.beats.val();
        self.request.write_data.next = self.tester.request.write_data.val();

        self.holding.d.next = self.search.hold.val() | !self.stepper.there.val();
        self.is_ready.d.next = self.outcome.q.val() == self.numbers.passed.val();
        self.has_failed.d.next = (self.outcome.q.val() == self.numbers.no_eye.val())
            | (self.outcome.q.val() == self.numbers.bad_beats.val());
        self.hold.next = self.holding.q.val();
        self.ready.next = self.is_ready.q.val();
        self.failed.next = self.has_failed.q.val();
        self.initialise.next = self.initialising.q.val();
        self.delay.next = self.lag.q.val();
        self.mode.next = self.numbers.mode.val();
        if self.has_failed.q.val() {
            self.mode.next = self.experiment.mode.val();
        }

        self.findings.outcome.next = self.outcome.q.val();
        self.findings.busy.next = self.has_failed.q.val()
            & (self.experiment.begins.val() | (self.now.q.val() != Step::Failed));
        self.findings.phase.next = self.search.middle.val();
        self.findings.delay.next = self.search.best_delay.val();
        self.findings.width.next = self.search.width.val();
        self.findings.phases.next = self.phases.val();
        self.findings.bad_address.next = self.bad_address.q.val();
        self.findings.bad_bits.next = self.bad_bits.q.val();
        self.findings.beat.next = self.tester.beat.val();
    }
}
