//! Counts the clocks run and the floating-point operations of one node, as
//! [`MadWord::flops`](troop_spec::isa::MadWord::flops) does.

use rust_hdl::prelude::*;
use troop_spec::isa::MadOp;

use crate::{
    mad::{Tap, WordBits},
    parts::{Stage, bundle, constants, mad_ops},
};

constants! {
    /// Sets of operations.
    struct Sets {
        normal: Bits<32> = mad_ops(MadOp::is_normal),
    }
}

bundle! {
    /// What one clock adds.
    struct Work {
        ran: Bit,
        flops: Bits<2>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Counters {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub running: Signal<In, Bit>,
    pub mad_word: Signal<In, WordBits>,
    pub cycles: Signal<Out, Bits<64>>,
    pub flops: Signal<Out, Bits<64>>,
    set: Sets,
    word: Tap,
    multiplies: Signal<Local, Bit>,
    adds: Signal<Local, Bit>,
    work: Stage<Work>,
    cycle_count: DFF<Bits<64>>,
    flop_count: DFF<Bits<64>>,
}

impl Logic for Counters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, word, work, cycle_count, flop_count);
        self.word.coming.next = self.mad_word.val();
        self.multiplies.next = ((self.word.a.val() >> 1) != 0) & ((self.word.b.val() >> 1) != 0);
        self.adds.next =
            (self.word.a.val() != 0) & (self.word.b.val() != 0) & (self.word.c.val() != 0);
        self.work.d.ran.next = self.running.val();
        self.work.d.flops.next = 0.into();
        if self.set.normal.val().get_bit(self.word.op.val().index()) {
            if self.multiplies.val() & self.adds.val() {
                self.work.d.flops.next = 2.into();
            } else if self.multiplies.val() | self.adds.val() {
                self.work.d.flops.next = 1.into();
            }
        }

        if self.reset.val() {
            self.cycle_count.d.next = 0.into();
            self.flop_count.d.next = 0.into();
        } else {
            self.cycle_count.d.next =
                self.cycle_count.q.val() + bit_cast::<64, 1>(self.work.q.ran.val().into());
            self.flop_count.d.next =
                self.flop_count.q.val() + bit_cast::<64, 2>(self.work.q.flops.val());
        }
        self.cycles.next = self.cycle_count.q.val();
        self.flops.next = self.flop_count.q.val();
    }
}
