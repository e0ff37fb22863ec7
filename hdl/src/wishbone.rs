//! A station's bus: classic Wishbone, 32 bits wide, addressed by words.
//!
//! 1. The initiator raises `cyc` and `stb`, and holds them and `we`, `adr` and `dat_w` until `ack`.
//! 2. `ack` lasts one clock, and a read's `dat_r` is valid only then.
//! 3. The next request may stand on the clock after.
//! 4. Every request is acknowledged, within 32 clocks; but station memory first lets net-in finish
//!    writing a message, which takes up to 256 more.

#![expect(missing_docs, reason = "`LogicInterface` derives public methods without any")]

use rust_hdl::prelude::*;

use crate::parts::Parameter;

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
    pub cyc: Signal<In, Bit>,
    pub stb: Signal<In, Bit>,
    pub we: Signal<In, Bit>,
    pub adr: Signal<In, Bits<30>>,
    pub dat_w: Signal<In, Bits<32>>,
    pub dat_r: Signal<Out, Bits<32>>,
    pub ack: Signal<Out, Bit>,
}

/// Says, at once, whether a word address lies in a run of words.
#[derive(LogicBlock, Default)]
pub struct Span {
    /// The address, as on `adr`.
    pub address: Signal<In, Bits<30>>,
    /// It lies in the run.
    pub hit: Signal<Out, Bit>,
    first: Parameter<30>,
    /// The bits in which the addresses of the run differ.
    varying: Parameter<30>,
    last: Parameter<30>,
}

impl Span {
    /// The run of `words` words from the byte address `base`, which is aligned to a power of two
    /// that holds them.
    ///
    /// # Panics
    ///
    /// If there are no words, or `base` is not so aligned: no address would lie in such a run.
    pub fn new(base: u32, words: u32) -> Self {
        let bytes = 4 * u64::from(words).next_power_of_two();
        assert!(
            words > 0 && u64::from(base).is_multiple_of(bytes),
            "a run of {words} words cannot begin at {base:#010x}"
        );
        Self {
            first: Parameter::new(base / 4),
            varying: Parameter::new(words.next_power_of_two() - 1),
            last: Parameter::new(words - 1),
            ..Self::default()
        }
    }
}

impl Logic for Span {
    #[hdl_gen]
    fn update(&mut self) {
        self.hit.next = ((self.address.val() & !self.varying.val()) == self.first.val())
            & ((self.last.val() == self.varying.val())
                | ((self.address.val() & self.varying.val()) <= self.last.val()));
    }
}

/// Hands each request to one of two responders, within the same clock.
#[derive(LogicBlock, Default)]
pub struct Fork {
    /// The bus.
    pub wb: Responder,
    /// The requests for its run of words.
    pub inside: Initiator,
    /// All others.
    pub outside: Initiator,
    span: Span,
}

impl Fork {
    /// One for the run of words that [`Span::new`] takes.
    pub fn new(base: u32, words: u32) -> Self {
        Self { span: Span::new(base, words), ..Self::default() }
    }
}

impl Logic for Fork {
    #[hdl_gen]
    fn update(&mut self) {
        self.span.address.next = self.wb.adr.val();
        self.inside.cyc.next = self.wb.cyc.val();
        self.inside.stb.next = self.wb.stb.val() & self.span.hit.val();
        self.inside.we.next = self.wb.we.val();
        self.inside.adr.next = self.wb.adr.val();
        self.inside.dat_w.next = self.wb.dat_w.val();
        self.outside.cyc.next = self.wb.cyc.val();
        self.outside.stb.next = self.wb.stb.val() & !self.span.hit.val();
        self.outside.we.next = self.wb.we.val();
        self.outside.adr.next = self.wb.adr.val();
        self.outside.dat_w.next = self.wb.dat_w.val();
        self.wb.ack.next = self.inside.ack.val() | self.outside.ack.val();
        self.wb.dat_r.next = self.outside.dat_r.val();
        if self.span.hit.val() {
            self.wb.dat_r.next = self.inside.dat_r.val();
        }
    }
}
