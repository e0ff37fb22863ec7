//! The serial line to a board: LiteX's UARTBone, and the frames that make it safe.
//!
//! A *request* is a command, a count of words, a word address and, for a write, the words. Numbers
//! are big-endian. A read is answered with the bare words.
//!
//! A bridge starts *plain*: it carries out requests as they come. The first byte that cannot belong
//! to one makes it *strict*, until the line has been silent for [`SILENCE`]. It then takes requests
//! only in frames, and holds each frame back until all of it has proved intact:
//!
//! ```text
//!  FLAG │ head │ requests … │ CRC-32 of head and requests, low byte first │ FLAG
//! ```
//!
//! No byte of a frame looks like a command or a [`FLAG`] on the wire; see [`MASK`].

use std::time::Duration;

/// The rates that a bridge may be built for, in the order in which a host tries them.
pub const BAUD_RATES: [u32; 3] = [3_000_000, 1_000_000, 115_200];
/// After this long without a bit either way, a bridge is plain and awaits a command.
pub const SILENCE: Duration = Duration::from_millis(100);

/// Writes consecutive words.
pub const WRITE: u8 = 1;
/// Reads consecutive words.
pub const READ: u8 = 2;
/// Writes one address again and again.
pub const WRITE_FIXED: u8 = 3;
/// Reads one address again and again.
pub const READ_FIXED: u8 = 4;
/// Only in a frame, and followed only by a tag. The answer is the tag, the number of the frame that
/// the bridge expects next, and the CRC-32 of all that it has sent since the last seal.
pub const SEAL: u8 = 5;

/// Ends a frame, and fills the line between frames. It has one falling edge, so a receiver that has
/// slipped finds the start bit again; and it is neither a command nor the top byte of an address.
pub const FLAG: u8 = 0xf0;
/// The next byte of the frame travels unmasked.
pub const ESCAPE: u8 = 0xf1;
/// The bytes of a frame travel XORed with this, so that small numbers need no [`ESCAPE`]. Those
/// that would then be a flag, an escape or one of the four plain commands do.
pub const MASK: u8 = 0x60;

/// A head below this is a frame's number. The bridge takes only the number that it expects.
pub const NUMBERS: u8 = 0x80;
/// The head of a frame that is always taken, and not counted.
pub const ASK: u8 = 0x80;
/// Like [`ASK`], and makes the bridge expect number 0.
pub const CLAIM: u8 = 0x81;
/// What a bridge expects after a reset: no number at all.
pub const UNCLAIMED: u8 = NUMBERS;

/// The size of the bridge's queue, of which one byte stays empty.
pub const QUEUE_BYTES: usize = 128;
/// The most bytes of requests in a frame. Its CRC is queued too.
pub const FRAME_BYTES: usize = QUEUE_BYTES - 1 - 4;
