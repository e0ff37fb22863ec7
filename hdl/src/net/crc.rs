//! A CRC-32, a byte every clock.

use rust_hdl::prelude::*;

use crate::parts::{constants, crc32};

constants! {
    /// See [`crc32`].
    struct Polynomial {
        taps: Bits<32> = crc32::TAPS,
        residue: Bits<32> = crc32::RESIDUE,
    }
}

/// `sum` is ready a clock after `feed`. Fed the inverse of its low byte, it only shifts down.
#[derive(LogicBlock, Default)]
pub struct Crc {
    pub clock: Signal<In, Clock>,
    pub data: Signal<In, Bits<8>>,
    pub feed: Signal<In, Bit>,
    pub clear: Signal<In, Bit>,
    pub sum: Signal<Out, Bits<32>>,
    /// The last four bytes were the CRC of those before.
    pub checks: Signal<Out, Bit>,
    polynomial: Polynomial,
    /// The inverse of the usual register, which is the finished CRC and starts at zero.
    total: DFF<Bits<32>>,
    remainder: Signal<Local, Bits<32>>,
}

impl Logic for Crc {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, total);
        self.remainder.next = !self.total.q.val() ^ bit_cast::<32, 8>(self.data.val());
        if self.clear.val() {
            self.total.d.next = 0.into();
        } else if self.feed.val() {
            for _bit in 0..8 {
                if self.remainder.val().get_bit(0) {
                    self.remainder.next = (self.remainder.val() >> 1) ^ self.polynomial.taps.val();
                } else {
                    self.remainder.next = self.remainder.val() >> 1;
                }
            }
            self.total.d.next = !self.remainder.val();
        }
        self.sum.next = self.total.q.val();
        self.checks.next = self.total.q.val() == self.polynomial.residue.val();
    }
}
