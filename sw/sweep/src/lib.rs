//! Runs a TAO program for each value of some constants, on the clients of a taskbag, and gathers the numbers
//! that it writes.

mod axis;
mod plot;
mod study;
mod table;

pub use axis::Axis;
pub use study::{KIND, Study};
pub use table::Table;
