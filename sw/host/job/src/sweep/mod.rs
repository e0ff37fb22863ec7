//! Runs a TAO program for each value of some constants, on the clients of a taskbag, and gathers the numbers
//! that it writes.

mod axis;
mod first_journals;
mod journal;
mod means;
mod plot;
mod record;
mod replicas;
mod runs;
mod server;
mod study;
mod table;

pub use axis::Axis;
pub use server::{Observer, Sweep};
pub use study::{KIND, Study};
pub use table::Table;
