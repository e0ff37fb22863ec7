//! One direction of all the links of a network.

use rust_hdl::prelude::*;
use troop_spec::net::{PORTS, ROUTER_PORTS, Socket, Topology};

use crate::net::Symbol;

/// A port: whether it is a router's, and its place among its kind.
type Port = (bool, usize);

#[derive(LogicBlock, Default)]
pub struct Wiring {
    pub from_stations: Vec<Signal<In, Symbol>>,
    pub from_routers: Vec<Signal<In, Symbol>>,
    /// One that no link leads to is idle.
    pub to_stations: Vec<Signal<Out, Symbol>>,
    pub to_routers: Vec<Signal<Out, Symbol>>,
    _sources: std::collections::BTreeMap<Port, Port>,
}

impl Wiring {
    pub fn new(topology: Topology, links: impl Iterator<Item = (Socket, Socket)>) -> Self {
        let port = |socket| match socket {
            Socket::Station(station, port) => (false, PORTS * station as usize + port as usize),
            Socket::Router(router, port) => {
                let number = topology.number_of(router).expect("the topology has named it");
                (true, ROUTER_PORTS * number as usize + port as usize)
            }
        };
        let stations = PORTS * topology.stations() as usize;
        let routers = ROUTER_PORTS * topology.routers().count();
        Self {
            from_stations: vec![Signal::default(); stations],
            from_routers: vec![Signal::default(); routers],
            to_stations: vec![Signal::default(); stations],
            to_routers: vec![Signal::default(); routers],
            _sources: links.map(|(from, to)| (port(to), port(from))).collect(),
        }
    }
}

// `hdl_gen` cannot index by a table, so the assignments are listed here.
impl Logic for Wiring {
    fn update(&mut self) {
        for (&(to_router, to), &(from_router, from)) in &self._sources {
            let sent = if from_router { &self.from_routers } else { &self.from_stations };
            let received = if to_router { &mut self.to_routers } else { &mut self.to_stations };
            received[to].next = sent[from].val();
        }
    }

    fn connect(&mut self) {
        self.to_stations.iter_mut().chain(&mut self.to_routers).for_each(Logic::connect);
    }

    fn hdl(&self) -> Verilog {
        let signal = |side, (router, index): Port| {
            let kind = if router { "routers" } else { "stations" };
            ast::VerilogExpression::Signal(format!("{side}_{kind}${index}"))
        };
        let stations = (0..self.to_stations.len()).map(|index| (false, index));
        let wires =
            stations.chain((0..self.to_routers.len()).map(|index| (true, index))).map(|to| {
                let idle = ast::VerilogExpression::Literal(Symbol::default().verilog());
                let source = self._sources.get(&to).map_or(idle, |&from| signal("from", from));
                ast::VerilogStatement::Assignment(signal("to", to), source)
            });
        Verilog::Combinatorial(wires.collect())
    }
}
