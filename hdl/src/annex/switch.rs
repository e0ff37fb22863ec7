//! Hands each request on a board's bus to the device that it is for, within the same clock.

use rust_hdl::prelude::*;
use troop_spec::map::{header, wapers};

use crate::{
    parts::constants,
    wishbone::{Initiator, Responder, Span},
};

/// The bits of a word address that give the station.
const STATION_BITS: u32 = (header::MAX_STATIONS - 1) * header::STRIDE / 4;
// `hdl_gen` takes no named constant for a bit's number.
const _: () = assert!(STATION_BITS == 3 << 20);

constants! {
    /// See [`STATION_BITS`].
    struct Address {
        station: Bits<30> = STATION_BITS,
    }
}

#[derive(LogicBlock, Default)]
pub struct Switch {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    /// The header's registers, which are the same in every station's addresses.
    pub header: Initiator,
    pub ports: Vec<Initiator>,
    pub stations: Vec<Initiator>,
    address: Address,
    header_span: Span,
    port_span: Span,
    /// It answers by itself for a station that the board does not have.
    done: DFF<Bit>,
    within: Signal<Local, Bits<30>>,
    asks: Signal<Local, Bit>,
    chosen: Signal<Local, Bit>,
}

impl Switch {
    pub fn new(stations: u32) -> Self {
        Self {
            ports: vec![Initiator::default(); stations as usize],
            stations: vec![Initiator::default(); stations as usize],
            header_span: Span::new(header::BLOCK.base, 4),
            port_span: Span::new(wapers::BLOCK.base, wapers::WORDS),
            ..Self::default()
        }
    }
}

impl Logic for Switch {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, done);
        self.asks.next = self.wb.cyc.val() & self.wb.stb.val();
        self.within.next = self.wb.adr.val() & !self.address.station.val();
        self.header_span.address.next = self.within.val();
        self.port_span.address.next = self.within.val();

        self.header.cyc.next = self.asks.val();
        self.header.stb.next = self.header_span.hit.val();
        self.header.we.next = self.wb.we.val();
        self.header.adr.next = self.within.val();
        self.header.dat_w.next = self.wb.dat_w.val();
        self.done.d.next = self.asks.val() & !self.header_span.hit.val() & !self.done.q.val();
        self.wb.ack.next = self.done.q.val() | self.header.ack.val();
        self.wb.dat_r.next = 0.into();
        if self.header.ack.val() {
            self.wb.dat_r.next = self.header.dat_r.val();
        }

        for i in 0..self.stations.len() {
            self.chosen.next =
                !self.header_span.hit.val() & (self.wb.adr.val().get_bits::<2>(20).index() == i);
            if self.chosen.val() {
                self.done.d.next = false;
            }
            self.ports[i].cyc.next = self.asks.val();
            self.ports[i].stb.next = self.chosen.val() & self.port_span.hit.val();
            self.ports[i].we.next = self.wb.we.val();
            self.ports[i].adr.next = self.within.val();
            self.ports[i].dat_w.next = self.wb.dat_w.val();
            self.stations[i].cyc.next = self.asks.val();
            self.stations[i].stb.next = self.chosen.val() & !self.port_span.hit.val();
            self.stations[i].we.next = self.wb.we.val();
            self.stations[i].adr.next = self.within.val();
            self.stations[i].dat_w.next = self.wb.dat_w.val();
            if self.ports[i].ack.val() {
                self.wb.ack.next = true;
                self.wb.dat_r.next = self.ports[i].dat_r.val();
            } else if self.stations[i].ack.val() {
                self.wb.ack.next = true;
                self.wb.dat_r.next = self.stations[i].dat_r.val();
            }
        }
    }
}
