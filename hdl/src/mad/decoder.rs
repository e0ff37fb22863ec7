//! The part of the MAD that a whole mesh shares: from MAD words to what each stage must do.
//!
//! `at[n]` holds the word that is in its clock n. An address is used one clock after it is decoded
//! here, and a steering signal two, because each node relays it.

use rust_hdl::prelude::*;
use troop_spec::isa::{MadOp, MadReg, Transfer, timing};

use super::{Addresses, FLAG_BITS, FlagBits, REGISTER_BITS, Tap, WordBits, fma::Pipeline};
use crate::parts::{Stage, bundle, constants, mad_ops};

// A result is written in the clock whose number is its latency; see the taps named below.
const _: () = assert!(timing::OPERATION == 12 && timing::LOAD == 8 && 3 + Pipeline::LATENCY == 12);

bundle! {
    /// What the host tells every MAD.
    pub struct Commands {
        reset: Bit,
        clear_flags: Bit,
        trap_flags: FlagBits,
    }
}

bundle! {
    /// What every datapath does, by the clock of the word in which it does it.
    pub struct Steering {
        /// Clock 2: the operand's latest value came from a load.
        a_loaded: Bit,
        b_loaded: Bit,
        c_loaded: Bit,
        /// Clock 3: the same for R.
        r_loaded: Bit,
        negate_b: Bit,
        negate_c: Bit,
        /// One bit for each of [`MadOp::ROTATIONS`]; none where A is not wanted.
        rotation: Bits<4>,
        ignore_b: Bit,
        use_c: Bit,
        select: Bit,
        reciprocal: Bit,
        inverse_root: Bit,
        /// Clock 4.
        relation: Bits<4>,
        sum: Bit,
        merge: Bit,
        compare: Bit,
        push: Bit,
        flip: Bit,
        pop: Bit,
        test: Bit,
        raise: Bit,
        signals: Bit,
        /// Clock 8: the register that a load fills, if any.
        load: Bits<REGISTER_BITS>,
        write_load: Bit,
        /// Clock 12: the same for the result; it and the flags are the multiply-add's.
        result: Bits<REGISTER_BITS>,
        write_result: Bit,
        normal: Bit,
        raised: FlagBits,
        /// Any clock.
        reset: Bit,
        clear_flags: Bit,
        trap_flags: FlagBits,
    }
}

const fn rotates(op: MadOp) -> bool {
    MadOp::Xor.code() <= op.code() && op.code() <= MadOp::Sum23.code()
}

fn rotates_by(choice: u32) -> u32 {
    mad_ops(|op| rotates(op) && op.code() % 4 == choice)
}

constants! {
    /// Sets of operations.
    struct Sets {
        writes: Bits<32> = mad_ops(MadOp::writes),
        normal: Bits<32> = mad_ops(MadOp::is_normal),
        signals: Bits<32> = mad_ops(|op| op.is_normal() && op.signals()),
        negates_b: Bits<32> = mad_ops(MadOp::negates_b),
        negates_c: Bits<32> = mad_ops(MadOp::negates_c),
        reads_c: Bits<32> = mad_ops(|op| op.reads()[2]),
        sums: Bits<32> = mad_ops(|op| rotates(op) && op >= MadOp::Sum),
        unrotated: Bits<32> = rotates_by(0) | mad_ops(|op| matches!(op, MadOp::Select | MadOp::Merge)),
        rotation_1: Bits<32> = rotates_by(1),
        rotation_2: Bits<32> = rotates_by(2),
        rotation_3: Bits<32> = rotates_by(3),
        /// Not operations, but transfers.
        fills_r: Bits<4> = Transfer::ALL.iter().map(|it| u32::from(!it.stores()) << it.code()).sum::<u32>(),
    }
}

#[derive(LogicBlock, Default)]
pub struct Decoder {
    pub clock: Signal<In, Clock>,
    /// The word whose clock 0 comes next.
    pub word: Signal<In, WordBits>,
    pub commands: Commands<In>,
    pub addresses: Addresses<Out>,
    pub steering: Steering<Out>,
    set: Sets,
    at: [Tap; 11],
    /// For each register, whether a load was the last to write it. Every node writes the same
    /// registers, so one table serves them all.
    loaded: DFF<Bits<{ MadReg::COUNT }>>,
    written: Signal<Local, Bits<{ MadReg::COUNT }>>,
    filled: Signal<Local, Bits<{ MadReg::COUNT }>>,
    r_loaded: DFF<Bit>,
    address: Stage<Addresses>,
    steer: Stage<Steering>,
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, loaded, r_loaded, address, steer);
        for i in 0..11 {
            self.at[i].clock.next = self.clock.val();
        }
        self.at[0].coming.next = self.word.val();
        for i in 1..11 {
            self.at[i].coming.next = self.at[i - 1].word.val();
        }

        self.written.next = 0.into();
        self.filled.next = 0.into();
        if self.set.writes.val().get_bit(self.at[0].op.val().index()) {
            self.written.next = bits::<{ MadReg::COUNT }>(1) << self.at[0].d.val();
        }
        if self.set.fills_r.val().get_bit(self.at[0].transfer.val().index()) {
            self.filled.next = bits::<{ MadReg::COUNT }>(1) << self.at[0].r.val();
        }
        // The two constants stay in the bank of results.
        self.loaded.d.next =
            (((self.loaded.q.val() & !self.written.val()) | self.filled.val()) >> 2) << 2;
        self.steer.d.a_loaded.next = self.loaded.q.val().get_bit(self.at[0].a.val().index());
        self.steer.d.b_loaded.next = self.loaded.q.val().get_bit(self.at[0].b.val().index());
        self.steer.d.c_loaded.next = self.loaded.q.val().get_bit(self.at[0].c.val().index());
        self.r_loaded.d.next = self.loaded.q.val().get_bit(self.at[0].r.val().index());
        self.steer.d.r_loaded.next = self.r_loaded.q.val();

        self.address.d.a.next = self.at[0].a.val();
        self.address.d.b.next = self.at[0].b.val();
        self.address.d.c.next = self.at[0].c.val();
        self.address.d.store.next = self.at[1].r.val();
        Addresses::join(&mut self.address.q, &mut self.addresses);

        self.steer.d.negate_b.next = self.set.negates_b.val().get_bit(self.at[1].op.val().index());
        self.steer.d.negate_c.next = self.set.negates_c.val().get_bit(self.at[1].op.val().index());
        self.steer.d.rotation.next = 0.into();
        if self.set.unrotated.val().get_bit(self.at[1].op.val().index()) {
            self.steer.d.rotation.next = 1.into();
        } else if self.set.rotation_1.val().get_bit(self.at[1].op.val().index()) {
            self.steer.d.rotation.next = 2.into();
        } else if self.set.rotation_2.val().get_bit(self.at[1].op.val().index()) {
            self.steer.d.rotation.next = 4.into();
        } else if self.set.rotation_3.val().get_bit(self.at[1].op.val().index()) {
            self.steer.d.rotation.next = 8.into();
        }
        self.steer.d.ignore_b.next = self.at[1].op.val() == MadOp::Merge;
        self.steer.d.use_c.next = self.set.reads_c.val().get_bit(self.at[1].op.val().index());
        self.steer.d.select.next = self.at[1].op.val() == MadOp::Select;
        self.steer.d.reciprocal.next = self.at[1].op.val() == MadOp::Reciprocal;
        self.steer.d.inverse_root.next = self.at[1].op.val() == MadOp::InverseRoot;

        self.steer.d.relation.next = self.at[2].c.val().get_bits::<4>(0);
        self.steer.d.sum.next = self.set.sums.val().get_bit(self.at[2].op.val().index());
        self.steer.d.merge.next = self.at[2].op.val() == MadOp::Merge;
        self.steer.d.compare.next = self.at[2].op.val() == MadOp::Compare;
        self.steer.d.push.next = self.at[2].op.val() == MadOp::Where;
        self.steer.d.flip.next = self.at[2].op.val() == MadOp::Elsewhere;
        self.steer.d.pop.next = self.at[2].op.val() == MadOp::Endwhere;
        self.steer.d.test.next = self.at[2].op.val() == MadOp::Test;
        self.steer.d.raise.next = self.at[2].op.val() == MadOp::Raise;
        self.steer.d.signals.next = self.set.signals.val().get_bit(self.at[2].op.val().index());

        self.steer.d.load.next = self.at[6].r.val();
        self.steer.d.write_load.next =
            self.set.fills_r.val().get_bit(self.at[6].transfer.val().index());
        self.steer.d.result.next = self.at[10].d.val();
        self.steer.d.write_result.next =
            self.set.writes.val().get_bit(self.at[10].op.val().index())
                & ((self.at[10].d.val() >> 1) != 0);
        self.steer.d.normal.next = self.set.normal.val().get_bit(self.at[10].op.val().index());
        self.steer.d.raised.next = self.at[10].d.val().get_bits::<FLAG_BITS>(0);

        self.steer.d.reset.next = self.commands.reset.val();
        self.steer.d.clear_flags.next = self.commands.clear_flags.val();
        self.steer.d.trap_flags.next = self.commands.trap_flags.val();
        Steering::join(&mut self.steer.q, &mut self.steering);
    }
}
