//! Finds out what is at the other end of a bus.

use troop_spec::{
    ApeConfig, Mesh, StationConfig,
    map::{
        self, Register,
        identity::*,
        sdram::{Outcome, STATE, state},
    },
    net::{Topology, TopologyError},
};

use crate::{Bus, Error, Result};

/// Reads a station's configuration, and refuses one that was built from another register map.
///
/// It waits for the test of any SDRAM. If that fails, the core's sizes are those of its caches.
pub fn identify(bus: &mut (impl Bus + ?Sized)) -> Result<StationConfig> {
    let mut words = [0; BLOCK.registers.len()];
    bus.read(BLOCK.base, &mut words)?;
    let mut config = config_of(words)?;
    if let Some(sdram) = config.sdram
        && await_sdram(bus)? != Outcome::Passed
    {
        config.ape = config.ape.map(|core| sdram.caches.on_chip(&core));
    }
    Ok(config)
}

/// What the words of an identity block say, whatever becomes of the SDRAM.
pub fn config_of(words: [u32; BLOCK.registers.len()]) -> Result<StationConfig> {
    let get = |register: Register| words[BLOCK.number(register) as usize];

    if get(MAGIC) != MAGIC_VALUE {
        return Err(Error::Stranger(format!(
            "this is not a Troop station: its first register reads {:#010x}, not {MAGIC_VALUE:#010x}",
            get(MAGIC)
        )));
    }
    if [VERSION, MAP_HASH].map(get) != [VERSION_VALUE, map::hash()] {
        return Err(Error::Stranger(format!(
            "the station was built from another register map (version {}, hash {:#010x}; this \
             software has version {VERSION_VALUE}, hash {:#010x}): synthesise and flash it again",
            get(VERSION),
            get(MAP_HASH),
            map::hash()
        )));
    }

    let impossible = |cause: &dyn std::error::Error| {
        Error::Stranger(format!("the station reports an impossible configuration: {cause}"))
    };
    let ape = match [MESH_X, MESH_Y, MESH_Z].map(get) {
        [0, 0, 0] => None,
        extents => Some(ApeConfig {
            mesh: Mesh::new(extents).map_err(|cause| impossible(&cause))?,
            node_words: get(NODE_WORDS),
            program_words: get(PROGRAM_WORDS),
            data_words: get(DATA_WORDS),
        }),
    };
    let [stages, places] = [network::STAGES, network::PLACES].map(|it| it.get(get(NETWORK)));
    let net = || Topology::of_shape(stages, places).ok_or_else(|| impossible(&TopologyError));
    let config = StationConfig {
        ape,
        sdram: map::identity::sdram(get),
        net: devices::NET.is_set(get(DEVICES)).then(net).transpose()?,
        wapers: devices::WAPERS.is_set(get(DEVICES)),
        memory_words: get(MEMORY_WORDS),
        clock_hz: get(CLOCK_HZ),
    };
    config.check().map_err(|cause| impossible(&cause))?;
    Ok(config)
}

/// Waits for the start-up of a station's SDRAM to end, and says how it did.
pub fn await_sdram(bus: &mut (impl Bus + ?Sized)) -> Result<Outcome> {
    // A wait can ask for only one value, and start-up ends in any of three.
    const SHORT: u64 = 100_000;
    const LONGEST: u64 = 500_000_000;
    for _ in 0..LONGEST / SHORT {
        match Outcome::from_code(state::OUTCOME.get(bus.get(STATE)?)) {
            Some(Outcome::Pending) | None => {}
            Some(outcome) => return Ok(outcome),
        }
        let passed = state::OUTCOME.put(Outcome::Passed.code());
        bus.wait(STATE.address, state::OUTCOME.mask(), passed, SHORT)?;
    }
    Err(Error::Link("the station's test of its SDRAM does not end".into()))
}
