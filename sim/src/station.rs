//! A station under Verilator.

use std::fs;

use troop_bus::{Burst, Bus};
use troop_hdl::emit::{Direction, Port, emit};
use troop_spec::StationConfig;

use crate::{Options, Result, Simulator, Wishbone, build, cache::write, error::at};

/// The ports that a cached library is known by, one a line, in its own order.
const PORTS: &str = "ports";
const LIBRARY: &str = "library";

/// A station's Verilog running under Verilator, reached through its Wishbone port.
pub struct Station(Wishbone);

impl Station {
    /// Powers a station up, after building it if it is not in the cache.
    ///
    /// The cache knows it by `config` and a fingerprint of the hardware's sources, so that a large
    /// mesh starts as soon as a small one.
    pub fn new(config: &StationConfig, options: &Options) -> Result<Self> {
        config.check()?;
        let known_by = [env!("TROOP_HARDWARE"), include_str!("station.rs"), &format!("{config:?}")];
        let entry = build::entry("index", options, &known_by)?;
        let folder = entry.get(&[LIBRARY, PORTS], |scratch| {
            let design = emit(troop_hdl::Station::new(config), "station");
            let library = build::library(&design, options)?;
            fs::copy(&library, scratch.join(LIBRARY)).map_err(at(&library))?;
            write(&scratch.join(PORTS), &design.ports.iter().map(spell).collect::<String>())
        })?;
        let ports = fs::read_to_string(folder.join(PORTS)).map_err(at(folder))?;
        let ports = ports.lines().map_while(parse).collect();
        Wishbone::new(Simulator::load(&folder.join(LIBRARY), ports, options)?).map(Self)
    }

    /// The simulator, for its other pins, its clock count and its waveform.
    pub fn simulator(&mut self) -> &mut Simulator {
        self.0.simulator()
    }
}

fn spell(port: &Port) -> String {
    format!("{:?} {} {}\n", port.direction, port.width, port.name)
}

fn parse(line: &str) -> Option<Port> {
    let (direction, rest) = line.split_once(' ')?;
    let (width, name) = rest.split_once(' ')?;
    let direction = if direction == "Input" { Direction::Input } else { Direction::Output };
    Some(Port { name: name.into(), width: width.parse().ok()?, direction })
}

impl Bus for Station {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        self.0.transfer(bursts)
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        self.0.wait(address, mask, value, clocks)
    }
}
