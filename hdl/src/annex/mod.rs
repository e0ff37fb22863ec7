//! All that a board with a header has beside its first station: a WAPERS port for each station, the
//! network with the cable in its last place, and any further stations.
//!
//! ```text
//!  wb ─ switch ─┬─ stations ═ routers ═ cable ─ tx, rx
//!               └─ ports ── one wire ────────── lines, bus
//! ```

mod cable;
mod switch;

use rust_hdl::prelude::*;
use troop_spec::{
    StationConfig,
    net::{PORTS, Topology},
};

use self::{cable::Cable, switch::Switch};
use crate::{
    Station, Wapers,
    net::{Fabric, LinkEnd, LinkStart},
    wishbone::{Initiator, Responder},
};

/// On a real wire, data may lag behind a barrier line by a microsecond.
const SETTLE_HZ: u32 = 1_000_000;

/// The header's pins, with separate signals for the two ways through a pad.
#[derive(Clone, Debug, Default, LogicInterface)]
#[expect(missing_docs, reason = "`LogicInterface` derives public methods without any")]
pub struct Header {
    /// A bit for each line to pull low.
    pub pulls: Signal<Out, Bits<4>>,
    /// The bus is to be driven with `byte`.
    pub speaks: Signal<Out, Bit>,
    pub byte: Signal<Out, Bits<8>>,
    /// The levels of the lines and of the bus.
    pub lines: Signal<In, Bits<4>>,
    pub bus: Signal<In, Bits<8>>,
    /// The network's wires, forward first.
    pub tx: Signal<Out, Bits<2>>,
    pub rx: Signal<In, Bits<2>>,
}

/// The rest of a board with a header.
#[derive(LogicBlock, Default)]
pub struct Annex {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Resets the stations and their ports. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The bus of the whole board.
    pub wb: Responder,
    /// The first station's bus.
    pub first: Initiator,
    /// The links from its net-out.
    pub first_out: [LinkEnd; PORTS],
    /// The links to its net-in.
    pub first_in: [LinkStart; PORTS],
    /// The pins.
    pub header: Header,
    switch: Switch,
    others: Vec<Station>,
    ports: Vec<Wapers>,
    network: Fabric,
    cable: Cable,
}

impl Annex {
    /// The one for [`Topology::PAIR`] or [`Topology::BOARD`], with stations like the first.
    pub fn new(topology: Topology, config: &StationConfig) -> Self {
        let (stations, settle) = (topology.stations() - 1, config.clock_hz.div_ceil(SETTLE_HZ));
        Self {
            switch: Switch::new(stations),
            others: (1..stations).map(|_| Station::networked(config)).collect(),
            ports: (0..stations).map(|_| Wapers::new(settle as u8)).collect(),
            network: Fabric::new(topology),
            cable: Cable::new(stations, config.clock_hz),
            ..Self::default()
        }
    }
}

impl Logic for Annex {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, switch, network, cable);
        Responder::link(&mut self.wb, &mut self.switch.wb);
        self.network.faults.dead.next = 0.into();
        self.network.faults.noise.next = 0.into();
        self.network.faults.seed.next = 0.into();

        Initiator::link(&mut self.first, &mut self.switch.stations[0]);
        for k in 0..2 {
            LinkEnd::link(&mut self.first_out[k], &mut self.network.entries[k]);
            LinkStart::link(&mut self.first_in[k], &mut self.network.exits[k]);
        }
        for i in 0..self.others.len() {
            self.others[i].clock.next = self.clock.val();
            self.others[i].reset.next = self.reset.val();
            Initiator::join(&mut self.switch.stations[i + 1], &mut self.others[i].wb);
            for k in 0..2 {
                LinkStart::join(
                    &mut self.others[i].net_out[k],
                    &mut self.network.entries[2 * i + 2 + k],
                );
                LinkStart::join(
                    &mut self.network.exits[2 * i + 2 + k],
                    &mut self.others[i].net_in[k],
                );
            }
        }

        self.cable.reset.next = self.reset.val();
        Initiator::join(&mut self.switch.header, &mut self.cable.wb);
        self.header.tx.next = self.cable.tx.val();
        self.cable.rx.next = self.header.rx.val();
        // `hdl_gen` indexes only by the counter of a loop.
        for last in self.ports.len()..self.ports.len().saturating_add(1) {
            LinkStart::join(&mut self.cable.arriving, &mut self.network.entries[2 * last]);
            self.network.entries[2 * last + 1].forward.next = 0.into();
            for k in 0..2 {
                LinkStart::join(&mut self.network.exits[2 * last + k], &mut self.cable.leaving[k]);
            }
        }

        // Every port listens at the pads, so that all hear the same. Of two that speak, low wins.
        self.header.pulls.next = 0.into();
        self.header.speaks.next = false;
        self.header.byte.next = 0xff.into();
        for i in 0..self.ports.len() {
            self.ports[i].clock.next = self.clock.val();
            self.ports[i].reset.next = self.reset.val();
            Initiator::join(&mut self.switch.ports[i], &mut self.ports[i].wb);
            self.ports[i].sense.lines.next = self.header.lines.val();
            self.ports[i].sense.bus.next = self.header.bus.val();
            self.header.pulls.next = self.header.pulls.val() | self.ports[i].drive.pulls.val();
            if self.ports[i].drive.speaks.val() {
                self.header.speaks.next = true;
                self.header.byte.next = self.header.byte.val() & self.ports[i].drive.byte.val();
            }
        }
    }
}
