//! The boards, a file each.

mod colorlight_i9;
mod icebreaker;
mod ulx3s;

use crate::Board;

/// Every board.
pub static BOARDS: &[Board] = &[ulx3s::BOARD, colorlight_i9::BOARD, icebreaker::BOARD];
