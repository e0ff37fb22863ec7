//! Messages on a stream: a little-endian word with the length, and then `postcard`'s encoding.

use std::io::{self, ErrorKind, Read};

use serde::{Serialize, de::DeserializeOwned};

fn check(length: usize, most: usize) -> io::Result<u32> {
    let too_long = || invalid(format!("a message may have at most {most} bytes"));
    length.try_into().ok().filter(|_| length <= most).ok_or_else(too_long)
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

/// The frame of a message that may have `most` bytes.
pub fn encode(message: &impl Serialize, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(invalid)?;
    let length = check(bytes.len() - 4, most)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    Ok(bytes)
}

/// The next message, which may have `most` bytes. Beyond a page, memory is taken only as they arrive.
pub fn receive<T: DeserializeOwned>(stream: &mut impl Read, most: usize) -> io::Result<T> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = check(u32::from_le_bytes(length) as usize, most)? as usize;
    let mut bytes = Vec::with_capacity(length.min(4096));
    if stream.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    postcard::from_bytes(&bytes).map_err(invalid)
}
