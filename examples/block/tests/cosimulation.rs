//! The new top under Verilator, driven by Troop's own runtime.

use std::{error::Error, path::Path};

use own_block::{CLOCKS, TimedStation};
use troop_bus::Bus;
use troop_hdl::{Top, emit::emit};
use troop_runtime::{Machine, Stop};
use troop_sim::{Options, Simulator, Wishbone};
use troop_spec::{ApeConfig, StationConfig};

#[test]
fn the_stopwatch_agrees_with_the_cores_own_count() -> Result<(), Box<dyn Error>> {
    let core = ApeConfig { mesh: "1x1x1".parse()?, ..Top::usual() };
    let config = StationConfig { ape: Some(core), ..StationConfig::default() };
    let design = emit(TimedStation::new(&config), "timed_station");
    let bus = Wishbone::new(Simulator::new(&design, &Options::default())?)?;

    let source = "real x; integer i; do i = 1, 500; x = x + 2; enddo";
    let compiled =
        troop_tao::compile(source, Path::new("sum.tao"), &troop_tao::Options::new(core.mesh))?;
    let mut machine = Machine::load(bus, compiled.program, 0)?;
    machine.bus().set(CLOCKS, 1_000_000)?;
    assert_eq!(machine.resume(u64::MAX)?, Stop::Exit);
    assert_eq!(machine.read_reals("x")?, [1000.0]);

    let clocks = machine.bus().get(CLOCKS)? - 1_000_000;
    assert_eq!(u64::from(clocks), machine.counters().cycles);
    Ok(())
}
