//! From symbols to a wire.

use rust_hdl::prelude::*;
use troop_spec::net::cable::REFRESH_BITS;

use crate::{
    net::{Symbol, link::Marks},
    parts::{ADDRESS_BITS, Ram},
    uart::Ticker,
};

/// The symbols that can wait. A turn is answered with five at once; more than this are lost.
const QUEUE: usize = 16;
const PLACE_BITS: usize = clog2(QUEUE);
const REST_BITS: usize = clog2(REFRESH_BITS as usize);

#[derive(LogicBlock, Default)]
pub struct Outbound {
    pub clock: Signal<In, Clock>,
    pub symbol: Signal<In, Symbol>,
    /// Holds the wire low, to test it.
    pub hold_low: Signal<In, Bit>,
    pub line: Signal<Out, Bit>,
    marks: Marks,
    ticker: Ticker,
    latest: DFF<Symbol>,
    /// It is to be sent.
    news: DFF<Bit>,
    queue: Ram<Symbol, QUEUE>,
    head: DFF<Bits<PLACE_BITS>>,
    readable: DFF<Bits<PLACE_BITS>>,
    tail: DFF<Bits<PLACE_BITS>>,
    /// The bits on their way, inverted so that the line is high at power-up.
    shifter: DFF<Bits<10>>,
    /// A one for each bit before the stop bit.
    left: DFF<Bits<10>>,
    /// The bits since a symbol began.
    rest: DFF<Bits<REST_BITS>>,
    low: DFF<Bit>,
}

impl Outbound {
    pub fn new(clocks_per_bit: f64) -> Self {
        Self { ticker: Ticker::new(clocks_per_bit), ..Self::default() }
    }
}

impl Logic for Outbound {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, ticker, latest, news, queue, readable, low);
        dff_setup!(self, clock, head, tail, shifter, left, rest);
        self.ticker.hold.next = false;
        self.latest.d.next = self.symbol.val();
        self.news.d.next = self.symbol.val().get_bit(8)
            | ((self.symbol.val() != self.latest.q.val())
                & (self.symbol.val() != self.marks.hold.val()))
            | (self.ticker.tick.val()
                & self.rest.q.val().all()
                & (self.symbol.val() != self.marks.idle.val()));

        self.queue.write.next = self.news.q.val() & ((self.head.q.val() + 1) != self.tail.q.val());
        self.queue.write_address.next = bit_cast::<ADDRESS_BITS, PLACE_BITS>(self.head.q.val());
        self.queue.write_data.next = self.latest.q.val();
        self.queue.read_address.next = bit_cast::<ADDRESS_BITS, PLACE_BITS>(self.tail.q.val());
        self.readable.d.next = self.head.q.val();
        if self.queue.write.val() {
            self.head.d.next = self.head.q.val() + 1;
        }

        if self.ticker.tick.val() {
            self.shifter.d.next = self.shifter.q.val() >> 1;
            self.left.d.next = self.left.q.val() >> 1;
            self.rest.d.next = self.rest.q.val() + 1;
            if (self.readable.q.val() != self.tail.q.val()) & !self.left.q.val().get_bit(0) {
                self.shifter.d.next = !(bit_cast::<10, 9>(self.queue.read_data.val()) << 1);
                self.left.d.next = 0x3ff.into();
                self.rest.d.next = 0.into();
                self.tail.d.next = self.tail.q.val() + 1;
            }
        }
        self.low.d.next = self.shifter.q.val().get_bit(0) | self.hold_low.val();
        self.line.next = !self.low.q.val();
    }
}
