//! The identity block, by which a host learns what it is talking to. Its names are LiteX's.

use super::Register;
use crate::{StationConfig, field::fields};

/// What [`MAGIC`] holds: "Trop" in ASCII.
pub const MAGIC_VALUE: u32 = u32::from_be_bytes(*b"Trop");
/// What [`VERSION`] holds.
pub const VERSION_VALUE: u32 = 2;
/// What [`SCRATCH`] holds at power-up.
pub const SCRATCH_VALUE: u32 = 0x1234_5678;

fields! {
    /// The fields of [`DEVICES`].
    devices {
        /// It has an APE core.
        APE "ape" = 0..1;
        /// It has a network interface.
        NET "net" = 1..2;
        /// It has a WAPERS port.
        WAPERS "wapers" = 2..3;
    }
}

fields! {
    /// The fields of [`NETWORK`].
    network {
        /// The routers on a circuit.
        STAGES "stages" = 0..8;
        /// The stations that it has room for, a cable's place included.
        PLACES "places" = 8..16;
    }
}

super::block! {
    "ctrl" at 0x0000_0000;
    registers {
        /// Always 0x54726f70.
        MAGIC "magic" = 0, ReadOnly;
        /// Keeps what is written, and does nothing else. 0x12345678 at power-up.
        SCRATCH "scratch" = 1, ReadWrite;
        /// The version of the hardware's interface.
        VERSION "version" = 2, ReadOnly;
        /// A hash of every address, field, code and latency, whichever devices the station has.
        MAP_HASH "map_hash" = 3, ReadOnly;
        /// The clock in hertz; 0 where there is no real clock.
        CLOCK_HZ "clock_hz" = 4, ReadOnly;
        /// The words of station memory.
        MEMORY_WORDS "memory_words" = 5, ReadOnly;
        /// The mesh's extent along x. This and the next five are 0 without an APE core.
        MESH_X "mesh_x" = 6, ReadOnly;
        /// The mesh's extent along y.
        MESH_Y "mesh_y" = 7, ReadOnly;
        /// The mesh's extent along z.
        MESH_Z "mesh_z" = 8, ReadOnly;
        /// The words of memory on each node.
        NODE_WORDS "node_words" = 9, ReadOnly;
        /// The words of program memory.
        PROGRAM_WORDS "program_words" = 10, ReadOnly;
        /// The words of the Z-CPU's data memory.
        DATA_WORDS "data_words" = 11, ReadOnly;
        /// What the station has.
        DEVICES "devices" = 12, ReadOnly, devices::ALL;
        /// The shape of its network; 0 without a network interface.
        NETWORK "network" = 13, ReadOnly, network::ALL;
    }
    windows {
        /// The station's description, one ASCII character a word, ended by 0.
        IDENTIFIER "identifier_mem" = 0x0000_0800, 64, ReadOnly;
    }
}

/// What one of the block's registers holds at power-up.
fn value(register: Register, config: &StationConfig) -> u32 {
    let [x, y, z] = config.ape.map_or([0; 3], |ape| ape.mesh.extents());
    match register {
        MAGIC => MAGIC_VALUE,
        SCRATCH => SCRATCH_VALUE,
        VERSION => VERSION_VALUE,
        MAP_HASH => super::hash(),
        CLOCK_HZ => config.clock_hz,
        MEMORY_WORDS => config.memory_words,
        MESH_X => x,
        MESH_Y => y,
        MESH_Z => z,
        NODE_WORDS => config.ape.map_or(0, |ape| ape.node_words),
        PROGRAM_WORDS => config.ape.map_or(0, |ape| ape.program_words),
        DATA_WORDS => config.ape.map_or(0, |ape| ape.data_words),
        DEVICES => {
            devices::APE.put(config.ape.is_some().into())
                | devices::NET.put(config.net.is_some().into())
                | devices::WAPERS.put(config.wapers.into())
        }
        NETWORK => config.net.map_or(0, |net| {
            network::STAGES.put(net.stages()) | network::PLACES.put(net.stations())
        }),
        _ => unreachable!("`{}` has been given no value", register.name),
    }
}

/// What each of them holds, in order.
pub fn values(config: &StationConfig) -> [u32; BLOCK.registers.len()] {
    std::array::from_fn(|number| value(BLOCK.registers[number], config))
}

/// The text in [`IDENTIFIER`].
pub fn identifier(config: &StationConfig) -> String {
    let devices = [
        config.ape.map(|ape| format!(", {} mesh", ape.mesh)),
        config.net.map(|_| ", network".into()),
        config.wapers.then(|| ", WAPERS".into()),
    ];
    devices.into_iter().flatten().fold("Troop station".into(), |text, device| text + &device)
}
