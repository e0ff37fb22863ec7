//! The registers of [`troop_spec::map::sdram`].

use rust_hdl::prelude::*;
use troop_spec::map::sdram::*;

use super::{Experiment, Findings, Phase};
use crate::{
    parts::{Pack, Stage, Unpack, constants, layout},
    wishbone::Responder,
};

constants! {
    /// The registers' numbers.
    struct Map {
        state: Bits<3> = BLOCK.number(STATE),
        eye: Bits<3> = BLOCK.number(EYE),
        bad_address: Bits<3> = BLOCK.number(BAD_ADDRESS),
        bad_bits: Bits<3> = BLOCK.number(BAD_BITS),
        address: Bits<3> = BLOCK.number(ADDRESS),
        data: Bits<3> = BLOCK.number(DATA),
        experiment: Bits<3> = BLOCK.number(EXPERIMENT),
    }
}

layout! {
    /// `STATE`.
    struct StateWord {
        outcome: Bits<2> = state::OUTCOME,
        busy: Bit = state::BUSY,
    }
}

layout! {
    /// `EYE`.
    struct EyeWord {
        phase: Phase = eye::PHASE,
        delay: Bits<3> = eye::DELAY,
        width: Phase = eye::WIDTH,
        phases: Phase = eye::PHASES,
    }
}

layout! {
    /// `EXPERIMENT`.
    struct ExperimentWord {
        phase: Phase = experiment::PHASE,
        delay: Bits<3> = experiment::DELAY,
        mode: Bits<13> = experiment::MODE,
        write: Bit = experiment::WRITE,
    }
}

#[derive(LogicBlock, Default)]
pub struct Registers {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    pub findings: Findings<In>,
    pub experiment: Experiment<Out>,
    map: Map,
    state: Pack<StateWord>,
    eye: Pack<EyeWord>,
    given: Unpack<ExperimentWord>,
    wanted: Stage<Experiment>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
    /// The request, which stands until it is done, is a write that may change an experiment.
    writing: DFF<Bit>,
    number: Signal<Local, Bits<3>>,
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, wanted, word, done, writing);
        self.number.next = self.wb.adr.val().get_bits::<3>(0);
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.writing.d.next = self.done.d.val() & self.wb.we.val() & !self.findings.busy.val();

        self.given.word.next = self.wb.dat_w.val();
        self.wanted.d.begins.next = false;
        self.wanted.d.address.next = self.wanted.q.address.val();
        self.wanted.d.data.next = self.wanted.q.data.val();
        self.wanted.d.phase.next = self.wanted.q.phase.val();
        self.wanted.d.delay.next = self.wanted.q.delay.val();
        self.wanted.d.mode.next = self.wanted.q.mode.val();
        self.wanted.d.write.next = self.wanted.q.write.val();
        if self.writing.q.val() {
            if self.number.val() == self.map.address.val() {
                self.wanted.d.address.next = self.wb.dat_w.val().get_bits::<24>(0);
            } else if self.number.val() == self.map.data.val() {
                self.wanted.d.data.next = self.wb.dat_w.val();
            } else if self.number.val() == self.map.experiment.val() {
                self.wanted.d.begins.next = true;
                self.wanted.d.phase.next = self.given.field.phase.val();
                self.wanted.d.delay.next = self.given.field.delay.val();
                self.wanted.d.mode.next = self.given.field.mode.val();
                self.wanted.d.write.next = self.given.field.write.val();
            }
        }
        self.experiment.begins.next = self.wanted.q.begins.val();
        self.experiment.address.next = self.wanted.q.address.val();
        self.experiment.data.next = self.wanted.q.data.val();
        self.experiment.phase.next = self.wanted.q.phase.val();
        self.experiment.delay.next = self.wanted.q.delay.val();
        self.experiment.mode.next = self.wanted.q.mode.val();
        self.experiment.write.next = self.wanted.q.write.val();

        self.state.field.outcome.next = self.findings.outcome.val();
        self.state.field.busy.next = self.findings.busy.val();
        self.eye.field.phase.next = self.findings.phase.val();
        self.eye.field.delay.next = self.findings.delay.val();
        self.eye.field.width.next = self.findings.width.val();
        self.eye.field.phases.next = self.findings.phases.val();
        self.word.d.next = 0.into();
        if self.number.val() == self.map.state.val() {
            self.word.d.next = self.state.word.val();
        } else if self.number.val() == self.map.eye.val() {
            self.word.d.next = self.eye.word.val();
        } else if self.number.val() == self.map.bad_address.val() {
            self.word.d.next = bit_cast::<32, 24>(self.findings.bad_address.val());
        } else if self.number.val() == self.map.bad_bits.val() {
            self.word.d.next = self.findings.bad_bits.val();
        } else if self.number.val() == self.map.data.val() {
            self.word.d.next = self.findings.beat.val();
        }
        self.wb.dat_r.next = self.word.q.val();
        self.wb.ack.next = self.done.q.val();
    }
}
