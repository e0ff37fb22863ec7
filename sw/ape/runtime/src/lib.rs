//! Loads and runs programs on a mesh, over any [`Bus`](troop_bus::Bus).
//!
//! A [`Machine`] is a loaded program that stands still between calls. Its variables can then be read
//! and written, and [`Machine::resume`] lets it run on and says why it stopped again. Where and how
//! often it is stopped changes neither its results nor its count of cycles.

mod calls;
mod checkpoint;
mod error;
mod files;
mod halt;
mod inspect;
mod layout;
mod line;
mod load;
mod lookahead;
mod machine;
mod pace;
mod report;
mod services;
mod span;
mod stop;
mod text;
mod variables;

pub use calls::Context;
pub use checkpoint::Checkpoint;
pub use error::{Error, Result};
pub use files::write_file;
pub use inspect::Memory;
pub use layout::Variable;
pub use line::{Line, Written};
pub use load::draws_random;
pub use machine::Machine;
pub use pace::Pace;
pub use report::{Counters, NodeReport, warnings};
pub use services::Access;
pub use stop::{Failure, Place, Stop};
pub use text::{by_node, show};
pub use variables::Progress;
