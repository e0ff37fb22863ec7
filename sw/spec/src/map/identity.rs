//! The identity block, by which a host learns what it is talking to. Its names are LiteX's.

use crate::StationConfig;

/// What [`MAGIC`] holds: "Trop" in ASCII.
pub const MAGIC_VALUE: u32 = u32::from_be_bytes(*b"Trop");
/// What [`VERSION`] holds.
pub const VERSION_VALUE: u32 = 1;
/// What [`SCRATCH`] holds at power-up.
pub const SCRATCH_VALUE: u32 = 0x1234_5678;

super::block! {
    "ctrl" at 0x0000_0000;
    registers {
        /// Always 0x54726f70.
        MAGIC "magic" = 0, ReadOnly;
        /// Keeps what is written, and does nothing else. 0x12345678 at power-up.
        SCRATCH "scratch" = 1, ReadWrite;
        /// The version of the hardware's interface.
        VERSION "version" = 2, ReadOnly;
        /// A hash of the register map, the instruction encodings and the latencies.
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
    }
    windows {
        /// The station's description, one ASCII character a word, ended by 0.
        IDENTIFIER "identifier_mem" = 0x0000_0800, 64, ReadOnly;
    }
}

/// What each of the block's registers holds at power-up, in order.
pub fn values(config: &StationConfig) -> [u32; BLOCK.registers.len()] {
    let [x, y, z] = config.ape.map_or([0; 3], |ape| ape.mesh.extents());
    let [node, program, data] =
        config.ape.map_or([0; 3], |ape| [ape.node_words, ape.program_words, ape.data_words]);
    let (hash, StationConfig { clock_hz, memory_words, .. }) = (super::hash(), *config);
    let [magic, scratch, version] = [MAGIC_VALUE, SCRATCH_VALUE, VERSION_VALUE];
    [magic, scratch, version, hash, clock_hz, memory_words, x, y, z, node, program, data]
}

/// The text in [`IDENTIFIER`].
pub fn identifier(config: &StationConfig) -> String {
    match config.ape {
        Some(ape) => format!("Troop station, {} mesh", ape.mesh),
        None => "Troop station".into(),
    }
}
