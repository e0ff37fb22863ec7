//! Stations under Verilator.

use troop_bus::Bus;
use troop_net::Cluster;
use troop_sim::{Options, Wiring};
use troop_spec::ClusterConfig;

use crate::{Error, MAX_VERILATOR_NODES, Request};

fn options(nodes: u32, request: &Request) -> Result<Options, Error> {
    let mut options = Options::default();
    (options.waves, options.notify) = (request.vcd.is_some(), request.notify);
    if nodes <= MAX_VERILATOR_NODES { Ok(options) } else { Err(Error::TooManyNodes(nodes)) }
}

pub fn station(request: &Request) -> Result<Box<dyn Bus>, Error> {
    let options = options(request.config.nodes(), request)?;
    let mut station = troop_sim::Station::new(&request.config, &options)?;
    request.vcd.iter().try_for_each(|path| station.simulator().record(path))?;
    Ok(Box::new(station))
}

pub fn cluster(config: &ClusterConfig, request: &Request) -> Result<Box<dyn Cluster>, Error> {
    let mut wiring = Wiring::default();
    wiring.five_wires = request.five_wires;
    wiring.rise_ns = request.rise_ns.unwrap_or(wiring.rise_ns);
    let cluster = troop_sim::Cluster::new(config, &wiring, &options(config.nodes(), request)?)?;
    request.vcd.iter().try_for_each(|path| cluster.record(path))?;
    Ok(Box::new(cluster))
}
