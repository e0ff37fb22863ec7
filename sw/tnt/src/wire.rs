//! The messages, within a [channel](crate::channel). Each is a little-endian word with its length, and then `postcard`'s encoding. Only the client
//! asks, and all that it says but [`Request::Alive`] and [`Request::Leave`] gets one answer.

use std::io::{self, ErrorKind, Read, Write};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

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
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = (bytes.len() - 4) as u32;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

/// Memory is taken only as the bytes arrive.
pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let (mut length, mut bytes) = ([0; 4], Vec::new());
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if length as usize > MAX_MESSAGE {
        return Err(io::Error::new(ErrorKind::InvalidData, "a message is too long"));
    }
    if stream.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes(&bytes).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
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
            [ErrorKind::UnexpectedEof, ErrorKind::InvalidData]
        );
    }
}
