//! The random rest between attempts.
//!
//! Its range doubles after each attempt that met other traffic. Damage and silence say nothing of
//! the load, so they leave the range as it is.

use rust_hdl::prelude::*;
use troop_spec::net::{BACK_OFF_BITS, FIRST_BACK_OFF_BITS};

use crate::{net::dice::Dice, parts::constants};

const BITS: usize = BACK_OFF_BITS as usize;

constants! {
    /// The bits of the first rest.
    struct Least {
        mask: Bits<BITS> = (1_u32 << FIRST_BACK_OFF_BITS) - 1,
    }
}

#[derive(LogicBlock, Default)]
pub struct BackOff {
    pub clock: Signal<In, Clock>,
    pub seed: Signal<In, Bits<8>>,
    /// A new leg begins.
    pub clear: Signal<In, Bit>,
    /// A rest begins.
    pub failed: Signal<In, Bit>,
    pub crowded: Signal<In, Bit>,
    pub rested: Signal<Out, Bit>,
    pub coin: Signal<Out, Bit>,
    least: Least,
    dice: Dice,
    mask: DFF<Bits<BITS>>,
    left: DFF<Bits<BITS>>,
}

impl Logic for BackOff {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, dice);
        dff_setup!(self, clock, mask, left);
        self.dice.seed.next = self.seed.val();
        self.coin.next = self.dice.value.val().get_bit(30);
        self.rested.next = self.left.q.val() == 0;
        if self.clear.val() {
            self.mask.d.next = self.least.mask.val();
        } else if self.failed.val() & self.crowded.val() {
            self.mask.d.next = (self.mask.q.val() << 1) | 1;
        }
        if self.failed.val() {
            self.left.d.next = self.dice.value.val().get_bits::<BITS>(12) & self.mask.q.val();
        } else if !self.rested.val() {
            self.left.d.next = self.left.q.val() - 1;
        }
    }
}
