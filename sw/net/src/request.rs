//! What a station can ask of another, and the calls that wait for it.

use std::thread;

use troop_spec::net::{FIFO_WORDS, Operation};

use crate::{Error, Net, Pending, Reply, Result, error::within};

/// The most words in one request, beside its address or tag.
pub const MAX_WORDS: usize = FIFO_WORDS as usize - 1;

/// One network operation. An address is the number of a word of the other station's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request<'a> {
    /// Only an acknowledgement.
    Noop,
    /// Adds to its count of [resets](Net::resets), and ends a dialogue that awaits its caller.
    Reset,
    /// This many words, from this address.
    Read(u32, usize),
    /// These words, at this address. It sees all of them or none.
    Write(u32, &'a [u32]),
    /// Begins a dialogue with whoever [serves](Net::serve) this tag there.
    Call(u32, &'a [u32]),
    /// The same, sent once and with no answer. It is lost if it meets noise, traffic or unread mail.
    Post(u32, &'a [u32]),
}

impl Request<'_> {
    /// As net-out takes it: the operation, the words to read, and what goes into the FIFO.
    pub(crate) fn encode(self) -> Result<(Operation, u32, Vec<u32>)> {
        let count = |words, least| within("the words of a request", words, least, MAX_WORDS as u32);
        let loaded = |first: u32, words: &[u32], least| {
            count(words.len(), least).map(|_| [&[first], words].concat())
        };
        Ok(match self {
            Self::Noop => (Operation::Noop, 0, vec![]),
            Self::Reset => (Operation::Reset, 0, vec![]),
            Self::Read(address, words) => (Operation::Read, count(words, 1)?, vec![address]),
            Self::Write(address, words) => (Operation::Write, 0, loaded(address, words, 1)?),
            Self::Call(tag, words) | Self::Post(tag, words) => {
                (Operation::Rop, 0, loaded(tag, words, 0)?)
            }
        })
    }
}

impl Net {
    /// Launches `request` and returns at once; or gives [`Error::Busy`] if net-out is in use.
    pub fn start(&self, station: u32, request: Request<'_>) -> Result<Pending> {
        within("the other station", station as usize, 0, self.0.settings.last_station())?;
        Pending::launch(self, station, request)
    }

    /// Waits for other threads to finish with net-out, and then for `request`. It serves the mail
    /// meanwhile, so two stations may call each other at once.
    pub fn run(&self, station: u32, request: Request<'_>) -> Result<Reply> {
        loop {
            match self.start(station, request) {
                Err(Error::Busy) if self.state().owner != Some(thread::current().id()) => {
                    self.serve_for(0)?;
                    thread::yield_now();
                }
                started => return started?.wait(),
            }
        }
    }

    /// Reads any number of words of another station's memory, [`MAX_WORDS`] at a time.
    pub fn read(&self, station: u32, address: u32, words: &mut [u32]) -> Result<()> {
        for (piece, address) in words.chunks_mut(MAX_WORDS).zip(pieces(address)) {
            let reply = self.run(station, Request::Read(address, piece.len()))?;
            let length = piece.len() as u32;
            within("the words of the reply", reply.words.len(), length, length)?;
            piece.copy_from_slice(&reply.words);
        }
        Ok(())
    }

    /// Writes any number, likewise and in order.
    pub fn write(&self, station: u32, address: u32, words: &[u32]) -> Result<()> {
        let mut pieces = words.chunks(MAX_WORDS).zip(pieces(address));
        pieces.try_for_each(|(piece, at)| self.run(station, Request::Write(at, piece)).map(drop))
    }

    /// Runs a [`Request::Call`].
    pub fn call(&self, station: u32, tag: u32, words: &[u32]) -> Result<Reply> {
        self.run(station, Request::Call(tag, words))
    }
}

fn pieces(address: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(address), |at| Some(at.saturating_add(MAX_WORDS as u32)))
}
