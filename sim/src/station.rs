//! A station under Verilator.

use troop_bus::{Burst, Bus};
use troop_hdl::emit::emit;
use troop_spec::StationConfig;

use crate::{Options, Result, Simulator, Wishbone, known};

/// A station's Verilog running under Verilator, reached through its Wishbone port.
pub struct Station(Wishbone);

impl Station {
    /// Powers a station up, after building it if it is not in the cache.
    pub fn new(config: &StationConfig, options: &Options) -> Result<Self> {
        config.check()?;
        let design = || emit(troop_hdl::Station::new(config), "station");
        Wishbone::new(known::simulator(&format!("station {config:?}"), design, options)?).map(Self)
    }

    /// The simulator, for its other pins, its clock count and its waveform.
    pub fn simulator(&mut self) -> &mut Simulator {
        self.0.simulator()
    }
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
