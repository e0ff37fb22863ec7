//! Stations, each with its own host's bus, joined by an RN1 network and a WAPERS wire.
//!
//! ```text
//!  wb ─ stations ═══ routers ═══ cable ─ header: tx, rx
//!          └─────── wired-AND ────────── header: lines, bus
//! ```

mod cable;
mod wired_and;

use rust_hdl::prelude::*;
use troop_spec::{ClusterConfig, net::PORTS};

use self::{cable::Cable, wired_and::WiredAnd};
use crate::{
    RamStyle, Station,
    net::{Fabric, Faults, LinkStart},
    parts::several,
    sdram::Pins,
    wapers::{Drive, Levels},
    wishbone::Responder,
};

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

/// A board's button and LEDs.
#[derive(Clone, Debug, Default, LogicInterface)]
#[expect(missing_docs, reason = "`LogicInterface` derives public methods without any")]
pub struct Panel {
    /// Resets every station. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// Some station runs a program; has a fault.
    pub running: Signal<Out, Bit>,
    pub faulted: Signal<Out, Bit>,
}

/// A cluster. Its stations are alike, so each host must give its own the number of its place.
/// What it may lack is an empty list.
#[derive(LogicBlock, Default)]
pub struct Cluster {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The faults to put into the network; tied to zero they cost nothing.
    pub faults: Faults<In>,
    /// Each station's bus.
    pub wb: Vec<Responder>,
    /// Each net-out's error line.
    pub error: Vec<Signal<Out, Bit>>,
    /// Each net-out is at work.
    pub busy: Vec<Signal<Out, Bit>>,
    /// The cable's pins.
    pub header: Vec<Header>,
    /// The bus of its registers.
    pub header_wb: Vec<Responder>,
    /// The pads of a lone station's SDRAM.
    pub sdram: Vec<Pins>,
    /// Only [`Self::on_board`] has this.
    pub panel: Vec<Panel>,
    /// For each port of each net-out: its link carries nothing. Only [`Self::on_bench`] has the rest.
    pub cut_links: Vec<Signal<In, Bit>>,
    /// For each station: nothing reaches its net-in, or comes from there.
    pub dead_stations: Vec<Signal<In, Bit>>,
    /// What each WAPERS port drives.
    pub drive: Vec<Drive<Out>>,
    /// What each senses, in place of the wired-AND.
    pub sense: Vec<Levels<In>>,
    stations: Vec<Station>,
    network: Vec<Fabric>,
    wired_and: WiredAnd,
    cable: Vec<Cable>,
    reset: Signal<Local, Bit>,
    lines: Signal<Local, Bits<4>>,
    bus: Signal<Local, Bits<8>>,
}

impl Cluster {
    /// Builds one. `config` must pass [`ClusterConfig::check`].
    pub fn new(config: &ClusterConfig) -> Self {
        Self { panel: Vec::new(), ..Self::on_board(config, RamStyle::Any) }
    }

    /// The same, with a reset, and with station memory in these cells.
    pub fn on_board(config: &ClusterConfig, style: RamStyle) -> Self {
        let &ClusterConfig { station, stations, cable } = config;
        let (count, places) = (stations as usize, stations + u32::from(cable));
        let interfaces = station.net.map_or(0, |_| count);
        Self {
            wb: several(count),
            error: several(interfaces),
            busy: several(interfaces),
            header: several(cable.into()),
            header_wb: several(cable.into()),
            sdram: several(station.sdram.is_some().into()),
            panel: several(1),
            stations: (0..count).map(|_| Station::with_memory_in(style, &station)).collect(),
            network: station.net.iter().map(|&topology| Fabric::new(topology, places)).collect(),
            wired_and: WiredAnd::new(if station.wapers { count } else { 0 }),
            cable: Vec::from_iter(cable.then(|| Cable::new(stations, station.clock_hz))),
            ..Self::default()
        }
    }

    /// The same, with pins by which a test bench cuts links and stands in for the WAPERS wire.
    pub fn on_bench(config: &ClusterConfig) -> Self {
        let plain = Self::new(config);
        let (interfaces, ports) = (plain.error.len(), plain.wired_and.ports.len());
        Self {
            cut_links: several(PORTS * interfaces),
            dead_stations: several(interfaces),
            drive: several(ports),
            sense: several(ports),
            ..plain
        }
    }
}

impl Logic for Cluster {
    #[hdl_gen]
    fn update(&mut self) {
        self.reset.next = false;
        for p in 0..self.panel.len() {
            self.reset.next = self.panel[p].reset.val();
            self.panel[p].running.next = false;
            self.panel[p].faulted.next = false;
            for i in 0..self.stations.len() {
                self.panel[p].running.next =
                    self.panel[p].running.val() | self.stations[i].running.val();
                self.panel[p].faulted.next =
                    self.panel[p].faulted.val() | self.stations[i].faulted.val();
            }
        }
        for i in 0..self.stations.len() {
            self.stations[i].clock.next = self.clock.val();
            self.stations[i].reset.next = self.reset.val();
            Responder::link(&mut self.wb[i], &mut self.stations[i].wb);
        }
        for i in 0..self.sdram.len() {
            Pins::link(&mut self.sdram[i], &mut self.stations[i].sdram[0]);
        }

        for n in 0..self.network.len() {
            self.network[n].clock.next = self.clock.val();
            Faults::join(&mut self.faults, &mut self.network[n].faults);
        }
        for i in 0..self.error.len() {
            self.error[i].next = self.stations[i].net_error[0].val();
            self.busy[i].next = self.stations[i].net_busy[0].val();
            for k in 0..2 {
                LinkStart::join(
                    &mut self.stations[i].net_out[k],
                    &mut self.network[0].entries[2 * i + k],
                );
                LinkStart::join(
                    &mut self.network[0].exits[2 * i + k],
                    &mut self.stations[i].net_in[k],
                );
            }
        }
        for i in 0..self.dead_stations.len() {
            for k in 0..2 {
                if self.cut_links[2 * i + k].val() {
                    self.network[0].entries[2 * i + k].forward.next = 0.into();
                    self.stations[i].net_out[k].backward.next = 0.into();
                }
                if self.dead_stations[i].val() {
                    self.stations[i].net_in[k].forward.next = 0.into();
                    self.network[0].exits[2 * i + k].backward.next = 0.into();
                }
            }
        }

        self.lines.next = !self.wired_and.all.pulls.val();
        self.bus.next = self.wired_and.all.byte.val();
        for c in 0..self.cable.len() {
            self.cable[c].clock.next = self.clock.val();
            self.cable[c].reset.next = self.reset.val();
            Responder::link(&mut self.header_wb[c], &mut self.cable[c].wb);
            self.header[c].tx.next = self.cable[c].tx.val();
            self.cable[c].rx.next = self.header[c].rx.val();
            // `hdl_gen` indexes only by literals and the counters of loops.
            for last in self.wb.len()..self.wb.len().saturating_add(1) {
                LinkStart::join(
                    &mut self.cable[c].arriving,
                    &mut self.network[0].entries[2 * last],
                );
                self.network[0].entries[2 * last + 1].forward.next = 0.into();
                for k in 0..2 {
                    LinkStart::join(
                        &mut self.network[0].exits[2 * last + k],
                        &mut self.cable[c].leaving[k],
                    );
                }
            }
            // Every port listens at the pads, so that those of all the boards hear the same.
            self.header[c].pulls.next = self.wired_and.all.pulls.val();
            self.header[c].speaks.next = self.wired_and.all.speaks.val();
            self.header[c].byte.next = self.wired_and.all.byte.val();
            self.lines.next = self.header[c].lines.val();
            self.bus.next = self.header[c].bus.val();
        }
        for i in 0..self.wired_and.ports.len() {
            Drive::join(&mut self.stations[i].drive[0], &mut self.wired_and.ports[i]);
            self.stations[i].sense[0].lines.next = self.lines.val();
            self.stations[i].sense[0].bus.next = self.bus.val();
        }
        for i in 0..self.drive.len() {
            self.drive[i].pulls.next = self.stations[i].drive[0].pulls.val();
            self.drive[i].speaks.next = self.stations[i].drive[0].speaks.val();
            self.drive[i].byte.next = self.stations[i].drive[0].byte.val();
            Levels::join(&mut self.sense[i], &mut self.stations[i].sense[0]);
        }
    }
}
