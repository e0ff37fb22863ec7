//! The Z-CPU's registers: two reads at once, and one write on each clock.
//!
//! A result rests for a clock before it is written, so that no adder has to reach the memory.

use rust_hdl::prelude::*;
use troop_spec::isa::ZReg;

use super::REGISTER_BITS;
use crate::parts::{ADDRESS_BITS, Ram, Stage, bundle};

bundle! {
    /// A result on its way to a register.
    pub struct Write {
        valid: Bit,
        register: Bits<REGISTER_BITS>,
        value: Bits<32>,
    }
}

#[derive(LogicBlock)]
pub struct Registers {
    pub clock: Signal<In, Clock>,
    pub first: Signal<In, Bits<REGISTER_BITS>>,
    pub first_value: Signal<Out, Bits<32>>,
    pub other: Signal<In, Bits<REGISTER_BITS>>,
    pub other_value: Signal<Out, Bits<32>>,
    /// These two are never valid on the same clock.
    pub fast: Write<In>,
    pub slow: Write<In>,
    /// The result that the two reads do not show yet.
    pub latest: Write<Out>,
    result: Stage<Write>,
    copies: [Ram<Bits<32>>; 2],
}

impl Default for Registers {
    fn default() -> Self {
        let (clock, first, first_value, other, other_value, fast, slow, latest, result) =
            Default::default();
        let copies = std::array::from_fn(|_| Ram::transparent(ZReg::COUNT));
        Self { clock, first, first_value, other, other_value, fast, slow, latest, result, copies }
    }
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, result);
        if self.slow.valid.val() {
            self.result.d.valid.next = self.slow.register.val() != 0;
            self.result.d.register.next = self.slow.register.val();
            self.result.d.value.next = self.slow.value.val();
        } else {
            self.result.d.valid.next = self.fast.valid.val() & (self.fast.register.val() != 0);
            self.result.d.register.next = self.fast.register.val();
            self.result.d.value.next = self.fast.value.val();
        }
        self.latest.valid.next = self.result.q.valid.val();
        self.latest.register.next = self.result.q.register.val();
        self.latest.value.next = self.result.q.value.val();
        for i in 0..2 {
            self.copies[i].clock.next = self.clock.val();
            self.copies[i].write.next = self.result.q.valid.val();
            self.copies[i].write_address.next =
                bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.result.q.register.val());
            self.copies[i].write_data.next = self.result.q.value.val();
        }
        self.copies[0].read_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.first.val());
        self.copies[1].read_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.other.val());
        self.first_value.next = self.copies[0].read_data.val();
        self.other_value.next = self.copies[1].read_data.val();
    }
}
