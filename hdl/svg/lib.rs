//! rust-hdl draws waveforms with `svg` 0.10, whose macros a future Rust will refuse. The workspace
//! patches this crate in for it.

pub use later::*;
