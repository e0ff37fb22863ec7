//! TNT: a taskbag, as a library inside the application.
//!
//! A [`Server`] holds tasks, which are bytes. A [`Client`] pulls them over TCP, one or a *bag* at a time, so
//! the load balances itself. The tasks of a client that dies or goes silent go to others, and each result is
//! delivered once.
//!
//! ```
//! use troop_tnt::{Client, Farm, Server};
//!
//! let server = Server::open(&Farm::default(), "shout", b"!".to_vec())?;
//! server.add(b"hello".to_vec())?;
//! let client = Client::join(server.ticket().clone())?;
//! let common = client.common().to_vec();
//! std::thread::spawn(move || client.serve(|task| Ok([task, &common].concat())));
//! assert_eq!(server.next_result()?, Some((0, Ok(b"hello!".to_vec()))));
//! # Ok::<(), troop_tnt::Error>(())
//! ```

mod channel;
mod client;
mod farm;
mod hosts;
pub mod nearest;
mod relay;
mod server;
mod supervisor;
mod ticket;
mod wire;

use std::io;

pub use client::Client;
pub use farm::{Farm, Launcher};
pub use relay::relay;
pub use server::{Journal, Member, Server, Status};
pub use ticket::{TICKET, Ticket};
pub use wire::MAX_BYTES;

/// Tasks are numbered from 0, as they are added.
pub type TaskId = u64;

/// What a task has given, or the text of its error.
pub type Outcome = std::result::Result<Vec<u8>, String>;

/// Why a job cannot go on. The error of one task is an [`Outcome`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system has refused something, which the text names.
    #[error("{0}: {1}")]
    System(String, io::Error),
    /// The text says what is wrong with an option, a file or a call.
    #[error("{0}")]
    Input(String),
    /// The server has turned this client away.
    #[error("the server refuses this client: {0}")]
    Refused(String),
    /// The clients that were started cannot work.
    #[error("{0}")]
    Clients(String),
}

/// The result of using a server or a client.
pub type Result<T> = std::result::Result<T, Error>;

fn system(what: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::System(what.to_string(), cause)
}

fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// A peer's text, fit for one line of a terminal.
fn plain(text: &str) -> String {
    text.chars().take(200).map(|it| if it.is_control() { '?' } else { it }).collect()
}
