//! Verilator for any top: a [`Simulator`] with pins and a clock, and a station as a `Bus`.
//!
//! A design depends on choices made at run time, such as the mesh, so it is built then: into a small
//! library around the `verilated` crate, which is kept in the [cache](cache_folder) and loaded.

mod build;
mod cable;
mod cache;
mod checkup;
mod clocks;
mod cluster;
mod error;
mod known;
mod library;
mod pads;
mod recording;
mod sdram;
mod simulator;
mod tools;
mod waveform;
mod wire;
mod wishbone;

pub use build::{Options, build_program};
pub use cable::Cable;
pub use cache::cache_folder;
pub use checkup::{Finding, checkup};
pub use clocks::Clocks;
pub use cluster::Cluster;
pub use error::{Error, Result};
pub use pads::Pads;
pub use recording::{recording, starting_time};
pub use sdram::{Sdram, SdramChip, SdramFault, SdramInputs, Violation};
pub use simulator::{Pin, Simulator};
pub use tools::Tool;
pub use waveform::{has_lost_a_waveform, save_waveform};
pub use wire::{Clash, Wire, WireFault, Wiring};
pub use wishbone::Wishbone;
