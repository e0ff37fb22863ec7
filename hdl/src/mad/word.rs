//! A MAD word, held for a clock and cut into its fields.

use rust_hdl::prelude::*;
use troop_spec::isa::{Transfer, mad_fields::*};

use super::{REGISTER_BITS, WordBits};
use crate::parts::{MadCode, constants};

/// The bits of a transfer's offset.
pub const OFFSET_BITS: usize = OFFSET.width as usize;
const OP_BITS: usize = OP.width as usize;

constants! {
    /// Where each field of a MAD word begins, and the codes of the transfers.
    pub struct WordLayout {
        op: Bits<6> = OP.offset,
        d: Bits<6> = D.offset,
        a: Bits<6> = A.offset,
        b: Bits<6> = B.offset,
        c: Bits<6> = C.offset,
        transfer: Bits<6> = TRANSFER.offset,
        r: Bits<6> = R.offset,
        offset: Bits<6> = OFFSET.offset,
        send: Bits<2> = Transfer::Send.code(),
        load: Bits<2> = Transfer::Load.code(),
        store: Bits<2> = Transfer::Store.code(),
        store_all: Bits<2> = Transfer::StoreAll.code(),
    }
}

/// One link of a chain down which MAD words move. Synthesis keeps only the bits that are looked at.
#[derive(LogicBlock, Default)]
pub struct Tap {
    pub clock: Signal<In, Clock>,
    pub coming: Signal<In, WordBits>,
    pub word: Signal<Out, WordBits>,
    pub op: Signal<Out, MadCode>,
    pub d: Signal<Out, Bits<REGISTER_BITS>>,
    pub a: Signal<Out, Bits<REGISTER_BITS>>,
    pub b: Signal<Out, Bits<REGISTER_BITS>>,
    pub c: Signal<Out, Bits<REGISTER_BITS>>,
    pub transfer: Signal<Out, Bits<2>>,
    pub r: Signal<Out, Bits<REGISTER_BITS>>,
    at: WordLayout,
    held: DFF<WordBits>,
}

impl Logic for Tap {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, held);
        self.held.d.next = self.coming.val();
        self.word.next = self.held.q.val();
        self.op.next = self.held.q.val().get_bits::<OP_BITS>(self.at.op.val().index()).into();
        self.d.next = self.held.q.val().get_bits::<REGISTER_BITS>(self.at.d.val().index());
        self.a.next = self.held.q.val().get_bits::<REGISTER_BITS>(self.at.a.val().index());
        self.b.next = self.held.q.val().get_bits::<REGISTER_BITS>(self.at.b.val().index());
        self.c.next = self.held.q.val().get_bits::<REGISTER_BITS>(self.at.c.val().index());
        self.transfer.next = self.held.q.val().get_bits::<2>(self.at.transfer.val().index());
        self.r.next = self.held.q.val().get_bits::<REGISTER_BITS>(self.at.r.val().index());
    }
}
