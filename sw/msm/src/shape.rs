//! The sizes of a connection.

use std::ops::Range;

use crate::{Error, Result};

/// How many channels there are, and how large each is. Both ends must have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) channels: usize,
    pub(crate) words: usize,
}

impl Shape {
    /// The most channels.
    pub const MAX_CHANNELS: usize = 1 << 20;
    /// The most bytes in all the channels together.
    pub const MAX_BYTES: usize = 64 << 20;

    /// `channels` of `bytes` each.
    pub fn new(channels: usize, bytes: usize) -> Result<Self> {
        match (channels, bytes) {
            (0, _) => Err(Error::Count),
            _ if bytes == 0 || !bytes.is_multiple_of(4) => Err(Error::Size),
            _ if channels > Self::MAX_CHANNELS || bytes > Self::MAX_BYTES / channels => {
                Err(Error::TooLarge)
            }
            _ => Ok(Self { channels, words: bytes / 4 }),
        }
    }

    /// How many channels there are.
    pub fn channels(self) -> usize {
        self.channels
    }

    /// The bytes of each.
    pub fn bytes(self) -> usize {
        4 * self.words
    }

    /// A channel's words in the buffer.
    pub(crate) fn span(self, channel: usize) -> Range<usize> {
        assert!(
            channel < self.channels,
            "there is no channel {channel}: the last is {}",
            self.channels - 1
        );
        channel * self.words..(channel + 1) * self.words
    }
}
