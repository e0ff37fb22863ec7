//! Clocks 3 and 4: comparisons, the condition stack behind `where`, and the node's vote.
//!
//! Once a node is disabled, the conditions nested further in cannot matter to it. So the stack is
//! just a count of the `where`s entered since the one that disabled it.

use rust_hdl::prelude::*;
use troop_spec::isa::{MadOp, Relation};

use super::Steering;
use crate::parts::{Stage, bundle, constants};

const DEPTH_BITS: usize = clog2(MadOp::MAX_WHERE_DEPTH as usize);

constants! {
    /// The outcomes of a comparison.
    struct Outcomes {
        less: Bits<4> = Relation::LESS.0,
        equal: Bits<4> = Relation::EQUAL.0,
        greater: Bits<4> = Relation::GREATER.0,
        unordered: Bits<4> = Relation::UNORDERED.0,
    }
}

bundle! {
    /// How A stands to B.
    struct Compared {
        unordered: Bit,
        both_zero: Bit,
        a_negative: Bit,
        b_negative: Bit,
        /// Of the magnitudes.
        smaller: Bit,
        same: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Conditions {
    pub clock: Signal<In, Clock>,
    pub steering: Steering<In>,
    /// In clock 3.
    pub a: Signal<In, Bits<32>>,
    pub b: Signal<In, Bits<32>>,
    /// In clock 4: the relation holds.
    pub holds: Signal<Out, Bit>,
    /// In clock 4: the state that the words before this one left.
    pub enabled: Signal<Out, Bit>,
    pub vote_high: Signal<Out, Bit>,
    pub vote_low: Signal<Out, Bit>,
    is: Outcomes,
    a_magnitude: Signal<Local, Bits<31>>,
    b_magnitude: Signal<Local, Bits<31>>,
    compared: Stage<Compared>,
    outcome: Signal<Local, Bits<4>>,
    disabled: DFF<Bit>,
    deeper: DFF<Bits<DEPTH_BITS>>,
    voted_high: DFF<Bit>,
    voted_low: DFF<Bit>,
}

impl Logic for Conditions {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, compared);
        dff_setup!(self, clock, disabled, deeper, voted_high, voted_low);
        self.a_magnitude.next = self.a.val().get_bits::<31>(0);
        self.b_magnitude.next = self.b.val().get_bits::<31>(0);
        self.compared.d.unordered.next = ((self.a.val().get_bits::<8>(23) == 255)
            & (self.a.val().get_bits::<23>(0) != 0))
            | ((self.b.val().get_bits::<8>(23) == 255) & (self.b.val().get_bits::<23>(0) != 0));
        self.compared.d.both_zero.next = (self.a.val().get_bits::<8>(23) == 0)
            & (self.a.val().get_bits::<23>(0) == 0)
            & (self.b.val().get_bits::<8>(23) == 0)
            & (self.b.val().get_bits::<23>(0) == 0);
        self.compared.d.a_negative.next = self.a.val().get_bit(31);
        self.compared.d.b_negative.next = self.b.val().get_bit(31);
        self.compared.d.smaller.next = self.a_magnitude.val() < self.b_magnitude.val();
        self.compared.d.same.next = self.a_magnitude.val() == self.b_magnitude.val();

        if self.compared.q.unordered.val() {
            self.outcome.next = self.is.unordered.val();
        } else if self.compared.q.both_zero.val() {
            self.outcome.next = self.is.equal.val();
        } else if self.compared.q.a_negative.val() & !self.compared.q.b_negative.val() {
            self.outcome.next = self.is.less.val();
        } else if self.compared.q.b_negative.val() & !self.compared.q.a_negative.val() {
            self.outcome.next = self.is.greater.val();
        } else if self.compared.q.same.val() {
            self.outcome.next = self.is.equal.val();
        } else if self.compared.q.smaller.val() ^ self.compared.q.a_negative.val() {
            self.outcome.next = self.is.less.val();
        } else {
            self.outcome.next = self.is.greater.val();
        }
        self.holds.next = (self.outcome.val() & self.steering.relation.val()) != 0;

        if self.steering.push.val() {
            if self.disabled.q.val() {
                self.deeper.d.next = self.deeper.q.val() + 1;
            } else {
                self.disabled.d.next = !self.holds.val();
            }
        } else if self.deeper.q.val() != 0 {
            if self.steering.pop.val() {
                self.deeper.d.next = self.deeper.q.val() - 1;
            }
        } else if self.steering.pop.val() {
            self.disabled.d.next = false;
        } else if self.steering.flip.val() {
            self.disabled.d.next = !self.disabled.q.val();
        }
        if self.steering.test.val() {
            self.voted_high.d.next = !self.disabled.q.val() & self.holds.val();
            self.voted_low.d.next = !self.disabled.q.val() & !self.holds.val();
        }
        if self.steering.reset.val() {
            self.disabled.d.next = false;
            self.deeper.d.next = 0.into();
        }
        self.enabled.next = !self.disabled.q.val();
        self.vote_high.next = self.voted_high.q.val();
        self.vote_low.next = self.voted_low.q.val();
    }
}
