//! The fused multiply-add: IEEE 754 binary32, nearest-even, with subnormals, one every clock.
//!
//! ```text
//!  clock   1        2          3          4     5           6  7  8      9
//!        unpack ┬ multiply ─────────────┬ add ─ magnitude ─ normalize ─┬ round
//!               ├ align ────────────────┘                              │
//!               └ special ─────────────────────────────────────────────┘
//! ```
//!
//! The sum is formed exactly in a *frame* of 77 bits. The product always lies in the same place, and
//! the addend slides down from the top to meet it:
//!
//! ```text
//!   76          53 52 51 50                        3 2 1    0
//!  │ addend, unmoved │ gap │         product          │ guard │ sticky │
//! ```
//!
//! An addend that belongs higher still stays at the top: the product is then under a quarter of its
//! last place, and rounds the same wherever it lies. Subnormal operands need no normalising first,
//! since one of them leaves 24 bits of product, and two leave a product below any addend.
//!
//! The *budget* is how far the frame may shift left before its top bit has the smallest normal
//! exponent. Normalising stops when it is spent, and that is all there is to subnormal results.

mod add;
mod align;
mod multiply;
mod normalize;
mod round;
mod special;
mod unpack;

use rust_hdl::prelude::*;

use self::{
    add::{Add, Magnitude},
    align::{Align, Aligned},
    multiply::Multiply,
    normalize::{Normal, Normalize},
    round::Round,
    special::{Exceptional, Special},
    unpack::{Classes, Unpack, Unpacked},
};
use super::FlagBits;
use crate::parts::{Stage, bundle};

bundle! {
    /// A × (±B) ± C.
    pub struct Operands {
        a: Bits<32>,
        b: Bits<32>,
        c: Bits<32>,
        negate_b: Bit,
        negate_c: Bit,
    }
}

/// The stages, from operands that come straight from registers to a registered result.
#[derive(LogicBlock, Default)]
pub struct Pipeline {
    pub clock: Signal<In, Clock>,
    pub operands: Operands<In>,
    pub result: Signal<Out, Bits<32>>,
    pub flags: Signal<Out, FlagBits>,
    unpack: Unpack,
    multiply: Multiply,
    align: Align,
    special: Special,
    add: Add,
    normalize: Normalize,
    round: Round,
}

impl Pipeline {
    /// The clocks from operands to result.
    pub const LATENCY: usize = 9;
}

impl Logic for Pipeline {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, unpack, multiply, align, special, add, normalize, round);
        Operands::join(&mut self.operands, &mut self.unpack.operands);
        self.multiply.a.next = self.unpack.a.val();
        self.multiply.b.next = self.unpack.b.val();
        Unpacked::join(&mut self.unpack.unpacked, &mut self.align.unpacked);
        Classes::join(&mut self.unpack.classes, &mut self.special.classes);
        self.add.product.next = self.multiply.product.val();
        Aligned::join(&mut self.align.aligned, &mut self.add.aligned);
        Magnitude::join(&mut self.add.magnitude, &mut self.normalize.magnitude);
        Normal::join(&mut self.normalize.normal, &mut self.round.normal);
        Exceptional::join(&mut self.special.exceptional, &mut self.round.exceptional);
        self.result.next = self.round.result.val();
        self.flags.next = self.round.flags.val();
    }
}

/// The multiply-add alone, with every port registered. It takes new operands on every clock, and has a
/// latency of 10 clocks.
#[derive(LogicBlock, Default)]
pub struct Fma {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The first factor, in IEEE 754 binary32 like the others.
    pub a: Signal<In, Bits<32>>,
    /// The second factor.
    pub b: Signal<In, Bits<32>>,
    /// The addend.
    pub c: Signal<In, Bits<32>>,
    /// Takes −B.
    pub negate_b: Signal<In, Bit>,
    /// Takes −C.
    pub negate_c: Signal<In, Bit>,
    /// A × (±B) ± C, rounded once; 10 rising edges after its operands.
    pub result: Signal<Out, Bits<32>>,
    /// The exceptions of that result, on the same clock.
    pub flags: Signal<Out, FlagBits>,
    operands: Stage<Operands>,
    pipeline: Pipeline,
}

impl Fma {
    /// The rising edges from operands to result.
    pub const LATENCY: usize = 1 + Pipeline::LATENCY;
}

// The doc comments above give it as a number, for the data sheet.
const _: () = assert!(Fma::LATENCY == 10);

impl Logic for Fma {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, operands, pipeline);
        self.operands.d.a.next = self.a.val();
        self.operands.d.b.next = self.b.val();
        self.operands.d.c.next = self.c.val();
        self.operands.d.negate_b.next = self.negate_b.val();
        self.operands.d.negate_c.next = self.negate_c.val();
        Operands::join(&mut self.operands.q, &mut self.pipeline.operands);
        self.result.next = self.pipeline.result.val();
        self.flags.next = self.pipeline.flags.val();
    }
}
