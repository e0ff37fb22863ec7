//! Finds one of Troop's own designs in the cache without emitting it: by its description and a
//! fingerprint of the hardware's sources. So a large design starts as soon as a small one.

use std::fs;

use troop_hdl::emit::{Design, Direction, Port};

use crate::{Options, Result, Simulator, build, cache::write, error::at, recording};

/// The ports that a cached library is known by, one a line, in its own order.
const PORTS: &str = "ports";
const LIBRARY: &str = "library";

/// `description` must differ for any two designs.
pub fn simulator(
    description: &str,
    design: impl FnOnce() -> Design,
    options: &Options,
) -> Result<Simulator> {
    recording::start(options, |options| {
        let known_by = [env!("TROOP_HARDWARE"), include_str!("known.rs"), description];
        let entry = build::entry("index", options, &known_by)?;
        let folder = entry.get(&[LIBRARY, PORTS], |scratch| {
            let design = design();
            let library = build::library(&design, options)?;
            fs::copy(&library, scratch.join(LIBRARY)).map_err(at(&library))?;
            write(&scratch.join(PORTS), &design.ports.iter().map(spell).collect::<String>())
        })?;
        let ports = fs::read_to_string(folder.join(PORTS)).map_err(at(folder))?;
        Simulator::load(&folder.join(LIBRARY), ports.lines().map_while(parse).collect(), options)
    })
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
