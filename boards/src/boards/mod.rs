//! The boards, a file each.

mod colorlight_i9;
mod icebreaker;
mod ulx3s;

use troop_spec::{ApeConfig, Caches, Mesh, SdramConfig, StationConfig, sdram::Chip};

use crate::Board;

/// Every board.
pub static BOARDS: &[Board] = &[ulx3s::BOARD, colorlight_i9::BOARD, icebreaker::BOARD];

/// A station with `memory_words` of station memory, and a core sized for an ECP5's block RAMs.
const fn with_core(mesh: Mesh, memory_words: u32) -> StationConfig {
    let ape = ApeConfig { mesh, node_words: 1536, program_words: 1024, data_words: 1024 };
    StationConfig { ape: Some(ape), memory_words, ..StationConfig::EMPTY }
}

const fn with_sdram(mesh: Mesh, node_words: u32, chip: Chip) -> StationConfig {
    StationConfig {
        ape: Some(ApeConfig { mesh, node_words, program_words: 32_768, data_words: 4096 }),
        sdram: Some(SdramConfig { chip, caches: Caches::BOARD }),
        memory_words: 512,
        ..StationConfig::EMPTY
    }
}
