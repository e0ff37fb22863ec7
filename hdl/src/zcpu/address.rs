//! The three-input address adder. One reading of the registers serves both MAD words, each with its
//! own offset, so there is an address on every clock.

use rust_hdl::prelude::*;
use troop_spec::isa::Address;

use super::decode::DISPLACEMENT_BITS;
use crate::{
    mad::{OFFSET_BITS, WordBits, WordLayout},
    parts::constants,
};

constants! {
    /// How a displacement becomes a number.
    struct Scale {
        shift: Bits<5> = Address::GRAIN.ilog2(),
        sign: Bits<5> = DISPLACEMENT_BITS as u32 - 1,
        extension: Bits<32> = u32::MAX << DISPLACEMENT_BITS,
    }
}

#[derive(LogicBlock, Default)]
pub struct AddressUnit {
    pub clock: Signal<In, Clock>,
    pub second: Signal<In, Bit>,
    /// In clocks 0 and 1.
    pub displacement: Signal<In, Bits<DISPLACEMENT_BITS>>,
    /// In clock 1.
    pub base: Signal<In, Bits<32>>,
    pub index: Signal<In, Bits<32>>,
    /// In clocks 1 and 2.
    pub mad_word: Signal<In, WordBits>,
    /// In clocks 3 and 4.
    pub address: Signal<Out, Bits<32>>,
    at: WordLayout,
    scale: Scale,
    extended: Signal<Local, Bits<32>>,
    displaced: DFF<Bits<32>>,
    constant: DFF<Bits<32>>,
    held_base: DFF<Bits<32>>,
    held_index: DFF<Bits<32>>,
    sum: DFF<Bits<32>>,
}

impl Logic for AddressUnit {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, displaced, constant, held_base, held_index, sum);
        self.extended.next = bit_cast::<32, DISPLACEMENT_BITS>(self.displacement.val());
        if self.displacement.val().get_bit(self.scale.sign.val().index()) {
            self.extended.next = self.extended.val() | self.scale.extension.val();
        }
        self.displaced.d.next = self.extended.val() << self.scale.shift.val();
        self.constant.d.next = self.displaced.q.val()
            + bit_cast::<32, OFFSET_BITS>(
                self.mad_word.val().get_bits::<OFFSET_BITS>(self.at.offset.val().index()),
            );
        if self.second.val() {
            self.held_base.d.next = self.base.val();
            self.held_index.d.next = self.index.val();
        }
        self.sum.d.next = self.held_base.q.val() + self.held_index.q.val() + self.constant.q.val();
        self.address.next = self.sum.q.val();
    }
}
