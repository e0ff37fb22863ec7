//! Why a board could not be built or loaded.

use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a board could not be built or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The choices name nothing, or make no sense together.
    #[error("{0}")]
    Choice(String),
    /// What was asked for cannot be built or loaded.
    #[error("{0}")]
    Design(String),
    /// Another program is missing or failed.
    #[error("{0}")]
    Tool(String),
    /// A file could not be used.
    #[error("{path}: {cause}")]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

/// The result of building or loading a board.
pub type Result<T> = std::result::Result<T, Error>;

/// Blames `path` for an error.
pub(crate) fn on(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}
