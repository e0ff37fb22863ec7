//! The Z-CPU's registers: two reads at once, and one write on each clock.

use rust_hdl::prelude::*;
use troop_spec::isa::ZReg;

use super::REGISTER_BITS;
use crate::parts::{ADDRESS_BITS, Ram, bundle};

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
    register: Signal<Local, Bits<REGISTER_BITS>>,
    value: Signal<Local, Bits<32>>,
    copies: [Ram<Bits<32>>; 2],
}

impl Default for Registers {
    fn default() -> Self {
        let (clock, first, first_value, other, other_value, fast, slow, register, value) =
            Default::default();
        let copies = std::array::from_fn(|_| Ram::transparent(ZReg::COUNT));
        Self { clock, first, first_value, other, other_value, fast, slow, register, value, copies }
    }
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        if self.slow.valid.val() {
            self.register.next = self.slow.register.val();
            self.value.next = self.slow.value.val();
        } else {
            self.register.next = self.fast.register.val();
            self.value.next = self.fast.value.val();
        }
        for i in 0..2 {
            self.copies[i].clock.next = self.clock.val();
            self.copies[i].write.next =
                (self.fast.valid.val() | self.slow.valid.val()) & (self.register.val() != 0);
            self.copies[i].write_address.next =
                bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.register.val());
            self.copies[i].write_data.next = self.value.val();
        }
        self.copies[0].read_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.first.val());
        self.copies[1].read_address.next =
            bit_cast::<ADDRESS_BITS, REGISTER_BITS>(self.other.val());
        self.first_value.next = self.copies[0].read_data.val();
        self.other_value.next = self.copies[1].read_data.val();
    }
}
