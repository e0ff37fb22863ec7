//! Why there is no connection.

use crate::{PORTS, Shape};

/// Why there is no connection.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error("there is no unit {0}")]
    Unit(i64),
    #[error("an interface's id is from 0 to 255, not {0}")]
    Id(i64),
    #[error("a port is from 0 to {last}, not {0}", last = PORTS - 1)]
    Port(i64),
    #[error("port {port} of interface {id} is in use")]
    PortInUse { id: u8, port: u8 },
    #[error("a connection needs at least one channel")]
    Count,
    #[error("a channel's size must be a positive number of bytes that is divisible by four")]
    Size,
    #[error("a frame has at most {} channels and {} bytes", Shape::MAX_CHANNELS, Shape::MAX_BYTES)]
    TooLarge,
    #[error("the partner has {theirs} channels, and this end {own}")]
    OtherCount { own: usize, theirs: usize },
    #[error("the partner's channels have {theirs} bytes, and this end's {own}")]
    OtherSize { own: usize, theirs: usize },
    /// The routes file cannot be read, or has a bad line.
    #[error("{0}")]
    Routes(String),
    /// The routes do not join the two interfaces.
    #[error("{0}")]
    NoRoute(String),
    /// A variable has a bad value.
    #[error("{0}")]
    Setting(String),
    /// The socket, the memory or the station has failed.
    #[error("{0}")]
    Link(String),
}

/// The result of connecting.
pub type Result<T> = std::result::Result<T, Error>;

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::Link(format!("the link has failed: {cause}"))
    }
}

impl From<troop_net::Error> for Error {
    fn from(cause: troop_net::Error) -> Self {
        Self::Link(cause.to_string())
    }
}
