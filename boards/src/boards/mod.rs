//! The boards, a file each.

mod colorlight_i9;
mod icebreaker;
mod ulx3s;

use troop_spec::{ApeConfig, Mesh, StationConfig};

use crate::Board;

/// Every board.
pub static BOARDS: &[Board] = &[ulx3s::BOARD, colorlight_i9::BOARD, icebreaker::BOARD];

/// A station with `memory_words` of station memory, and a core sized for an ECP5's block RAMs.
const fn with_core(mesh: Mesh, memory_words: u32) -> StationConfig {
    let ape = ApeConfig { mesh, node_words: 1536, program_words: 1024, data_words: 1024 };
    StationConfig { ape: Some(ape), memory_words, ..StationConfig::EMPTY }
}
