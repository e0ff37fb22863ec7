//! A station's bus: classic Wishbone, 32 bits wide, addressed by words.
//!
//! 1. The initiator raises `cyc` and `stb`, and holds them and `we`, `adr` and `dat_w` until `ack`.
//! 2. `ack` lasts one clock, and a read's `dat_r` is valid only then.
//! 3. The next request may stand on the clock after.
//! 4. Every request is acknowledged, within 32 clocks; but station memory first lets net-in finish
//!    writing a message, which takes up to 256 more. A core with SDRAM answers reads of its registers
//!    as quickly, and all else once start-up has ended and its caches have done what they owe: within
//!    4,096 clocks for a board's.

#![expect(missing_docs, reason = "`LogicInterface` derives public methods without any")]

mod decoder;

use rust_hdl::prelude::*;

pub use self::decoder::{Decoder, Fork, Route, Span};

/// The side that asks.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "Responder"]
pub struct Initiator {
    /// A bus cycle is under way.
    pub cyc: Signal<Out, Bit>,
    /// A request stands.
    pub stb: Signal<Out, Bit>,
    /// It is a write.
    pub we: Signal<Out, Bit>,
    /// Its byte address divided by four.
    pub adr: Signal<Out, Bits<30>>,
    /// The word to write.
    pub dat_w: Signal<Out, Bits<32>>,
    /// The word read.
    pub dat_r: Signal<In, Bits<32>>,
    /// The request is done.
    pub ack: Signal<In, Bit>,
}

/// The side that answers: the signals of an [`Initiator`], turned round.
#[derive(Clone, Debug, Default, LogicInterface)]
#[join = "Initiator"]
pub struct Responder {
    /// A request stands while this and `stb` are high.
    pub cyc: Signal<In, Bit>,
    /// High with `cyc`, until `ack`.
    pub stb: Signal<In, Bit>,
    /// The request is a write.
    pub we: Signal<In, Bit>,
    /// The word's address: that of its first byte, over four.
    pub adr: Signal<In, Bits<30>>,
    /// The word to write.
    pub dat_w: Signal<In, Bits<32>>,
    /// The word read; valid only with `ack`.
    pub dat_r: Signal<Out, Bits<32>>,
    /// High for one clock, which ends the request.
    pub ack: Signal<Out, Bit>,
}
