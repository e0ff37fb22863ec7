//! The test of the whole chip, in five sweeps: write a pattern, read it, write its inverse, read that,
//! and write zeros.

use rust_hdl::prelude::*;
use troop_spec::sdram::MAX_BEATS;

use super::tester::{Job, SEED, Verdict};
use crate::parts::constants;

constants! {
    /// What every sweep has.
    struct Numbers {
        seed: Bits<32> = SEED,
        beats: Bits<7> = MAX_BEATS,
    }
}

#[derive(LogicBlock, Default)]
pub struct Sweeps {
    pub clock: Signal<In, Clock>,
    /// The tester is being given `job`.
    pub under_way: Signal<In, Bit>,
    pub job: Job<Out>,
    pub verdict: Verdict<In>,
    /// This is the last sweep.
    pub clears: Signal<Out, Bit>,
    /// Where the test failed.
    pub bad_address: Signal<Out, Bits<24>>,
    pub bad_bits: Signal<Out, Bits<32>>,
    numbers: Numbers,
    sweep: DFF<Bits<3>>,
    address: DFF<Bits<24>>,
    wrong: DFF<Bits<32>>,
}

impl Logic for Sweeps {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, sweep, address, wrong);
        self.clears.next = self.sweep.q.val().get_bit(2);
        self.job.write.next = !self.sweep.q.val().get_bit(0);
        self.job.address.next = 0.into();
        self.job.beats.next = self.numbers.beats.val();
        self.job.sweeps.next = true;
        self.job.inverse.next = self.sweep.q.val().get_bit(1);
        self.job.seed.next = self.numbers.seed.val();
        if self.sweep.q.val().get_bit(2) {
            self.job.seed.next = 0.into();
        }
        if self.under_way.val() & self.verdict.done.val() {
            self.sweep.d.next = self.sweep.q.val() + 1;
            if !self.verdict.passed.val() {
                self.address.d.next = self.verdict.address.val();
                self.wrong.d.next = self.verdict.wrong_bits.val();
            }
        }
        self.bad_address.next = self.address.q.val();
        self.bad_bits.next = self.wrong.q.val();
    }
}
