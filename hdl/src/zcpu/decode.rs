//! Clock 0: takes the word apart, and fetches its operands.

use rust_hdl::prelude::*;
use troop_spec::isa::{ZOp, timing, z_fields::*};

use super::{PC_BITS, REGISTER_BITS, program::WORD_BITS, registers::Write};
use crate::{
    mad::{REGISTER_BITS as MAD_REGISTER_BITS, WordBits, WordLayout},
    parts::{Stage, ZCode, bundle, constants, z_ops},
};

/// The bits of an address's displacement.
pub const DISPLACEMENT_BITS: usize = DISPLACEMENT.width as usize;
const SHORT_BITS: usize = SHORT.width as usize;
const OP_BITS: usize = OP.width as usize;

constants! {
    /// Where each of the Z-CPU's fields begins.
    struct Layout {
        op: Bits<6> = OP.offset,
        immediate: Bits<6> = IMMEDIATE.offset,
        d: Bits<6> = D.offset,
        a: Bits<6> = A.offset,
        x: Bits<6> = X.offset,
        short: Bits<6> = SHORT.offset,
        short_sign: Bits<6> = SHORT.offset + SHORT.width - 1,
        long: Bits<6> = LONG.offset,
        base: Bits<6> = BASE.offset,
        index: Bits<6> = INDEX.offset,
        displacement: Bits<6> = DISPLACEMENT.offset,
        target: Bits<6> = TARGET.offset,
    }
}

constants! {
    /// Sets of instructions, and what a negative short immediate lacks.
    struct Sets {
        fast: Bits<32> = z_ops(|op| op.latency() == Some(timing::FAST)),
        slow: Bits<32> = z_ops(|op| op.latency() == Some(timing::SLOW)),
        branches: Bits<32> = z_ops(ZOp::is_branch),
        extension: Bits<32> = u32::MAX << SHORT.width,
    }
}

bundle! {
    /// An instruction in its clock 1. At other times, and while halted, none of the bits is set.
    pub struct Decoded {
        op: ZCode,
        d: Bits<REGISTER_BITS>,
        a: Bits<32>,
        x: Bits<32>,
        target: Bits<PC_BITS>,
        fast: Bit,
        slow: Bit,
        add: Bit,
        subtract: Bit,
        store: Bit,
        divide: Bit,
        check: Bit,
        index: Bit,
        trap: Bit,
        if_equal: Bit,
        if_not_equal: Bit,
        if_less: Bit,
        if_not_less: Bit,
        live: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Decode {
    pub clock: Signal<In, Clock>,
    pub word: Signal<In, Bits<WORD_BITS>>,
    pub running: Signal<In, Bit>,
    pub second: Signal<In, Bit>,
    /// Read into `decoded.a` while halted.
    pub host_register: Signal<In, Bits<REGISTER_BITS>>,
    /// A and X in clock 0, the base and the index in clock 1.
    pub first_register: Signal<Out, Bits<REGISTER_BITS>>,
    pub other_register: Signal<Out, Bits<REGISTER_BITS>>,
    pub first_value: Signal<In, Bits<32>>,
    pub other_value: Signal<In, Bits<32>>,
    /// The word before's fast result, which is not yet in its register.
    pub latest: Write<In>,
    pub decoded: Decoded<Out>,
    /// In clocks 1 and 2.
    pub mad_word: Signal<Out, WordBits>,
    /// In clocks 0 and 1.
    pub displacement: Signal<Out, Bits<DISPLACEMENT_BITS>>,
    at: Layout,
    mad_at: WordLayout,
    set: Sets,
    z: Signal<Local, Bits<48>>,
    op: Signal<Local, ZCode>,
    /// The two MAD words, one over the other: idle only if both are.
    either: Signal<Local, WordBits>,
    live: Signal<Local, Bit>,
    x: Signal<Local, Bits<32>>,
    stage: Stage<Decoded>,
    issued: DFF<WordBits>,
}

impl Logic for Decode {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage, issued);
        self.z.next = self.word.val().get_bits::<48>(0);
        self.op.next = self.z.val().get_bits::<OP_BITS>(self.at.op.val().index()).into();
        self.displacement.next =
            self.z.val().get_bits::<DISPLACEMENT_BITS>(self.at.displacement.val().index());

        if !self.running.val() {
            self.issued.d.next = 0.into();
            self.first_register.next = self.host_register.val();
        } else if self.second.val() {
            self.issued.d.next = self.word.val().get_bits::<48>(96);
            self.first_register.next =
                self.z.val().get_bits::<REGISTER_BITS>(self.at.base.val().index());
        } else {
            self.issued.d.next = self.word.val().get_bits::<48>(48);
            self.first_register.next =
                self.z.val().get_bits::<REGISTER_BITS>(self.at.a.val().index());
        }
        if self.second.val() {
            self.other_register.next =
                self.z.val().get_bits::<REGISTER_BITS>(self.at.index.val().index());
        } else {
            self.other_register.next =
                self.z.val().get_bits::<REGISTER_BITS>(self.at.x.val().index());
        }
        self.mad_word.next = self.issued.q.val();

        self.either.next = self.word.val().get_bits::<48>(48) | self.word.val().get_bits::<48>(96);
        if !self.z.val().get_bit(self.at.immediate.val().index()) {
            self.x.next = self.other_value.val();
            if self.latest.valid.val()
                & (self.latest.register.val()
                    == self.z.val().get_bits::<REGISTER_BITS>(self.at.x.val().index()))
            {
                self.x.next = self.latest.value.val();
            }
        } else if !self.set.branches.val().get_bit(self.op.val().index())
            & (self.either.val().get_bits::<2>(self.mad_at.transfer.val().index()) == 0)
            & (self.either.val().get_bits::<MAD_REGISTER_BITS>(self.mad_at.r.val().index()) == 0)
        {
            self.x.next = self.z.val().get_bits::<32>(self.at.long.val().index());
        } else {
            self.x.next = bit_cast::<32, SHORT_BITS>(
                self.z.val().get_bits::<SHORT_BITS>(self.at.short.val().index()),
            );
            if self.z.val().get_bit(self.at.short_sign.val().index()) {
                self.x.next = self.x.val() | self.set.extension.val();
            }
        }

        self.live.next = self.running.val() & !self.second.val();
        self.stage.d.op.next = self.op.val();
        self.stage.d.d.next = self.z.val().get_bits::<REGISTER_BITS>(self.at.d.val().index());
        self.stage.d.a.next = self.first_value.val();
        if self.latest.valid.val()
            & (self.latest.register.val()
                == self.z.val().get_bits::<REGISTER_BITS>(self.at.a.val().index()))
        {
            self.stage.d.a.next = self.latest.value.val();
        }
        self.stage.d.x.next = self.x.val();
        self.stage.d.target.next = self.z.val().get_bits::<PC_BITS>(self.at.target.val().index());
        self.stage.d.fast.next =
            self.live.val() & self.set.fast.val().get_bit(self.op.val().index());
        self.stage.d.slow.next =
            self.live.val() & self.set.slow.val().get_bit(self.op.val().index());
        self.stage.d.add.next = self.live.val() & (self.op.val() == ZOp::Add);
        self.stage.d.subtract.next = self.live.val() & (self.op.val() == ZOp::Sub);
        self.stage.d.store.next = self.live.val() & (self.op.val() == ZOp::Store);
        self.stage.d.divide.next = self.live.val() & (self.op.val() == ZOp::Divide);
        self.stage.d.check.next = self.live.val() & (self.op.val() == ZOp::Check);
        self.stage.d.index.next = self.live.val() & (self.op.val() == ZOp::Index);
        self.stage.d.trap.next = self.live.val() & (self.op.val() == ZOp::Trap);
        self.stage.d.if_equal.next = self.live.val() & (self.op.val() == ZOp::IfEqual);
        self.stage.d.if_not_equal.next = self.live.val() & (self.op.val() == ZOp::IfNotEqual);
        self.stage.d.if_less.next = self.live.val() & (self.op.val() == ZOp::IfLess);
        self.stage.d.if_not_less.next = self.live.val() & (self.op.val() == ZOp::IfNotLess);
        self.stage.d.live.next = self.live.val();
        Decoded::join(&mut self.stage.q, &mut self.decoded);
    }
}
