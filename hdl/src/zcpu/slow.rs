//! Clocks 1 to 4 of the instructions that take longer: shifts, the multiplier, the divider and data
//! memory. The host reaches registers and data memory through the same stages.

use rust_hdl::prelude::*;
use troop_spec::isa::{ZOp, timing};

use super::{
    Orders, PC_BITS, REGISTER_BITS, alu::Findings, decode::Decoded, divider::Divider,
    registers::Write,
};
use crate::parts::{ADDRESS_BITS, Ram, Stage, ZCode, bundle};

// A result is written in clock 5, and read in a later word's clock 0.
const _: () = assert!(5 < timing::SLOW * timing::CLOCKS_PER_WORD);

bundle! {
    /// An instruction in its clock 2.
    struct Begun {
        op: ZCode,
        valid: Bit,
        d: Bits<REGISTER_BITS>,
        /// The products of the operands' halves, as far as they reach the low 32 bits.
        low_low: Bits<32>,
        low_high: Bits<16>,
        high_low: Bits<16>,
        /// Shifted by whole bytes, with the rest of the shift to the right still to do.
        shifted: Bits<39>,
        shift: Bits<3>,
        truth: Bit,
        link: Bits<PC_BITS>,
        divide: Bit,
        remainder: Bit,
        /// It is a load or a store of the program's.
        accesses: Bit,
        store: Bit,
        address: Bits<ADDRESS_BITS>,
        a: Bits<32>,
        x: Bits<32>,
    }
}

bundle! {
    /// An instruction in its clock 3.
    struct Computed {
        valid: Bit,
        d: Bits<REGISTER_BITS>,
        /// Where the result is, if not in `value`.
        in_memory: Bit,
        in_divider: Bit,
        value: Bits<32>,
    }
}

bundle! {
    /// A store in its clock 3, by when a cache knows whether it may go ahead.
    struct Storing {
        store: Bit,
        address: Bits<ADDRESS_BITS>,
        value: Bits<32>,
    }
}

bundle! {
    /// What a cache of data memory sees of an instruction, in its clock 2.
    pub struct DataAccess {
        /// It is a load or a store.
        accesses: Bit,
        store: Bit,
        /// It will write register D.
        writes: Bit,
        d: Bits<REGISTER_BITS>,
        /// While no word runs, the `index` of the orders.
        address: Bits<ADDRESS_BITS>,
        value: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Slow {
    pub clock: Signal<In, Clock>,
    pub decoded: Decoded<In>,
    pub findings: Findings<In>,
    pub next_pc: Signal<In, Bits<PC_BITS>>,
    pub orders: Orders<In>,
    /// While halted, its value is the word of data memory that the host names.
    pub write: Write<Out>,
    pub access: DataAccess<Out>,
    /// In clock 3: the load or store is to do nothing, because the cache will repeat it.
    pub missed: Signal<In, Bit>,
    product: Signal<Local, Bits<32>>,
    /// Every shift is a shift of this to the right.
    funnel: Signal<Local, Bits<63>>,
    places: Signal<Local, Bits<5>>,
    begun: Stage<Begun>,
    upper: Signal<Local, Bits<16>>,
    shifted: Signal<Local, Bits<39>>,
    divider: Divider,
    memory: Ram<Bits<32>>,
    storing: Stage<Storing>,
    computed: Stage<Computed>,
    finished: Stage<Write>,
}

impl Slow {
    pub fn new(data_words: u32) -> Self {
        Self { memory: Ram::new(data_words as usize), ..Self::default() }
    }
}

impl Logic for Slow {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, begun, divider, memory, storing, computed, finished);
        self.begun.d.op.next = self.decoded.op.val();
        self.begun.d.valid.next = self.decoded.slow.val();
        self.begun.d.d.next = self.decoded.d.val();
        self.begun.d.low_low.next =
            self.decoded.a.val().get_bits::<16>(0) * self.decoded.x.val().get_bits::<16>(0);
        self.product.next =
            self.decoded.a.val().get_bits::<16>(0) * self.decoded.x.val().get_bits::<16>(16);
        self.begun.d.low_high.next = self.product.val().get_bits::<16>(0);
        self.product.next =
            self.decoded.a.val().get_bits::<16>(16) * self.decoded.x.val().get_bits::<16>(0);
        self.begun.d.high_low.next = self.product.val().get_bits::<16>(0);

        self.places.next = self.decoded.x.val().get_bits::<5>(0);
        self.funnel.next = bit_cast::<63, 32>(self.decoded.a.val());
        if self.decoded.op.val() == ZOp::ShiftLeft {
            self.funnel.next = self.funnel.val() << 31;
            self.places.next = !self.places.val();
        } else if (self.decoded.op.val() == ZOp::ShiftSigned) & self.decoded.a.val().get_bit(31) {
            self.funnel.next = self.funnel.val() | (!bits::<63>(0) << 32);
        }
        self.funnel.next = self.funnel.val() >> (self.places.val() & 24);
        self.begun.d.shifted.next = self.funnel.val().get_bits::<39>(0);
        self.begun.d.shift.next = self.places.val().get_bits::<3>(0);

        self.begun.d.truth.next = self.findings.truth.val();
        self.begun.d.link.next = self.next_pc.val() + 1;
        self.begun.d.divide.next = self.decoded.divide.val();
        self.begun.d.remainder.next = self.decoded.op.val() == ZOp::Remainder;
        self.begun.d.accesses.next = self.decoded.store.val()
            | (self.decoded.live.val() & (self.decoded.op.val() == ZOp::Load));
        self.begun.d.store.next = self.decoded.store.val() | self.orders.write_data.val();
        self.begun.d.x.next = self.decoded.x.val();
        if self.decoded.live.val() {
            self.begun.d.a.next = self.decoded.a.val();
            self.begun.d.address.next = self.findings.sum.val().get_bits::<ADDRESS_BITS>(0);
            if self.decoded.store.val() {
                self.begun.d.address.next = self.decoded.x.val().get_bits::<ADDRESS_BITS>(0);
            }
        } else {
            self.begun.d.a.next = self.orders.value.val();
            self.begun.d.address.next = self.orders.index.val();
        }

        self.memory.read_address.next = self.begun.q.address.val();
        self.storing.d.store.next = self.begun.q.store.val();
        self.storing.d.address.next = self.begun.q.address.val();
        self.storing.d.value.next = self.begun.q.a.val();
        self.memory.write.next = self.storing.q.store.val() & !self.missed.val();
        self.memory.write_address.next = self.storing.q.address.val();
        self.memory.write_data.next = self.storing.q.value.val();
        self.access.accesses.next = self.begun.q.accesses.val();
        self.access.store.next = self.begun.q.store.val();
        self.access.writes.next = self.begun.q.valid.val();
        self.access.d.next = self.begun.q.d.val();
        self.access.address.next = self.begun.q.address.val();
        self.access.value.next = self.begun.q.a.val();

        self.divider.start.next = self.begun.q.divide.val();
        self.divider.dividend.next = self.begun.q.a.val();
        self.divider.divisor.next = self.begun.q.x.val();
        self.divider.want_remainder.next = self.begun.q.remainder.val();
        self.upper.next = self.begun.q.low_low.val().get_bits::<16>(16)
            + self.begun.q.low_high.val()
            + self.begun.q.high_low.val();
        self.shifted.next = self.begun.q.shifted.val() >> self.begun.q.shift.val();
        if self.orders.write_register.val() {
            self.computed.d.value.next = self.orders.value.val();
        } else if self.begun.q.op.val() == ZOp::Mul {
            self.computed.d.value.next = (bit_cast::<32, 16>(self.upper.val()) << 16)
                | bit_cast::<32, 16>(self.begun.q.low_low.val().get_bits::<16>(0));
        } else if (self.begun.q.op.val() == ZOp::ShiftLeft)
            | (self.begun.q.op.val() == ZOp::ShiftRight)
            | (self.begun.q.op.val() == ZOp::ShiftSigned)
        {
            self.computed.d.value.next = self.shifted.val().get_bits::<32>(0);
        } else if self.begun.q.op.val() == ZOp::Jump {
            self.computed.d.value.next = bit_cast::<32, PC_BITS>(self.begun.q.link.val());
        } else {
            self.computed.d.value.next = bit_cast::<32, 1>(self.begun.q.truth.val().into());
        }
        self.computed.d.valid.next = self.begun.q.valid.val() | self.orders.write_register.val();
        if self.begun.q.valid.val() {
            self.computed.d.d.next = self.begun.q.d.val();
            self.computed.d.in_memory.next = self.begun.q.op.val() == ZOp::Load;
            self.computed.d.in_divider.next = (self.begun.q.op.val() == ZOp::Quotient)
                | (self.begun.q.op.val() == ZOp::Remainder);
        } else {
            self.computed.d.d.next = self.orders.index.val().get_bits::<REGISTER_BITS>(0);
            self.computed.d.in_memory.next = !self.orders.write_register.val();
            self.computed.d.in_divider.next = false;
        }

        self.finished.d.valid.next = self.computed.q.valid.val() & !self.missed.val();
        self.finished.d.register.next = self.computed.q.d.val();
        if self.computed.q.in_memory.val() {
            self.finished.d.value.next = self.memory.read_data.val();
        } else if self.computed.q.in_divider.val() {
            self.finished.d.value.next = self.divider.result.val();
        } else {
            self.finished.d.value.next = self.computed.q.value.val();
        }
        Write::join(&mut self.finished.q, &mut self.write);
    }
}
