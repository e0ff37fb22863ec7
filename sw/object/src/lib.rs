//! Compiled programs, their symbols, and the `.zex` file that holds them.

mod file;
mod preset;
mod program;
mod service;
mod symbol;

pub use file::FileError;
pub use preset::{Preset, RANDOM_WORDS};
pub use program::{Check, Location, Origin, Program, Segment, Sizes};
pub use service::{Item, Service};
pub use symbol::{Array, Element, Symbol};
