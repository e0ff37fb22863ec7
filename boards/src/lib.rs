//! Board tops and synthesis.
//!
//! A [`Board`] and the user's [`Choices`] make a [`Plan`]. The plan gives the board's top, to be
//! simulated or, as a [`synth::Job`], turned into a bitstream that [`flash`] loads.

mod board;
mod chip;
mod error;
mod fit;
mod flash;
mod memories;
mod pads;
mod plan;
mod pll;
pub mod synth;
mod top;

pub use board::{Board, Kind, Led, Profile, SdramWiring, read_pins};
pub use chip::{Area, Chip, Family};
pub use error::{Error, Result};
pub use flash::{Loading, UsbPort, flash, usb_ports};
pub use plan::{Choices, Plan};
