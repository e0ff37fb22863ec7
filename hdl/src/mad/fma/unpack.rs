//! Clock 1: takes the operands apart.

use rust_hdl::prelude::*;

use super::Operands;
use crate::parts::{Stage, bundle};

bundle! {
    /// What aligning needs. Exponents are biased, and that of a subnormal is 1.
    pub struct Unpacked {
        /// The sum of the factors' exponents.
        product_exponent: Bits<9>,
        product_zero: Bit,
        product_sign: Bit,
        c: Bits<24>,
        c_exponent: Bits<8>,
        /// The product and the addend have opposite signs.
        subtract: Bit,
    }
}

bundle! {
    /// What decides whether the result is a number at all.
    pub struct Classes {
        any_nan: Bit,
        any_signalling: Bit,
        factor_zero: Bit,
        factor_infinite: Bit,
        c_infinite: Bit,
        product_sign: Bit,
        c_sign: Bit,
    }
}

/// The parts of one real, at once.
#[derive(LogicBlock, Default)]
struct Parts {
    real: Signal<In, Bits<32>>,
    significand: Signal<Out, Bits<24>>,
    exponent: Signal<Out, Bits<8>>,
    zero: Signal<Out, Bit>,
    infinite: Signal<Out, Bit>,
    nan: Signal<Out, Bit>,
    signalling: Signal<Out, Bit>,
    field: Signal<Local, Bits<8>>,
    fraction: Signal<Local, Bits<23>>,
}

impl Logic for Parts {
    #[hdl_gen]
    fn update(&mut self) {
        self.field.next = self.real.val().get_bits::<8>(23);
        self.fraction.next = self.real.val().get_bits::<23>(0);
        if self.field.val().any() {
            self.significand.next = bit_cast::<24, 23>(self.fraction.val()) | 0x80_0000;
            self.exponent.next = self.field.val();
        } else {
            self.significand.next = bit_cast::<24, 23>(self.fraction.val());
            self.exponent.next = self.field.val() | 1;
        }
        self.zero.next = (self.field.val() == 0) & (self.fraction.val() == 0);
        self.infinite.next = (self.field.val() == 255) & (self.fraction.val() == 0);
        self.nan.next = (self.field.val() == 255) & (self.fraction.val() != 0);
        self.signalling.next = self.nan.val() & !self.fraction.val().get_bit(22);
    }
}

#[derive(LogicBlock, Default)]
pub struct Unpack {
    pub clock: Signal<In, Clock>,
    pub operands: Operands<In>,
    /// The factors' significands.
    pub a: Signal<Out, Bits<24>>,
    pub b: Signal<Out, Bits<24>>,
    pub unpacked: Unpacked<Out>,
    pub classes: Classes<Out>,
    of_a: Parts,
    of_b: Parts,
    of_c: Parts,
    product_sign: Signal<Local, Bit>,
    c_sign: Signal<Local, Bit>,
    a_stage: DFF<Bits<24>>,
    b_stage: DFF<Bits<24>>,
    stage: Stage<Unpacked>,
    kinds: Stage<Classes>,
}

impl Logic for Unpack {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, a_stage, b_stage, stage, kinds);
        self.of_a.real.next = self.operands.a.val();
        self.of_b.real.next = self.operands.b.val();
        self.of_c.real.next = self.operands.c.val();
        self.product_sign.next = self.operands.a.val().get_bit(31)
            ^ self.operands.b.val().get_bit(31)
            ^ self.operands.negate_b.val();
        self.c_sign.next = self.operands.c.val().get_bit(31) ^ self.operands.negate_c.val();

        self.a_stage.d.next = self.of_a.significand.val();
        self.b_stage.d.next = self.of_b.significand.val();
        self.a.next = self.a_stage.q.val();
        self.b.next = self.b_stage.q.val();

        self.stage.d.product_exponent.next =
            bit_cast::<9, 8>(self.of_a.exponent.val()) + bit_cast::<9, 8>(self.of_b.exponent.val());
        self.stage.d.product_zero.next = self.of_a.zero.val() | self.of_b.zero.val();
        self.stage.d.product_sign.next = self.product_sign.val();
        self.stage.d.c.next = self.of_c.significand.val();
        self.stage.d.c_exponent.next = self.of_c.exponent.val();
        self.stage.d.subtract.next = self.product_sign.val() ^ self.c_sign.val();
        Unpacked::join(&mut self.stage.q, &mut self.unpacked);

        self.kinds.d.any_nan.next = self.of_a.nan.val() | self.of_b.nan.val() | self.of_c.nan.val();
        self.kinds.d.any_signalling.next =
            self.of_a.signalling.val() | self.of_b.signalling.val() | self.of_c.signalling.val();
        self.kinds.d.factor_zero.next = self.of_a.zero.val() | self.of_b.zero.val();
        self.kinds.d.factor_infinite.next = self.of_a.infinite.val() | self.of_b.infinite.val();
        self.kinds.d.c_infinite.next = self.of_c.infinite.val();
        self.kinds.d.product_sign.next = self.product_sign.val();
        self.kinds.d.c_sign.next = self.c_sign.val();
        Classes::join(&mut self.kinds.q, &mut self.classes);
    }
}
