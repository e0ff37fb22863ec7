//! Clocks 2 to 8: finds the results that are infinities or NaNs, and keeps them until rounding.

use rust_hdl::prelude::*;

use super::{Pipeline, unpack::Classes};
use crate::parts::{Stage, bundle};

bundle! {
    /// A result that the operands decide without arithmetic.
    pub struct Exceptional {
        /// The result is an infinity or a NaN.
        decided: Bit,
        nan: Bit,
        invalid: Bit,
        /// The sign of an infinity.
        sign: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Special {
    pub clock: Signal<In, Clock>,
    pub classes: Classes<In>,
    pub exceptional: Exceptional<Out>,
    /// 0 × ∞, or ∞ − ∞.
    meaningless: Signal<Local, Bit>,
    stage: Stage<Exceptional, { Pipeline::LATENCY - 2 }>,
}

impl Logic for Special {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, stage);
        self.meaningless.next = self.classes.factor_infinite.val()
            & (self.classes.factor_zero.val()
                | (self.classes.c_infinite.val()
                    & (self.classes.product_sign.val() ^ self.classes.c_sign.val())));
        self.stage.d.decided.next = self.classes.any_nan.val()
            | self.classes.factor_infinite.val()
            | self.classes.c_infinite.val();
        self.stage.d.nan.next = self.classes.any_nan.val() | self.meaningless.val();
        self.stage.d.invalid.next = self.classes.any_signalling.val()
            | (self.meaningless.val() & !self.classes.any_nan.val());
        if self.classes.factor_infinite.val() {
            self.stage.d.sign.next = self.classes.product_sign.val();
        } else {
            self.stage.d.sign.next = self.classes.c_sign.val();
        }
        Exceptional::join(&mut self.stage.q, &mut self.exceptional);
    }
}
