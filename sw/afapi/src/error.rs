//! Why a call has no result.

/// Why a call has no result. After any but [`Error::Argument`] the group is of no more use.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The station could not be reached, or `troop launch` has ended the job.
    #[error(transparent)]
    Bus(#[from] troop_bus::Error),
    /// The group cannot be joined.
    #[error("{0}")]
    Setup(String),
    /// This process has given an argument that is out of range, and has made no call.
    #[error("{0}")]
    Argument(String),
    /// The processes do not agree, or one of them has gone.
    #[error("{0}")]
    Fault(String),
    /// The time-out has passed.
    #[error("{0}")]
    Timeout(String),
}

impl Error {
    /// Whether `troop launch` has told the user of it already.
    pub fn is_reported(&self) -> bool {
        matches!(self, Self::Bus(troop_bus::Error::Ended(_)))
    }
}

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;
