//! Stations joined by an RN1 network, each with its own host's bus.

use rust_hdl::prelude::*;
use troop_spec::{
    StationConfig,
    net::{PORTS, Topology},
};

use crate::{
    Station,
    net::{Fabric, Faults, LinkStart},
    wishbone::Responder,
};

/// A cluster. Its stations are alike, so each host must give its own the number of its place.
#[derive(LogicBlock, Default)]
pub struct Cluster {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The faults to put into the network; tied to zero they cost nothing.
    pub faults: Faults<In>,
    /// For each port of each net-out: its link carries nothing. Only [`Self::with_cuts`] has these.
    pub cut_links: Vec<Signal<In, Bit>>,
    /// For each station: nothing reaches its net-in, or comes from there. Likewise.
    pub dead_stations: Vec<Signal<In, Bit>>,
    /// Each station's bus.
    pub wb: Vec<Responder>,
    /// Each net-out's error line.
    pub error: Vec<Signal<Out, Bit>>,
    /// Each net-out is at work.
    pub busy: Vec<Signal<Out, Bit>>,
    stations: Vec<Station>,
    network: Fabric,
}

impl Cluster {
    /// Builds one. `config` must pass [`StationConfig::check_networked`].
    pub fn new(topology: Topology, config: &StationConfig) -> Self {
        let count = topology.stations() as usize;
        Self {
            wb: vec![Responder::default(); count],
            error: vec![Signal::default(); count],
            busy: vec![Signal::default(); count],
            stations: (0..count).map(|_| Station::networked(config)).collect(),
            network: Fabric::new(topology),
            ..Self::default()
        }
    }

    /// The same, with inputs that cut the stations' links.
    pub fn with_cuts(topology: Topology, config: &StationConfig) -> Self {
        let count = topology.stations() as usize;
        Self {
            cut_links: vec![Signal::default(); PORTS * count],
            dead_stations: vec![Signal::default(); count],
            ..Self::new(topology, config)
        }
    }
}

impl Logic for Cluster {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, network);
        Faults::join(&mut self.faults, &mut self.network.faults);
        for i in 0..self.stations.len() {
            self.stations[i].clock.next = self.clock.val();
            self.stations[i].reset.next = false;
            Responder::link(&mut self.wb[i], &mut self.stations[i].wb);
            self.error[i].next = self.stations[i].net_error[0].val();
            self.busy[i].next = self.stations[i].net_busy[0].val();
            for k in 0..2 {
                LinkStart::join(
                    &mut self.stations[i].net_out[k],
                    &mut self.network.entries[2 * i + k],
                );
                LinkStart::join(
                    &mut self.network.exits[2 * i + k],
                    &mut self.stations[i].net_in[k],
                );
            }
        }
        for i in 0..self.dead_stations.len() {
            for k in 0..2 {
                if self.cut_links[2 * i + k].val() {
                    self.network.entries[2 * i + k].forward.next = 0.into();
                    self.stations[i].net_out[k].backward.next = 0.into();
                }
                if self.dead_stations[i].val() {
                    self.stations[i].net_in[k].forward.next = 0.into();
                    self.network.exits[2 * i + k].backward.next = 0.into();
                }
            }
        }
    }
}
