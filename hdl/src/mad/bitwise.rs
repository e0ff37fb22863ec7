//! Clocks 3 and 4 of every operation that is not a normal; its result then waits for clock 12.
//!
//! Each is some of A, rotated and masked, added to or merged with some of C or with a seed.

use rust_hdl::prelude::*;
use troop_spec::isa::MadOp;

use super::{Steering, fma::Pipeline, lookup::Lookup};
use crate::parts::{DelayLine, Stage, bundle, constants};

constants! {
    /// Where each rotation of A begins in A twice over.
    struct Starts {
        first: Bits<6> = 32 - MadOp::ROTATIONS[0],
        second: Bits<6> = 32 - MadOp::ROTATIONS[1],
        third: Bits<6> = 32 - MadOp::ROTATIONS[2],
        fourth: Bits<6> = 32 - MadOp::ROTATIONS[3],
    }
}

bundle! {
    /// The two sides of the operation.
    struct Sides {
        from_a: Bits<32>,
        from_c: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Bitwise {
    pub clock: Signal<In, Clock>,
    pub steering: Steering<In>,
    /// In clock 3.
    pub a: Signal<In, Bits<32>>,
    pub b: Signal<In, Bits<32>>,
    pub c: Signal<In, Bits<32>>,
    /// In clock 4.
    pub enabled: Signal<In, Bit>,
    pub holds: Signal<In, Bit>,
    /// In clock 12.
    pub result: Signal<Out, Bits<32>>,
    start: Starts,
    twice: Signal<Local, Bits<64>>,
    gathered: Signal<Local, Bits<32>>,
    lookup: Lookup,
    sides: Stage<Sides>,
    joined: DFF<Bits<32>>,
    waiting: DelayLine<Bits<32>, { Pipeline::LATENCY - 2 }>,
}

impl Logic for Bitwise {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sides, joined, waiting);
        self.twice.next =
            (bit_cast::<64, 32>(self.a.val()) << 32) | bit_cast::<64, 32>(self.a.val());
        self.gathered.next = 0.into();
        if self.steering.rotation.val().get_bit(0) {
            self.gathered.next = self.gathered.val()
                | self.twice.val().get_bits::<32>(self.start.first.val().index());
        }
        if self.steering.rotation.val().get_bit(1) {
            self.gathered.next = self.gathered.val()
                | self.twice.val().get_bits::<32>(self.start.second.val().index());
        }
        if self.steering.rotation.val().get_bit(2) {
            self.gathered.next = self.gathered.val()
                | self.twice.val().get_bits::<32>(self.start.third.val().index());
        }
        if self.steering.rotation.val().get_bit(3) {
            self.gathered.next = self.gathered.val()
                | self.twice.val().get_bits::<32>(self.start.fourth.val().index());
        }
        self.sides.d.from_a.next = self.gathered.val() & self.b.val();
        if self.steering.ignore_b.val() {
            self.sides.d.from_a.next = self.gathered.val();
        }

        self.lookup.x.next = self.a.val();
        self.gathered.next = 0.into();
        if self.steering.select.val() {
            self.gathered.next = self.c.val() & !self.b.val();
        } else if self.steering.use_c.val() {
            self.gathered.next = self.c.val();
        }
        if self.steering.reciprocal.val() {
            self.gathered.next = self.gathered.val() | self.lookup.reciprocal.val();
        }
        if self.steering.inverse_root.val() {
            self.gathered.next = self.gathered.val() | self.lookup.inverse_root.val();
        }
        self.sides.d.from_c.next = self.gathered.val();

        if self.steering.compare.val() & self.holds.val() {
            self.joined.d.next = !bits::<32>(0);
        } else if self.steering.sum.val() {
            self.joined.d.next = self.sides.q.from_a.val() + self.sides.q.from_c.val();
        } else if !self.steering.merge.val() {
            self.joined.d.next = self.sides.q.from_a.val() ^ self.sides.q.from_c.val();
        } else if self.enabled.val() {
            self.joined.d.next = self.sides.q.from_a.val();
        } else {
            self.joined.d.next = self.sides.q.from_c.val();
        }
        self.waiting.d.next = self.joined.q.val();
        self.result.next = self.waiting.q.val();
    }
}
