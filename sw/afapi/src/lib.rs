//! AFAPI: barriers and aggregate functions among the processes of a [`Group`].
//!
//! Every process makes the same calls in the same order, and each call gives every process its result.
//!
//! ```
//! use troop_afapi::{Add, Group};
//!
//! let mut group = Group::join()?; // as `troop launch` has arranged; without it, alone
//! let share = 1.0 / group.nproc() as f64;
//! assert_eq!(group.reduce(Add, share)?, 1.0);
//! group.leave()?;
//! # Ok::<(), troop_afapi::Error>(())
//! ```

mod call;
mod error;
mod group;
mod join;
mod medium;
#[cfg(feature = "mpi")]
mod mpi;
mod op;
pub mod pc;
mod shm;
mod value;
mod wait;
mod wire;

pub use call::disagreement;
pub use error::{Error, Result};
pub use group::Group;
pub use join::{Settings, variable};
pub use op::{Add, And, Max, Min, Mul, Op, Or};
pub use value::{Integer, Value};

/// The most processes in a group: a mask has a bit for each.
pub const MAX_PROCESSES: usize = troop_spec::wapers::MAX_STATIONS as usize;
