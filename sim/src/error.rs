//! Why a design could not be simulated.

use std::{
    io,
    path::{Path, PathBuf},
};

use crate::Tool;

/// Why a design could not be simulated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tool is not installed.
    #[error("{} is not installed, or not on PATH: {}", .0.name, .0.advice)]
    Missing(Tool),
    /// A tool is too old, or ran and failed.
    #[error("{0}")]
    Tool(String),
    /// A file or folder could not be used.
    #[error("cannot use {}: {cause}", .path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The cache cannot be written, or holds something that cannot be loaded.
    #[error("{0}; set TROOP_CACHE to a folder where simulators may be built and run")]
    Cache(String),
    /// No station has the sizes asked for.
    #[error(transparent)]
    Config(#[from] troop_spec::ConfigError),
    /// The design or its build lacks what was asked of it.
    #[error("{0}")]
    Design(String),
}

/// The result of building or starting a simulation.
pub type Result<T> = std::result::Result<T, Error>;

/// For `map_err`.
pub(crate) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}
