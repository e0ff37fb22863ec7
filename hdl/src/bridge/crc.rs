//! A CRC-32, a bit every clock: a serial line leaves time enough.

use rust_hdl::prelude::*;

use crate::parts::{constants, crc32};

constants! {
    /// See [`crc32`].
    struct Polynomial {
        taps: Bits<32> = crc32::TAPS,
    }
}

/// `sum` is ready nine clocks after `feed`. Fed the inverse of its low byte, it only shifts down.
#[derive(LogicBlock, Default)]
pub struct Crc {
    pub clock: Signal<In, Clock>,
    pub data: Signal<In, Bits<8>>,
    pub feed: Signal<In, Bit>,
    /// Starts a new message, even in the middle of a byte.
    pub clear: Signal<In, Bit>,
    pub sum: Signal<Out, Bits<32>>,
    polynomial: Polynomial,
    shifter: DFF<Bits<8>>,
    /// A one for each bit in the shifter.
    left: DFF<Bits<8>>,
    /// The inverse of the usual register, which is the finished CRC and starts at zero.
    total: DFF<Bits<32>>,
    shifted: Signal<Local, Bits<32>>,
}

impl Logic for Crc {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, shifter, left, total);
        self.shifter.d.next = self.shifter.q.val() >> 1;
        self.left.d.next = self.left.q.val() >> 1;
        if self.feed.val() {
            self.shifter.d.next = self.data.val();
            self.left.d.next = 0xff.into();
        }
        self.shifted.next = (self.total.q.val() >> 1).replace_bit(31, true);
        if self.left.q.val().get_bit(0) {
            self.total.d.next = self.shifted.val();
            if self.total.q.val().get_bit(0) == self.shifter.q.val().get_bit(0) {
                self.total.d.next = self.shifted.val() ^ self.polynomial.taps.val();
            }
        }
        if self.clear.val() {
            self.left.d.next = 0.into();
            self.total.d.next = 0.into();
        }
        self.sum.next = self.total.q.val();
    }
}
