//! Clock 1: the fast results, and every decision that the next word depends on. All at once.

use rust_hdl::prelude::*;
use troop_spec::isa::ZOp;

use super::{PC_BITS, decode::Decoded, registers::Write};
use crate::{
    mesh::{RouteCheck, Votes},
    parts::{ADDRESS_BITS, bundle},
};

bundle! {
    /// What the slow instructions take from the ALU.
    pub struct Findings {
        sum: Bits<32>,
        /// The result of an instruction that gives 0 or 1.
        truth: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Alu {
    pub decoded: Decoded<In>,
    pub votes: Votes<In>,
    pub write: Write<Out>,
    pub findings: Findings<Out>,
    pub taken: Signal<Out, Bit>,
    pub target: Signal<Out, Bits<PC_BITS>>,
    pub bounds: Signal<Out, Bit>,
    pub divide_by_zero: Signal<Out, Bit>,
    sum: Signal<Local, Bits<32>>,
    difference: Signal<Local, Bits<33>>,
    equal: Signal<Local, Bit>,
    below: Signal<Local, Bit>,
    less: Signal<Local, Bit>,
    word_number: Signal<Local, Bits<32>>,
    route: RouteCheck,
}

impl Logic for Alu {
    #[hdl_gen]
    fn update(&mut self) {
        self.sum.next = self.decoded.a.val() + self.decoded.x.val();
        self.difference.next =
            bit_cast::<33, 32>(self.decoded.a.val()) - bit_cast::<33, 32>(self.decoded.x.val());
        self.equal.next = self.decoded.a.val() == self.decoded.x.val();
        self.below.next = self.difference.val().get_bit(32);
        self.less.next =
            self.below.val() ^ self.decoded.a.val().get_bit(31) ^ self.decoded.x.val().get_bit(31);
        self.word_number.next =
            bit_cast::<32, ADDRESS_BITS>(self.decoded.a.val().get_bits::<ADDRESS_BITS>(0));

        self.write.valid.next = self.decoded.fast.val();
        self.write.register.next = self.decoded.d.val();
        if self.decoded.add.val() {
            self.write.value.next = self.sum.val();
        } else if self.decoded.subtract.val() {
            self.write.value.next = self.difference.val().get_bits::<32>(0);
        } else if self.decoded.index.val() {
            self.write.value.next = self.word_number.val();
        } else if self.decoded.op.val() == ZOp::And {
            self.write.value.next = self.decoded.a.val() & self.decoded.x.val();
        } else if self.decoded.op.val() == ZOp::Or {
            self.write.value.next = self.decoded.a.val() | self.decoded.x.val();
        } else {
            self.write.value.next = self.decoded.a.val() ^ self.decoded.x.val();
        }

        self.findings.sum.next = self.sum.val();
        self.findings.truth.next = ((self.decoded.op.val() == ZOp::Less) & self.less.val())
            | ((self.decoded.op.val() == ZOp::Below) & self.below.val())
            | ((self.decoded.op.val() == ZOp::Equal) & self.equal.val())
            | ((self.decoded.op.val() == ZOp::Any) & self.votes.any_high.val())
            | ((self.decoded.op.val() == ZOp::All) & !self.votes.any_low.val());

        self.taken.next = (self.decoded.if_equal.val() & self.equal.val())
            | (self.decoded.if_not_equal.val() & !self.equal.val())
            | (self.decoded.if_less.val() & self.less.val())
            | (self.decoded.if_not_less.val() & !self.less.val())
            | (self.decoded.live.val()
                & ((self.decoded.op.val() == ZOp::Jump)
                    | ((self.decoded.op.val() == ZOp::IfAny) & self.votes.any_high.val())
                    | ((self.decoded.op.val() == ZOp::IfNone) & !self.votes.any_high.val())
                    | ((self.decoded.op.val() == ZOp::IfAll) & !self.votes.any_low.val())
                    | ((self.decoded.op.val() == ZOp::IfNotAll) & self.votes.any_low.val())));
        self.target.next = self.decoded.target.val();
        if self.decoded.op.val() == ZOp::Jump {
            self.target.next = self.decoded.x.val().get_bits::<PC_BITS>(0);
        }

        self.route.address.next = self.decoded.a.val();
        self.bounds.next = (self.decoded.check.val() & !self.below.val())
            | (self.decoded.index.val()
                & !(self.route.good.val() & (self.word_number.val() < self.decoded.x.val())));
        self.divide_by_zero.next = self.decoded.divide.val() & (self.decoded.x.val() == 0);
    }
}
