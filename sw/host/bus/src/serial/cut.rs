//! Cuts a transfer into frames, such that it can be taken up again after any of them.
//!
//! No write may follow an unconfirmed read, lest it change what a second reading would give. The
//! one exception is the *choice* of a node, which changes nothing else and so can be put back. That
//! lets all the nodes' memories be read in one round trip.

use troop_spec::{
    line::{FRAME_BYTES, READ, READ_FIXED, WRITE, WRITE_FIXED},
    map::{
        ape::NODE,
        header::{MAX_STATIONS, on_board},
        net::net_out::NO_DATA,
    },
};

use super::frame::SEAL_BYTES;
use crate::{Burst, Step};

/// The most words in a request, and in a frame.
pub(super) const MOST_WORDS: usize = u8::MAX as usize;
/// A command, a count and an address.
const HEADER_BYTES: usize = 6;
/// What a frame has for requests beside its seal.
const ROOM: usize = FRAME_BYTES - 2;

/// A word of a transfer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub burst: usize,
    pub word: usize,
}

/// One frame's share of a transfer.
#[derive(Debug, Default)]
pub(super) struct Share {
    pub requests: Vec<u8>,
    /// The first word and the count of each read.
    pub reads: Vec<(Place, usize)>,
    /// The last burst that chooses a node.
    pub choice: Option<usize>,
    /// Where the next share begins.
    pub end: Place,
}

fn parts(burst: &Burst<'_>) -> (u32, Step, usize) {
    match burst {
        Burst::Read(address, step, words) => (*address, *step, words.len()),
        Burst::Write(address, step, words) => (*address, *step, words.len()),
    }
}

fn chosen(burst: &Burst<'_>) -> Option<u32> {
    match burst {
        Burst::Write(address, _, [node]) if *address == NODE.address => Some(*node),
        _ => None,
    }
}

/// The node that is chosen at `place`, if the transfer's last write before it is that choice.
pub(super) fn choice_before(bursts: &[Burst<'_>], place: Place) -> Option<u32> {
    bursts[..place.burst].iter().rfind(|burst| matches!(burst, Burst::Write(..))).and_then(chosen)
}

impl Place {
    /// This word, or if its burst has ended, the next that there is.
    pub fn settled(mut self, bursts: &[Burst<'_>]) -> Self {
        while bursts.get(self.burst).is_some_and(|burst| self.word >= parts(burst).2) {
            self = Self { burst: self.burst + 1, word: 0 };
        }
        self
    }
}

impl Share {
    /// An empty share that begins at `start`; or one that first chooses a node again.
    pub fn new(start: Place, choice: Option<u32>) -> Self {
        let mut share = Self { end: start, ..Self::default() };
        if let Some(node) = choice {
            share.request(WRITE, NODE.address, 1, &[node]);
        }
        share
    }

    fn request(&mut self, command: u8, address: u32, count: usize, words: &[u32]) {
        self.requests.extend([command, count as u8]);
        self.requests.extend([address / 4].iter().chain(words).flat_map(|word| word.to_be_bytes()));
    }

    /// Takes up to `words` more words. `unconfirmed` is the first read of earlier shares that is.
    pub fn fill(&mut self, bursts: &[Burst<'_>], mut words: usize, unconfirmed: Option<Place>) {
        while let Some(burst) = bursts.get(self.end.burst) {
            let Some(room) = ROOM.checked_sub(self.requests.len() + HEADER_BYTES) else { return };
            let (at, (base, step, length)) = (self.end, parts(burst));
            let (address, fixed) = (step.address(base, at.word), step == Step::Fixed);
            let mut count = words.min(length - at.word);
            if let Burst::Write(_, _, values) = burst {
                let open = unconfirmed.or(self.reads.first().map(|read| read.0));
                let undoable = |read| chosen(burst).and(choice_before(bursts, read)).is_some();
                count = count.min(room / 4);
                if count == 0 || !open.is_none_or(undoable) {
                    return;
                }
                self.choice = chosen(burst).map(|_| at.burst).or(self.choice);
                let command = if fixed { WRITE_FIXED } else { WRITE };
                self.request(command, address, count, &values[at.word..][..count]);
            } else if count == 0 {
                return;
            } else {
                self.reads.push((at, count));
                self.request(if fixed { READ_FIXED } else { READ }, address, count, &[]);
            }
            words -= count;
            self.end = Place { word: at.word + count, ..at }.settled(bursts);
        }
    }

    /// The bytes of the words that it reads.
    pub fn read_bytes(&self) -> usize {
        self.reads.iter().map(|(_, count)| 4 * count).sum()
    }

    /// The same with its seal: all that the bridge sends back.
    pub fn reply_bytes(&self) -> usize {
        self.read_bytes() + SEAL_BYTES
    }

    /// Puts the words' bytes where they belong.
    pub fn deliver(&self, bytes: &[u8], bursts: &mut [Burst<'_>]) {
        let mut words = bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word));
        for &(at, count) in &self.reads {
            if let Burst::Read(_, _, into) = &mut bursts[at.burst] {
                into[at.word..][..count].iter_mut().zip(&mut words).for_each(|(to, is)| *to = is);
            }
        }
    }

    /// An address that it reads as a FIFO, or that is one however it is read.
    pub fn fifo(&self, bursts: &[Burst<'_>]) -> Option<u32> {
        self.reads.iter().find_map(|&(at, count)| {
            let (base, step, _) = parts(&bursts[at.burst]);
            let first = step.address(base, at.word);
            let mut ports = (0..MAX_STATIONS).map(|number| on_board(number, NO_DATA.address));
            match step {
                Step::Fixed => Some(base),
                Step::Next => ports.find(|port| port.wrapping_sub(first) / 4 < count as u32),
            }
        })
    }
}
