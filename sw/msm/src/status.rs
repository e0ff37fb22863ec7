//! What is known of a channel, and of the partner.

use std::time::{Duration, Instant};

use crate::{Error, Shape};

/// How often each end shows that it is alive, and after how long without that it is taken to be gone.
pub const BEAT: Duration = Duration::from_millis(100);
const LIFELESS: Duration = Duration::from_secs(2);

/// How long a new end waits for a partner that may be there already.
pub const MEETING: Duration = Duration::from_millis(200);

/// What a reader's channel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
#[repr(u8)]
pub enum State {
    /// Nothing from the present writer.
    Unsent = 0,
    /// Its data, as in the frame before.
    Valid,
    /// Its data, which it has written since then.
    New,
}

/// How a connection stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    pub(crate) own: Shape,
    pub(crate) partner: Option<Shape>,
}

impl Status {
    /// Whether the partner is there, with the same shape.
    pub fn is_connected(self) -> bool {
        self.partner == Some(self.own)
    }

    /// The shape of the partner, if it is there.
    pub fn partner(self) -> Option<Shape> {
        self.partner
    }

    /// How that differs, if it does.
    pub fn mismatch(self) -> Option<Error> {
        let (own, theirs) = (self.own, self.partner.filter(|&theirs| theirs != self.own)?);
        Some(if own.channels == theirs.channels {
            Error::OtherSize { own: own.bytes(), theirs: theirs.bytes() }
        } else {
            Error::OtherCount { own: own.channels, theirs: theirs.channels }
        })
    }
}

/// Follows a word that the partner keeps changing, and clears when it leaves.
#[derive(Default)]
pub struct Heartbeat {
    beat: u32,
    changed: Option<Instant>,
}

impl Heartbeat {
    pub fn is_alive(&mut self, beat: u32) -> bool {
        if std::mem::replace(&mut self.beat, beat) != beat {
            self.changed = Some(Instant::now());
        }
        beat != 0 && self.changed.is_some_and(|changed| changed.elapsed() < LIFELESS)
    }

    /// The link knows better than to wait: it has gone, until the word changes again.
    pub fn stop(&mut self, beat: u32) {
        (self.beat, self.changed) = (beat, None);
    }
}
