//! Wakes the chip, finds the phase of its clock, tests every beat and leaves it zero. After a failure
//! it carries out the host's experiments.
//!
//! ```text
//!  sequence ─┬─ search ──────┬─ stepper ─ the PLL
//!            ├─ sweeps ──────┤
//!            └─ experiments ─┴─ tester ── the controller
//! ```

mod experiments;
mod eye;
mod search;
mod sequence;
mod stepper;
mod sweeps;
mod tester;

use rust_hdl::prelude::*;
use troop_spec::sdram::{Chip, MODE};

pub use self::experiments::Experiment;
use self::{
    experiments::Experiments,
    search::Search,
    sequence::{Sequence, Step},
    stepper::Stepper,
    sweeps::Sweeps,
    tester::{Job, SEED, Tester, Verdict},
};
use super::{
    Phase,
    port::{Request, Response},
};
use crate::parts::{bundle, constants};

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

constants! {
    /// The mode, and the search's pattern.
    struct Numbers {
        mode: Bits<13> = MODE,
        seed: Bits<32> = SEED,
        beats: Bits<7> = 16_u32,
    }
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
    sequence: Sequence,
    search: Search,
    sweeps: Sweeps,
    experiments: Experiments,
    stepper: Stepper,
    tester: Tester,
    now: Signal<Local, Step>,
    lag: DFF<Bits<3>>,
    holding: DFF<Bit>,
}

impl Startup {
    pub fn new(chip: Chip, hertz: u32) -> Self {
        Self { sequence: Sequence::new(hertz), tester: Tester::new(chip), ..Self::default() }
    }
}

impl Logic for Startup {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sequence, search, sweeps, experiments, stepper, tester, lag, holding);
        self.now.next = self.sequence.step.val();
        self.sequence.reset.next = self.reset.val();
        self.sequence.settled.next = self.settled.val();
        self.sequence.moving.next = self.stepper.moving.val();
        self.sequence.done.next = self.tester.verdict.done.val();
        self.sequence.passed.next = self.tester.verdict.passed.val();
        self.sequence.searched.next = self.search.over.val();
        self.sequence.has_eye.next = self.search.width.val() >= (self.phases.val() >> 3);
        self.sequence.clears.next = self.sweeps.clears.val();
        self.search.begin.next = self.now.val() == Step::Searching;
        self.search.phases.next = self.phases.val();
        self.search.moving.next = self.stepper.moving.val();
        self.search.settled.next = self.settled.val();
        self.search.done.next = self.tester.verdict.done.val();
        self.search.passed.next = self.tester.verdict.passed.val();
        self.sweeps.under_way.next = self.now.val() == Step::Testing;
        Verdict::join(&mut self.tester.verdict, &mut self.sweeps.verdict);
        Experiment::join(&mut self.experiment, &mut self.experiments.wanted);
        self.experiments.allowed.next = self.sequence.failed.val();
        self.experiments.phases.next = self.phases.val();
        self.experiments.moving.next = self.stepper.moving.val();
        self.experiments.settled.next = self.settled.val();
        self.experiments.done.next = self.tester.verdict.done.val();

        if self.sequence.failed.val() {
            Job::join(&mut self.experiments.job, &mut self.tester.job);
            self.stepper.goal.next = self.experiment.phase.val();
            self.lag.d.next = self.experiment.delay.val();
            self.mode.next = self.experiment.mode.val();
        } else if self.search.over.val() {
            Job::join(&mut self.sweeps.job, &mut self.tester.job);
            self.stepper.goal.next = self.search.middle.val();
            self.lag.d.next = self.search.best_delay.val();
            self.mode.next = self.numbers.mode.val();
        } else {
            self.tester.job.write.next = self.now.val() == Step::Seeding;
            self.tester.job.address.next = 0.into();
            self.tester.job.beats.next = self.numbers.beats.val();
            self.tester.job.sweeps.next = false;
            self.tester.job.seed.next = self.numbers.seed.val();
            self.tester.job.inverse.next = false;
            self.stepper.goal.next = self.search.goal.val();
            self.lag.d.next = self.search.delay.val();
            self.mode.next = self.numbers.mode.val();
        }
        self.tester.run.next = (self.now.val() == Step::Seeding)
            | (self.now.val() == Step::Testing)
            | self.search.reads.val()
            | self.experiments.run.val();
        self.tester.brief.next = self.brief.val();
        Request::join(&mut self.tester.request, &mut self.request);
        Response::join(&mut self.response, &mut self.tester.response);
        self.stepper.go.next =
            (self.now.val() == Step::Leaving) | self.search.go.val() | self.experiments.go.val();
        self.stepper.phases.next = self.phases.val();
        self.stepper.untouched.next = self.now.val() == Step::Waiting;
        self.stepper.pause.next = self.refreshing.val();
        self.step.next = self.stepper.step.val();

        self.initialise.next = (self.now.val() == Step::Asking) | self.experiments.initialise.val();
        self.holding.d.next = self.search.hold.val() | self.stepper.moving.val();
        self.hold.next = self.holding.q.val();
        self.delay.next = self.lag.q.val();
        self.ready.next = self.sequence.ready.val();
        self.failed.next = self.sequence.failed.val();
        self.findings.outcome.next = self.sequence.outcome.val();
        self.findings.busy.next = self.experiments.busy.val();
        self.findings.phase.next = self.search.middle.val();
        self.findings.delay.next = self.search.best_delay.val();
        self.findings.width.next = self.search.width.val();
        self.findings.phases.next = self.phases.val();
        self.findings.bad_address.next = self.sweeps.bad_address.val();
        self.findings.bad_bits.next = self.sweeps.bad_bits.val();
        self.findings.beat.next = self.tester.beat.val();
    }
}
