//! The [framed](framing) messages within a [channel](crate::channel). Only the client asks, and all that it
//! says but [`Request::Alive`] and [`Request::Leave`] gets one answer.

use std::io::{self, Read, Write};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use troop_bus::framing;

use crate::TaskId;

/// The most bytes of a task, of a result, or of the common data.
pub const MAX_BYTES: usize = 1 << 30;
/// A message takes no further task or result once it has this many bytes, or this many of them.
pub const BAG_BYTES: usize = 4 << 20;
pub const BAG_TASKS: usize = 4096;
const MAX_MESSAGE: usize = MAX_BYTES + 2 * BAG_BYTES;

pub type Tasks = Vec<(TaskId, ByteBuf)>;
pub type Results = Vec<(TaskId, Result<ByteBuf, String>)>;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Register {
        name: String,
        host: String,
    },
    Verify,
    /// Hands in results, and tasks that were not begun. It asks for `most` tasks, or else as many as suit.
    Trade {
        results: Results,
        returned: Vec<TaskId>,
        most: Option<u32>,
        waits: bool,
    },
    Alive,
    Leave,
}

#[derive(Serialize, Deserialize)]
pub enum Answer<C = ByteBuf> {
    Welcome {
        kind: String,
        common: C,
        silence_ms: u64,
    },
    Refused(String),
    Verified(bool),
    Tasks(Tasks),
    /// The real answer is yet to come.
    Alive,
    Finished,
}

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    stream.write_all(&framing::encode(message, MAX_MESSAGE)?)
}

pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    framing::receive(stream, MAX_MESSAGE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_past_the_limit_is_not_waited_for() {
        let fault = |length: usize| {
            receive::<u8>(&mut &(length as u32).to_le_bytes()[..]).unwrap_err().kind()
        };
        assert_eq!(
            [MAX_MESSAGE, MAX_MESSAGE + 1].map(fault),
            [io::ErrorKind::UnexpectedEof, io::ErrorKind::InvalidData]
        );
    }
}
