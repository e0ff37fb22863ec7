//! Writes an LFSR's states to the chip, one a beat, or reads and compares them. A job is one command,
//! or a sweep of commands that stops at the first with a wrong beat.

use rust_hdl::prelude::*;
use troop_spec::sdram::{Chip, MAX_BEATS, TAKE_LATENCY};

use crate::{
    parts::{Parameter, Stage, bundle},
    sdram::port::{Request, Response},
};

const _: () = assert!(TAKE_LATENCY == 3 && MAX_BEATS == 64);

/// A first state with short runs, so that every data line soon changes often.
pub const SEED: u32 = 0xa659_3ac5;

bundle! {
    /// How a job has ended.
    pub struct Verdict {
        /// High for one clock, with the rest.
        done: Bit,
        passed: Bit,
        /// If not, these bits were wrong in the command at this address.
        wrong_bits: Bits<32>,
        address: Bits<24>,
    }
}

bundle! {
    /// What the tester is to do.
    pub struct Job {
        write: Bit,
        address: Bits<24>,
        beats: Bits<7>,
        /// It goes on to the end of the chip, 64 beats at a time.
        sweeps: Bit,
        /// The LFSR's first state.
        seed: Bits<32>,
        /// Each beat is the inverse of the state.
        inverse: Bit,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Work {
    Idle,
    Asking,
    Moving,
    Comparing,
    Judging,
    Done,
}

#[derive(LogicBlock, Default)]
pub struct Tester {
    pub clock: Signal<In, Clock>,
    /// Begins `job`, if it is idle. It is idle again on the clock after `done`.
    pub run: Signal<In, Bit>,
    pub job: Job<In>,
    /// A sweep doubles its address instead of counting it up.
    pub brief: Signal<In, Bit>,
    pub request: Request<Out>,
    pub response: Response<In>,
    pub verdict: Verdict<Out>,
    /// The first beat of the last read.
    pub beat: Signal<Out, Bits<32>>,
    data_mask: Parameter<32>,
    /// The address of the last command of a sweep, and of a brief one.
    end: Parameter<24>,
    brief_end: Parameter<24>,
    work: DFF<Work>,
    /// Its `seed` is the LFSR.
    left: Stage<Job>,
    moved: DFF<Bits<7>>,
    /// `take`, one to three clocks ago.
    taken: DFF<Bits<3>>,
    first: DFF<Bits<32>>,
    awaits_first: DFF<Bit>,
    difference: DFF<Bits<32>>,
    wrong: DFF<Bits<32>>,
    spoiled: DFF<Bit>,
    is_last: DFF<Bit>,
    expected: Signal<Local, Bits<32>>,
}

impl Tester {
    pub fn new(chip: Chip) -> Self {
        Self {
            data_mask: Parameter::new(chip.data_mask()),
            end: Parameter::new(chip.beats() - MAX_BEATS),
            brief_end: Parameter::new(chip.beats() / 2),
            ..Self::default()
        }
    }
}

impl Logic for Tester {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, left, taken, difference, wrong, spoiled, is_last);
        dff_setup!(self, clock, work, moved, first, awaits_first);
        Job::join(&mut self.left.q, &mut self.left.d);
        self.expected.next = self.left.q.seed.val();
        if self.left.q.inverse.val() {
            self.expected.next = !self.left.q.seed.val();
        }
        self.request.valid.next = self.work.q.val() == Work::Asking;
        self.request.write.next = self.left.q.write.val();
        self.request.address.next = self.left.q.address.val();
        self.request.beats.next = self.left.q.beats.val();
        self.request.write_data.next = self.expected.val();

        self.taken.d.next = (self.taken.q.val() << 1).replace_bit(0, self.response.take.val());
        if self.taken.q.val().get_bit(2) | self.response.read_valid.val() {
            self.moved.d.next = self.moved.q.val() + 1;
            // The taps of a sequence of full length: 32, 22, 2 and 1.
            self.left.d.seed.next = (self.left.q.seed.val() << 1).replace_bit(
                0,
                self.left.q.seed.val().get_bit(31)
                    ^ self.left.q.seed.val().get_bit(21)
                    ^ self.left.q.seed.val().get_bit(1)
                    ^ self.left.q.seed.val().get_bit(0),
            );
        }
        self.difference.d.next = 0.into();
        if self.response.read_valid.val() {
            self.difference.d.next =
                (self.response.read_data.val() ^ self.expected.val()) & self.data_mask.val();
            self.awaits_first.d.next = false;
            if self.awaits_first.q.val() {
                self.first.d.next = self.response.read_data.val();
            }
        }
        self.wrong.d.next = self.wrong.q.val() | self.difference.q.val();
        self.spoiled.d.next = self.wrong.q.val().any();
        self.is_last.d.next = !self.left.q.sweeps.val()
            | (self.left.q.address.val() == self.end.val())
            | (self.brief.val() & (self.left.q.address.val() == self.brief_end.val()));

        match self.work.q.val() {
            Work::Idle => {
                Job::join(&mut self.job, &mut self.left.d);
                self.wrong.d.next = 0.into();
                self.awaits_first.d.next = true;
                if self.run.val() {
                    self.work.d.next = Work::Asking;
                }
            }
            Work::Asking => {
                self.moved.d.next = 0.into();
                if self.response.accept.val() {
                    self.work.d.next = Work::Moving;
                }
            }
            Work::Moving => {
                if self.moved.q.val() == self.left.q.beats.val() {
                    self.work.d.next = Work::Comparing;
                }
            }
            Work::Comparing => {
                self.work.d.next = Work::Judging;
            }
            Work::Judging => {
                self.work.d.next = Work::Asking;
                if self.spoiled.q.val() | self.is_last.q.val() {
                    self.work.d.next = Work::Done;
                } else if self.brief.val() & self.left.q.address.val().any() {
                    self.left.d.address.next = self.left.q.address.val() << 1;
                } else {
                    self.left.d.address.next = self.left.q.address.val() + 64;
                }
            }
            Work::Done => {
                self.work.d.next = Work::Idle;
            }
        }
        self.verdict.done.next = self.work.q.val() == Work::Done;
        self.verdict.passed.next = !self.spoiled.q.val();
        self.verdict.address.next = self.left.q.address.val();
        self.verdict.wrong_bits.next = self.wrong.q.val();
        self.beat.next = self.first.q.val();
    }
}
