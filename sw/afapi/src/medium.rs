//! What carries a group's words. Every function of the table is made of one or two *meetings*.

use crate::{Error, Result, call::Call, disagreement};

/// What a meeting must find out about the processes' words.
#[derive(Clone, Copy)]
pub enum Need {
    /// Their AND.
    And,
    /// The least.
    Least,
    /// Those of the processes in this mask.
    Of(u64),
}

/// What a process brings to a meeting. All but `word` and `signal` are the same for every process.
#[derive(Clone, Copy)]
pub struct Offer {
    pub call: Call,
    pub need: Need,
    /// How many low bits of the word count, perhaps none. The rest are zero.
    pub bits: u32,
    pub word: u64,
    pub signal: u32,
}

pub trait Medium: Send {
    /// Waits for every process, and gives the greatest signal. It leaves in `words` one for each
    /// process, from which the need is met: their own, or the answer for all of them.
    fn meet(&mut self, offer: &Offer, words: &mut [u64]) -> Result<u32>;

    /// Hears that the group cannot go on, and gives the error for the caller.
    fn fail(&mut self, error: Error) -> Error;

    /// Follows the last meeting.
    fn leave(&mut self) -> Result<()>;
}

/// The processes in `mask`, in order.
pub fn members(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A call and a signal in the low 48 bits of a word, for the media in which all hear all.
#[derive(Clone, Copy)]
pub struct Stamp(pub u64);

impl Stamp {
    pub fn of(offer: &Offer) -> Self {
        Self(u64::from(offer.call.0) << 32 | u64::from(offer.signal))
    }

    fn call(self) -> u16 {
        (self.0 >> 32) as u16
    }

    /// The greatest signal, if every process has made the same call.
    pub fn verdict(stamps: &[Self]) -> Result<u32> {
        if stamps.iter().any(|stamp| stamp.call() != stamps[0].call()) {
            return Err(Error::Fault(disagreement(stamps.iter().map(|it| it.call()).enumerate())));
        }
        Ok(stamps.iter().fold(0, |signal, stamp| signal.max(stamp.0 as u32)))
    }
}
