//! The spelling of `troop launch --on`.

use std::str::FromStr;

use troop_backend::{Backend, Error};

/// What joins the processes of a job.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum On {
    /// A station each, on one WAPERS wire.
    Stations(Backend),
    /// Shared memory.
    Shm,
    /// MPI, under `mpirun`.
    Mpi,
}

impl FromStr for On {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.to_lowercase().as_str(), text.parse()) {
            ("shm", _) => Ok(Self::Shm),
            ("mpi", _) => Ok(Self::Mpi),
            (_, Ok(backend)) => Ok(Self::Stations(backend)),
            (_, Err(Error::Name)) => Err(format!("{}; or `shm` or `mpi`", Error::Name)),
            (_, Err(other)) => Err(other.to_string()),
        }
    }
}
