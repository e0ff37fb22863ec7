//! What a station and a cluster are built with. The model, Verilator and every board take the same two.

use crate::{
    Caches, Mesh,
    cache::Layout,
    isa, map,
    net::{Topology, cable::CLOCKS_HZ},
    sdram::{Chip, timing},
};

/// The sizes of an APE core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ApeConfig {
    /// Its nodes.
    pub mesh: Mesh,
    /// The words of memory on each node.
    pub node_words: u32,
    /// The words of the Z-CPU's program memory.
    pub program_words: u32,
    /// The words of the Z-CPU's data memory: a power of two, at which addresses wrap.
    pub data_words: u32,
}

/// The SDRAM that holds an APE core's memories.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SdramConfig {
    /// Its shape.
    pub chip: Chip,
    /// What stands between it and the core.
    pub caches: Caches,
}

/// The devices of a station and their sizes, as its identity block reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StationConfig {
    /// Its APE core, if it has one.
    pub ape: Option<ApeConfig>,
    /// Where that core keeps its memories, unless they are all on the chip.
    pub sdram: Option<SdramConfig>,
    /// The network that its interface leads to, if it has one.
    pub net: Option<Topology>,
    /// It has a WAPERS port.
    pub wapers: bool,
    /// The words of station memory; 0 for none.
    pub memory_words: u32,
    /// Its clock in hertz; 0 where it has no real clock.
    pub clock_hz: u32,
}

/// Stations that are alike, with the network and the wired-AND that their devices call for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClusterConfig {
    /// Each of them.
    pub station: StationConfig,
    /// How many there are. They take the network's first places.
    pub stations: u32,
    /// The network's last place and the wired-AND lead off the board, through a header.
    pub cable: bool,
}

/// A size that no station can be built with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

fn check_size(memory: &'static str, words: u32, least: u32, most: u32) -> Result<(), ConfigError> {
    if (least..=most).contains(&words) {
        Ok(())
    } else {
        Err(ConfigError(format!("{memory} must have {least} to {most} words, not {words}")))
    }
}

impl ApeConfig {
    /// The smallest size of each memory.
    pub const MIN_WORDS: u32 = 16;
    /// The largest node memory.
    pub const MAX_NODE_WORDS: u32 = map::ape::NODE_MEMORY.words;
    /// The largest program memory.
    pub const MAX_PROGRAM_WORDS: u32 = map::ape::PROGRAM.words / isa::LANES as u32;
    /// The largest data memory.
    pub const MAX_DATA_WORDS: u32 = map::ape::DATA.words;

    /// Checks that the hardware can be built with these sizes.
    pub fn check(&self) -> Result<(), ConfigError> {
        check_size("node memory", self.node_words, Self::MIN_WORDS, Self::MAX_NODE_WORDS)?;
        check_size("program memory", self.program_words, Self::MIN_WORDS, Self::MAX_PROGRAM_WORDS)?;
        check_size("data memory", self.data_words, Self::MIN_WORDS, Self::MAX_DATA_WORDS)?;
        if !self.data_words.is_power_of_two() {
            let why =
                format!("data memory must have a power of two words, not {}", self.data_words);
            return Err(ConfigError(why));
        }
        Ok(())
    }
}

impl SdramConfig {
    /// Checks that a controller and caches of these sizes can be built.
    pub fn check_shape(&self) -> Result<(), ConfigError> {
        let why = match self.chip {
            _ if !self.caches.are_possible() => "no such caches can be built",
            Chip { data_bits: 16 | 32, row_bits: 11..=13, column_bits: 8..=9 } => return Ok(()),
            _ => "an SDRAM must have 16 or 32 data bits, 11 to 13 row bits and 8 or 9 column bits",
        };
        Err(ConfigError(why.into()))
    }

    fn check(&self, core: &ApeConfig, clock_hz: u32) -> Result<(), ConfigError> {
        self.check_shape()?;
        if clock_hz != 0 && !(timing::MIN_HZ..=timing::MAX_HZ).contains(&clock_hz) {
            let [least, most] = [timing::MIN_HZ, timing::MAX_HZ].map(|hz| hz / 1_000_000);
            return Err(ConfigError(format!("SDRAM needs a clock of {least} to {most} MHz")));
        }
        Layout::new(core, self.chip).map_err(|why| ConfigError(why.to_string()))?;
        self.caches.on_chip(core).check()
    }
}

impl StationConfig {
    /// One with nothing but its identity block.
    pub const EMPTY: Self =
        Self { ape: None, sdram: None, net: None, wapers: false, memory_words: 0, clock_hz: 0 };

    /// Checks that the hardware can be built with these sizes.
    pub fn check(&self) -> Result<(), ConfigError> {
        check_size("station memory", self.memory_words, 0, map::station::MEMORY.words)?;
        if self.net.is_some() && self.memory_words == 0 {
            return Err(ConfigError("a station on a network needs station memory".into()));
        }
        self.ape.as_ref().map_or(Ok(()), ApeConfig::check)?;
        self.sdram.map_or(Ok(()), |sdram| {
            let core = self.ape.ok_or(ConfigError("SDRAM needs an APE core to serve".into()))?;
            sdram.check(&core, self.clock_hz)
        })
    }

    /// The nodes of its mesh.
    pub fn nodes(&self) -> u32 {
        self.ape.map_or(0, |ape| ape.mesh.nodes())
    }
}

impl ClusterConfig {
    /// A cluster of one.
    pub const fn alone(station: StationConfig) -> Self {
        Self { station, stations: 1, cable: false }
    }

    /// One of these stations, with a network interface, in every place of `topology`.
    pub const fn filling(topology: Topology, station: StationConfig) -> Self {
        let station = StationConfig { net: Some(topology), ..station };
        Self { station, stations: topology.stations(), cable: false }
    }

    /// The same with WAPERS ports too, and a cable in the last place.
    pub const fn cabled(topology: Topology, station: StationConfig) -> Self {
        let station = StationConfig { net: Some(topology), wapers: true, ..station };
        Self { station, stations: topology.stations() - 1, cable: true }
    }

    /// Checks that the hardware can be built so.
    pub fn check(&self) -> Result<(), ConfigError> {
        let Self { station, stations, cable } = *self;
        let most = station.net.map_or(1, Topology::stations);
        let why = if !(1..=most).contains(&stations) {
            format!("this cluster has room for 1 to {most} stations, not {stations}")
        } else if station.sdram.is_some() && stations > 1 {
            "SDRAM serves a lone station".into()
        } else if cable && !(station.wapers && stations + 1 == most) {
            "a cable needs a network interface and a WAPERS port in all of the network's other places"
                .into()
        } else if cable && !CLOCKS_HZ.contains(&station.clock_hz) {
            let [least, most] = [CLOCKS_HZ.start(), CLOCKS_HZ.end()].map(|hz| hz / 1_000_000);
            format!("the network's cable needs a clock of {least} to {most} MHz")
        } else {
            return station.check();
        };
        Err(ConfigError(why))
    }

    /// The nodes of all its meshes.
    pub fn nodes(&self) -> u32 {
        self.stations * self.station.nodes()
    }
}
