//! Finds net-out's attempts in a VCD file, from any simulator and at any depth of the design.

mod gtkwave;
mod reader;
mod skim;

pub use gtkwave::save_files;
pub use reader::{Attempt, Error, Waveform};
