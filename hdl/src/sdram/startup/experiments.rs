//! Carries out the host's experiments on a chip that has failed: each moves the clock, initialises the
//! chip, and writes or reads one burst.

use rust_hdl::prelude::*;
use troop_spec::sdram::BURST;

use super::tester::Job;
use crate::{
    parts::{bundle, constants},
    sdram::Phase,
};

bundle! {
    /// What the host has asked for. It stands still while one is under way.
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
    /// What every experiment has.
    struct Numbers {
        beats: Bits<7> = BURST,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Part {
    Idle,
    Leaving,
    Moving,
    Asking,
    Waking,
    Trying,
}

#[derive(LogicBlock, Default)]
pub struct Experiments {
    pub clock: Signal<In, Clock>,
    pub allowed: Signal<In, Bit>,
    pub phases: Signal<In, Phase>,
    pub wanted: Experiment<In>,
    pub busy: Signal<Out, Bit>,
    /// To and from the stepper.
    pub go: Signal<Out, Bit>,
    pub moving: Signal<In, Bit>,
    /// To and from the refresher.
    pub initialise: Signal<Out, Bit>,
    pub settled: Signal<In, Bit>,
    /// To and from the tester.
    pub run: Signal<Out, Bit>,
    pub job: Job<Out>,
    pub done: Signal<In, Bit>,
    numbers: Numbers,
    part: DFF<Part>,
}

impl Logic for Experiments {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, part);
        match self.part.q.val() {
            Part::Idle => {
                if self.allowed.val()
                    & self.wanted.begins.val()
                    & (self.wanted.phase.val() < self.phases.val())
                {
                    self.part.d.next = Part::Leaving;
                }
            }
            Part::Leaving => {
                self.part.d.next = Part::Moving;
            }
            Part::Moving => {
                if !self.moving.val() {
                    self.part.d.next = Part::Asking;
                }
            }
            Part::Asking => {
                self.part.d.next = Part::Waking;
            }
            Part::Waking => {
                if self.settled.val() {
                    self.part.d.next = Part::Trying;
                }
            }
            Part::Trying => {
                if self.done.val() {
                    self.part.d.next = Part::Idle;
                }
            }
        }
        self.busy.next =
            (self.allowed.val() & self.wanted.begins.val()) | (self.part.q.val() != Part::Idle);
        self.go.next = self.part.q.val() == Part::Leaving;
        self.initialise.next = self.part.q.val() == Part::Asking;
        self.run.next = self.part.q.val() == Part::Trying;
        self.job.write.next = self.wanted.write.val();
        self.job.address.next = self.wanted.address.val();
        self.job.beats.next = self.numbers.beats.val();
        self.job.sweeps.next = false;
        self.job.seed.next = self.wanted.data.val();
        self.job.inverse.next = false;
    }
}
