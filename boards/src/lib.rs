//! Board tops and synthesis.
//!
//! A [`Board`] and the user's [`Choices`] make a [`Plan`]. The plan gives the board's top, to be
//! simulated or, as a [`synth::Job`], turned into a bitstream that [`flash`] loads.

mod board;
mod boards;
mod chip;
mod error;
mod flash;
mod memories;
mod pads;
mod plan;
mod pll;
pub mod synth;
mod top;

pub use board::{Board, Led, Profile, SdramWiring};
pub use boards::BOARDS;
pub use chip::{Area, Chip, Family};
pub use error::{Error, Result};
pub use flash::{Loading, UsbPort, flash, usb_ports};
pub use plan::{Choices, Plan};
