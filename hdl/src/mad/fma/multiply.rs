//! Clocks 2 and 3: the 48-bit product of the significands, from four 16-bit multipliers.

use rust_hdl::prelude::*;

use crate::parts::{Stage, bundle};

bundle! {
    /// The products of the factors' high bytes and low halves.
    struct Partials {
        low_low: Bits<32>,
        low_high: Bits<24>,
        high_low: Bits<24>,
        high_high: Bits<16>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Multiply {
    pub clock: Signal<In, Clock>,
    pub a: Signal<In, Bits<24>>,
    pub b: Signal<In, Bits<24>>,
    pub product: Signal<Out, Bits<48>>,
    a_high: Signal<Local, Bits<16>>,
    b_high: Signal<Local, Bits<16>>,
    wide: Signal<Local, Bits<32>>,
    partials: Stage<Partials>,
    /// The two partial products that do not overlap, less the 16 bits that are already final.
    outer: Signal<Local, Bits<32>>,
    upper: Signal<Local, Bits<32>>,
    stage: DFF<Bits<48>>,
}

impl Logic for Multiply {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, partials, stage);
        self.a_high.next = bit_cast::<16, 8>(self.a.val().get_bits::<8>(16));
        self.b_high.next = bit_cast::<16, 8>(self.b.val().get_bits::<8>(16));
        self.partials.d.low_low.next =
            self.a.val().get_bits::<16>(0) * self.b.val().get_bits::<16>(0);
        self.wide.next = self.a.val().get_bits::<16>(0) * self.b_high.val();
        self.partials.d.low_high.next = self.wide.val().get_bits::<24>(0);
        self.wide.next = self.a_high.val() * self.b.val().get_bits::<16>(0);
        self.partials.d.high_low.next = self.wide.val().get_bits::<24>(0);
        self.wide.next = self.a_high.val() * self.b_high.val();
        self.partials.d.high_high.next = self.wide.val().get_bits::<16>(0);

        self.outer.next = (bit_cast::<32, 16>(self.partials.q.high_high.val()) << 16)
            | (self.partials.q.low_low.val() >> 16);
        self.upper.next = self.outer.val()
            + bit_cast::<32, 24>(self.partials.q.low_high.val())
            + bit_cast::<32, 24>(self.partials.q.high_low.val());
        self.stage.d.next = (bit_cast::<48, 32>(self.upper.val()) << 16)
            | bit_cast::<48, 16>(self.partials.q.low_low.val().get_bits::<16>(0));
        self.product.next = self.stage.q.val();
    }
}
