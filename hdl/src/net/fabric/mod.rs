//! The routers of a whole network and the links between them, with faults that can be switched on.

mod wire;
mod wiring;

use rust_hdl::prelude::*;
use troop_spec::net::{PORTS, ROUTER_PORTS, Topology};

pub use self::wire::Faults;
use self::{wire::Wire, wiring::Wiring};
use super::{LinkEnd, LinkStart, Router};
use crate::parts::Parameter;

#[derive(LogicBlock, Default)]
pub struct Fabric {
    pub clock: Signal<In, Clock>,
    pub faults: Faults<In>,
    /// Two for each station: from its net-out, and to its net-in.
    pub entries: Vec<LinkEnd>,
    pub exits: Vec<LinkStart>,
    routers: Vec<Router>,
    last_stage: Vec<Parameter<1>>,
    forward: Wiring,
    backward: Wiring,
    /// A forward and a backward wire start at each pair of ports.
    station_wires: Vec<Wire>,
    router_wires: Vec<Wire>,
}

impl Fabric {
    /// One with links to the first `places` of its places.
    pub fn new(topology: Topology, places: u32) -> Self {
        let ports = PORTS * places as usize;
        let wires = |count| (0..2 * count).map(|_| Wire::default()).collect();
        let last = |router| Parameter::new(topology.is_last(router));
        Self {
            entries: vec![LinkEnd::default(); ports],
            exits: vec![LinkStart::default(); ports],
            routers: topology.routers().map(Router::at).collect(),
            last_stage: topology.routers().map(last).collect(),
            forward: Wiring::new(topology, topology.links()),
            backward: Wiring::new(topology, topology.links().map(|(start, end)| (end, start))),
            station_wires: wires(ports),
            router_wires: wires(ROUTER_PORTS * topology.routers().count()),
            ..Self::default()
        }
    }
}

impl Logic for Fabric {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.station_wires.len() {
            self.station_wires[i].clock.next = self.clock.val();
            self.station_wires[i].noise.next = self.faults.noise.val();
            self.station_wires[i].seed.next = self.faults.seed.val();
            self.station_wires[i].name.next = i.to_bits();
            self.station_wires[i].cut.next = false;
        }
        for i in 0..self.forward.from_stations.len() {
            self.forward.from_stations[i].next = 0.into();
            self.backward.from_stations[i].next = 0.into();
        }
        for i in 0..self.entries.len() {
            self.station_wires[2 * i].sent.next = self.entries[i].forward.val();
            self.forward.from_stations[i].next = self.station_wires[2 * i].received.val();
            self.exits[i].forward.next = self.forward.to_stations[i].val();
            self.station_wires[2 * i + 1].sent.next = self.exits[i].backward.val();
            self.backward.from_stations[i].next = self.station_wires[2 * i + 1].received.val();
            self.entries[i].backward.next = self.backward.to_stations[i].val();
        }

        for i in 0..self.router_wires.len() {
            self.router_wires[i].clock.next = self.clock.val();
            self.router_wires[i].noise.next = self.faults.noise.val();
            self.router_wires[i].seed.next = self.faults.seed.val();
            self.router_wires[i].name.next = !i.to_bits::<16>();
        }
        for r in 0..self.routers.len() {
            self.routers[r].clock.next = self.clock.val();
            self.routers[r].crossbars.next = self.last_stage[r].val().any();
            self.routers[r].seed.next = self.faults.seed.val().get_bits::<8>(0) ^ r.to_bits::<8>();
            for w in 0..16 {
                self.router_wires[16 * r + w].cut.next = self.faults.dead.val().get_bit(r);
            }
            for p in 0..8 {
                self.router_wires[16 * r + 2 * p].sent.next =
                    self.routers[r].outputs[p].forward.val();
                self.forward.from_routers[8 * r + p].next =
                    self.router_wires[16 * r + 2 * p].received.val();
                self.routers[r].inputs[p].forward.next = self.forward.to_routers[8 * r + p].val();
                self.router_wires[16 * r + 2 * p + 1].sent.next =
                    self.routers[r].inputs[p].backward.val();
                self.backward.from_routers[8 * r + p].next =
                    self.router_wires[16 * r + 2 * p + 1].received.val();
                self.routers[r].outputs[p].backward.next =
                    self.backward.to_routers[8 * r + p].val();
            }
        }
    }
}
