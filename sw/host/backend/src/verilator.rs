//! Stations under Verilator.

use troop_boards::{Board, Choices, Plan};
use troop_bus::Bus;
use troop_net::Cluster;
use troop_sim::{Options, Wiring};
use troop_spec::{ClusterConfig, StationConfig};

use crate::{Error, MAX_VERILATOR_NODES, Request};

fn options(nodes: u32, request: &Request) -> Result<Options, Error> {
    let mut options = Options::default();
    (options.waves, options.notify) = (request.vcd.is_some(), request.notify);
    if nodes <= MAX_VERILATOR_NODES { Ok(options) } else { Err(Error::TooManyNodes(nodes)) }
}

/// The station of a board's default profile, off its network and its WAPERS wire.
pub fn board_config(name: &str) -> Result<StationConfig, Error> {
    let station = Plan::new(Board::named(name)?, &Choices::default())?.config.station;
    Ok(StationConfig { net: None, wapers: false, ..station })
}

pub fn station(config: &StationConfig, request: &Request) -> Result<Box<dyn Bus>, Error> {
    let options = options(config.nodes(), request)?;
    let mut station = troop_sim::Wishbone::station(config, &options)?;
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
