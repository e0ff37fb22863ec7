//! What `verilator.rs` offers, in a build without that feature.

use troop_bus::Bus;
use troop_net::Cluster;
use troop_spec::{ClusterConfig, StationConfig};

use crate::{Error, Request};

pub fn board_config(_: &str) -> Result<StationConfig, Error> {
    Err(Error::NoVerilator)
}

pub fn station(_: &StationConfig, _: &Request) -> Result<Box<dyn Bus>, Error> {
    Err(Error::NoVerilator)
}

pub fn cluster(_: &ClusterConfig, _: &Request) -> Result<Box<dyn Cluster>, Error> {
    Err(Error::NoVerilator)
}
