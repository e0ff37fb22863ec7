//! The bus decoder: which responder an address leads to.

use rust_hdl::prelude::*;

use super::{Initiator, Responder};
use crate::parts::Parameter;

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

/// A run of addresses that leads to a port of a [`Decoder`].
#[derive(Clone, Copy, Debug)]
pub struct Route {
    /// Its first byte, as for [`Span::new`].
    pub base: u32,
    /// Its words.
    pub words: u32,
    /// What the port sees in place of `base`.
    pub to: u32,
}

impl Route {
    /// One that leaves addresses as they are.
    pub fn new(base: u32, words: u32) -> Self {
        Self { base, words, to: base }
    }
}

/// Says, at once, whether an address is on one of a port's routes, and what it becomes.
#[derive(LogicBlock, Default)]
struct Claim {
    pub address: Signal<In, Bits<30>>,
    pub hit: Signal<Out, Bit>,
    pub moved: Signal<Out, Bits<30>>,
    spans: Vec<Span>,
    /// The bits that each route inverts.
    moves: Vec<Parameter<30>>,
}

impl Logic for Claim {
    #[hdl_gen]
    fn update(&mut self) {
        self.hit.next = false;
        self.moved.next = self.address.val();
        for i in 0..self.spans.len() {
            self.spans[i].address.next = self.address.val();
            if self.spans[i].hit.val() {
                self.hit.next = true;
                self.moved.next = self.address.val() ^ self.moves[i].val();
            }
        }
    }
}

/// Hands each request to the responder that it is for, within the same clock.
#[derive(LogicBlock, Default)]
pub struct Decoder {
    /// The bus.
    pub wb: Responder,
    /// The requests on each port's routes.
    pub ports: Vec<Initiator>,
    /// All others.
    pub rest: Initiator,
    claims: Vec<Claim>,
    unclaimed: Signal<Local, Bit>,
}

impl Decoder {
    /// One with a port for each list of routes. No two routes may overlap.
    pub fn new(ports: &[Vec<Route>]) -> Self {
        let claim = |routes: &Vec<Route>| Claim {
            spans: routes.iter().map(|it| Span::new(it.base, it.words)).collect(),
            moves: routes.iter().map(|it| Parameter::new((it.base ^ it.to) / 4)).collect(),
            ..Claim::default()
        };
        Self {
            ports: vec![Initiator::default(); ports.len()],
            claims: ports.iter().map(claim).collect(),
            ..Self::default()
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.unclaimed.next = true;
        self.wb.ack.next = self.rest.ack.val();
        self.wb.dat_r.next = self.rest.dat_r.val();
        for i in 0..self.ports.len() {
            self.claims[i].address.next = self.wb.adr.val();
            self.unclaimed.next = self.unclaimed.val() & !self.claims[i].hit.val();
            self.ports[i].cyc.next = self.wb.cyc.val();
            self.ports[i].stb.next = self.wb.stb.val() & self.claims[i].hit.val();
            self.ports[i].we.next = self.wb.we.val();
            self.ports[i].adr.next = self.claims[i].moved.val();
            self.ports[i].dat_w.next = self.wb.dat_w.val();
            if self.ports[i].ack.val() {
                self.wb.ack.next = true;
                self.wb.dat_r.next = self.ports[i].dat_r.val();
            }
        }
        self.rest.cyc.next = self.wb.cyc.val();
        self.rest.stb.next = self.wb.stb.val() & self.unclaimed.val();
        self.rest.we.next = self.wb.we.val();
        self.rest.adr.next = self.wb.adr.val();
        self.rest.dat_w.next = self.wb.dat_w.val();
    }
}

/// A [`Decoder`] with one port.
#[derive(LogicBlock, Default)]
pub struct Fork {
    /// The bus.
    pub wb: Responder,
    /// The requests for its run of words.
    pub inside: Initiator,
    /// All others.
    pub outside: Initiator,
    decoder: Decoder,
}

impl Fork {
    /// One for the run of words that [`Span::new`] takes.
    pub fn new(base: u32, words: u32) -> Self {
        Self { decoder: Decoder::new(&[vec![Route::new(base, words)]]), ..Self::default() }
    }
}

impl Logic for Fork {
    #[hdl_gen]
    fn update(&mut self) {
        Responder::link(&mut self.wb, &mut self.decoder.wb);
        Initiator::link(&mut self.inside, &mut self.decoder.ports[0]);
        Initiator::link(&mut self.outside, &mut self.decoder.rest);
    }
}
