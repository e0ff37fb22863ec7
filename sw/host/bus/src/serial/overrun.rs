//! Keeps replies from overrunning the USB adapter.
//!
//! An adapter has a small buffer and no way to hold the board back, so while its host stalls it drops what
//! does not fit. A reply is *sheltered* if it fits there together with all that are owed before it.
//!
//! Sheltering every reply would leave the line idle for much of each round trip. So reads that can be made
//! again take their chance, until one has been lost. Reads that cannot are always sheltered.

use super::{cut::Share, frame::SEAL_BYTES};

/// The FT231X and DAPLink hold 512 bytes, of which DAPLink keeps 19 to say that it has overflowed.
const ADAPTER_BYTES: usize = 512 - 19;
/// The words of a sheltered frame. Four such replies fit, so that some travel while others are asked for.
pub(super) const SMALL_WORDS: usize = (ADAPTER_BYTES / 4 - SEAL_BYTES) / 4;
/// The replies that are sheltered after a loss: a second or two of them, beside which one more repair is cheap.
const CAUTIOUS_BYTES: usize = 1 << 18;

pub(super) fn fits_the_adapter<'a>(shares: impl Iterator<Item = &'a Share>) -> bool {
    shares.map(Share::reply_bytes).sum::<usize>() <= ADAPTER_BYTES
}

/// For how many more bytes every reply is to be sheltered.
#[derive(Default)]
pub(super) struct Caution(usize);

impl Caution {
    pub fn begin(&mut self) {
        self.0 = CAUTIOUS_BYTES;
    }

    pub fn confirm(&mut self, bytes: usize) {
        self.0 = self.0.saturating_sub(bytes);
    }

    pub fn is_on(&self) -> bool {
        self.0 > 0
    }
}
