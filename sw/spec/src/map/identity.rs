//! The identity block, by which a host learns what it is talking to. Its names are LiteX's.

use super::Register;
use crate::{Caches, Field, SdramConfig, StationConfig, field::fields, sdram::Chip};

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

fields! {
    /// The fields of [`SDRAM_CHIP`].
    sdram_chip {
        /// Its data pins.
        DATA_BITS "data_bits" = 0..8;
        /// The width of a row's number.
        ROW_BITS "row_bits" = 8..16;
        /// The width of a column's number.
        COLUMN_BITS "column_bits" = 16..24;
    }
}

fields! {
    /// The fields of [`NODE_CACHE`].
    node_cache {
        /// The lines in a set.
        WAYS "ways" = 0..4;
        /// A load that brings in a line fetches up to its end.
        READ_AHEAD "read_ahead" = 4..5;
        /// The sets.
        SETS "sets" = 8..16;
        /// The words of each node in a line.
        LINE_ROWS "line_rows" = 16..24;
        /// The MAD words by which the Z-CPU can run ahead.
        QUEUE "queue" = 24..32;
    }
}

fields! {
    /// The fields of [`PROGRAM_CACHE`] and [`DATA_CACHE`].
    word_cache {
        /// The words that it holds.
        WORDS "words" = 0..20;
        /// The words in a line.
        LINE "line" = 20..32;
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
        /// The SDRAM that holds the core's memories. This and the next three are 0 without one. If it
        /// has failed, each memory is only as large as its cache.
        SDRAM_CHIP "sdram_chip" = 14, ReadOnly, sdram_chip::ALL;
        /// The cache of node memory.
        NODE_CACHE "node_cache" = 15, ReadOnly, node_cache::ALL;
        /// The cache of program memory.
        PROGRAM_CACHE "program_cache" = 16, ReadOnly, word_cache::ALL;
        /// The cache of data memory.
        DATA_CACHE "data_cache" = 17, ReadOnly, word_cache::ALL;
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
        _ => config.sdram.map_or(0, |sdram| sdram_value(register, &sdram)),
    }
}

fn sdram_value(register: Register, SdramConfig { chip, caches }: &SdramConfig) -> u32 {
    let values: &[u32] = match register {
        SDRAM_CHIP => &[chip.data_bits, chip.row_bits, chip.column_bits],
        NODE_CACHE => {
            &[caches.ways, caches.read_ahead.into(), caches.sets, caches.line_rows, caches.queue]
        }
        PROGRAM_CACHE => &[caches.program_words, caches.program_line],
        DATA_CACHE => &[caches.data_words, caches.data_line],
        _ => unreachable!("`{}` has been given no value", register.name),
    };
    register.fields.iter().zip(values).map(|(field, &value)| field.put(value)).sum()
}

/// The SDRAM that the registers describe, which `get` reads.
pub fn sdram(get: impl Fn(Register) -> u32) -> Option<SdramConfig> {
    let field = |register, field: Field| field.get(get(register));
    let chip = Chip {
        data_bits: field(SDRAM_CHIP, sdram_chip::DATA_BITS),
        row_bits: field(SDRAM_CHIP, sdram_chip::ROW_BITS),
        column_bits: field(SDRAM_CHIP, sdram_chip::COLUMN_BITS),
    };
    let caches = Caches {
        ways: field(NODE_CACHE, node_cache::WAYS),
        sets: field(NODE_CACHE, node_cache::SETS),
        line_rows: field(NODE_CACHE, node_cache::LINE_ROWS),
        read_ahead: field(NODE_CACHE, node_cache::READ_AHEAD) != 0,
        queue: field(NODE_CACHE, node_cache::QUEUE),
        program_words: field(PROGRAM_CACHE, word_cache::WORDS),
        program_line: field(PROGRAM_CACHE, word_cache::LINE),
        data_words: field(DATA_CACHE, word_cache::WORDS),
        data_line: field(DATA_CACHE, word_cache::LINE),
    };
    (get(SDRAM_CHIP) != 0).then_some(SdramConfig { chip, caches })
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
