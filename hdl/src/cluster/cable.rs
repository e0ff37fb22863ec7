//! The network's way off the board, which stands in a station's place, and the header's registers.

use rust_hdl::prelude::*;
use troop_spec::{
    map::header::*,
    net::{PORTS, cable},
};

use crate::{
    net::{Inbound, LinkEnd, LinkStart, Outbound},
    parts::{Parameter, Stage, bundle, constants},
    wishbone::Responder,
};

bundle! {
    /// The two wires that come in, forward first.
    struct Wires {
        levels: Bits<2>,
    }
}

constants! {
    /// The registers' numbers.
    struct Map {
        stations: Bits<2> = BLOCK.number(STATIONS),
        dummy_cycles: Bits<2> = BLOCK.number(DUMMY_CYCLES),
        pins: Bits<2> = BLOCK.number(PINS),
    }
}

#[derive(LogicBlock, Default)]
pub struct Cable {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    /// The circuits that leave the board. Only one of the two can be open at a time.
    pub leaving: [LinkEnd; PORTS],
    pub arriving: LinkStart,
    pub tx: Signal<Out, Bits<2>>,
    pub rx: Signal<In, Bits<2>>,
    map: Map,
    stations: Parameter<32>,
    dummy_cycles: Parameter<32>,
    seen: Stage<Wires, 2>,
    outbound: [Outbound; 2],
    inbound: [Inbound; 2],
    held_low: DFF<Bits<2>>,
    done: DFF<Bit>,
    number: Signal<Local, Bits<2>>,
}

impl Cable {
    pub fn new(stations: u32, clock_hz: u32) -> Self {
        let bit = f64::from(clock_hz) / f64::from(cable::BAUD);
        Self {
            stations: Parameter::new(stations),
            dummy_cycles: Parameter::new(cable::dummy_cycles(clock_hz)),
            outbound: [bit; 2].map(Outbound::new),
            inbound: [bit; 2].map(Inbound::new),
            ..Self::default()
        }
    }
}

impl Logic for Cable {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, seen, done);
        dff_setup!(self, clock, held_low);
        self.seen.d.levels.next = self.rx.val();
        self.tx.next = 0.into();
        for i in 0..2 {
            self.outbound[i].clock.next = self.clock.val();
            self.outbound[i].hold_low.next = self.held_low.q.val().get_bit(i);
            self.tx.next = self.tx.val().replace_bit(i, self.outbound[i].line.val());
            self.inbound[i].clock.next = self.clock.val();
            self.inbound[i].line.next = self.seen.q.levels.val().get_bit(i);
            self.leaving[i].backward.next = self.inbound[1].symbol.val();
        }
        self.outbound[0].symbol.next =
            self.leaving[0].forward.val() | self.leaving[1].forward.val();
        self.arriving.forward.next = self.inbound[0].symbol.val();
        self.outbound[1].symbol.next = self.arriving.backward.val();

        self.number.next = self.wb.adr.val().get_bits::<2>(0);
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.wb.ack.next = self.done.q.val();
        self.wb.dat_r.next = 0.into();
        if self.number.val() == self.map.stations.val() {
            self.wb.dat_r.next = self.stations.val();
        } else if self.number.val() == self.map.dummy_cycles.val() {
            self.wb.dat_r.next = self.dummy_cycles.val();
        } else if self.number.val() == self.map.pins.val() {
            self.wb.dat_r.next = bit_cast::<32, 2>(self.seen.q.levels.val());
            if self.done.q.val() & self.wb.we.val() {
                self.held_low.d.next = self.wb.dat_w.val().get_bits::<2>(0);
            }
        }
        if self.reset.val() {
            self.held_low.d.next = 0.into();
        }
    }
}
