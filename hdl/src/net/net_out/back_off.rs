//! The random rest between attempts. See [`back_off_bits`].

use rust_hdl::prelude::*;
use troop_spec::net::back_off_bits;

use crate::net::lfsr::Lfsr;

const BITS: usize = back_off_bits(255) as usize;
const _: () = assert!(back_off_bits(0) == 2 && back_off_bits(3) == 6);

#[derive(LogicBlock, Default)]
pub struct BackOff {
    pub clock: Signal<In, Clock>,
    pub seed: Signal<In, Bits<8>>,
    /// A new leg begins.
    pub clear: Signal<In, Bit>,
    /// A rest begins.
    pub failed: Signal<In, Bit>,
    /// The attempt has met other traffic.
    pub crowded: Signal<In, Bit>,
    pub rested: Signal<Out, Bit>,
    pub coin: Signal<Out, Bit>,
    lfsr: Lfsr,
    /// The number that the next such attempt will have.
    crowding: DFF<Bits<8>>,
    left: DFF<Bits<BITS>>,
    mask: Signal<Local, Bits<BITS>>,
    rest: Signal<Local, Bits<8>>,
}

impl Logic for BackOff {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, lfsr);
        dff_setup!(self, clock, crowding, left);
        self.lfsr.seed.next = self.seed.val();
        self.coin.next = self.lfsr.value.val().get_bit(30);
        self.rested.next = self.left.q.val() == 0;
        if self.clear.val() {
            self.crowding.d.next = 1.into();
        } else if self.failed.val() & self.crowded.val() {
            self.crowding.d.next = self.crowding.q.val() + 1;
        }

        self.mask.next = 3.into();
        self.rest.next = self.crowding.q.val();
        for _bit in 0..8 {
            if self.crowded.val() & self.rest.val().any() {
                self.mask.next = (self.mask.val() << 2) | 3;
            }
            self.rest.next = self.rest.val() >> 1;
        }
        if self.failed.val() {
            self.left.d.next = self.lfsr.value.val().get_bits::<BITS>(10) & self.mask.val();
        } else if !self.rested.val() {
            self.left.d.next = self.left.q.val() - 1;
        }
    }
}
