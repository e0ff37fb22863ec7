//! What travels: little-endian words, of which the first is the kind and the last a CRC-32 of the rest.

use std::{io, net::UdpSocket};

use bytemuck::{Pod, Zeroable};

use crate::protocol::{Sign, VERSION};

/// The words between those two, at most. With them, a datagram fits any usual link.
pub const BODY_WORDS: usize = 298;

/// The kinds, each with its body.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// From the writer: a nonce.
    Hello = 1,
    /// From the writer: its ticket, a number, and then writes, each an address, a count and the words.
    Data,
    /// From the reader: an [`Ack`].
    Ack,
    /// From the reader: a ticket that is void.
    Refusal,
    /// From the reader, which is there: the ticket that it honours.
    Nudge,
}

impl Kind {
    fn word(self) -> u32 {
        u32::from_le_bytes([b'M', b'S', VERSION as u8, self as u8])
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Ack {
    /// The hello that the ticket answers.
    pub nonce: u32,
    pub ticket: u32,
    /// The number of the next datagram to take effect, and a bit for each from there that has come.
    pub expected: u32,
    pub early: u32,
    pub sign: Sign,
}

/// Room for a datagram, and for a word more, which shows one that is too long.
#[derive(Zeroable)]
pub struct Datagram([u32; BODY_WORDS + 3]);

fn checksum(words: &[u32]) -> u32 {
    crc32fast::hash(bytemuck::cast_slice(words)).to_le()
}

impl Datagram {
    pub fn send(&mut self, socket: &UdpSocket, kind: Kind, body: &[u32]) -> io::Result<()> {
        let end = 1 + body.len();
        self.0
            .iter_mut()
            .zip([kind.word()].iter().chain(body))
            .for_each(|(to, word)| *to = word.to_le());
        self.0[end] = checksum(&self.0[..end]);
        socket.send(bytemuck::cast_slice(&self.0[..=end])).map(drop)
    }

    /// The next one that has come; none if it is malformed.
    pub fn receive(&mut self, socket: &UdpSocket) -> io::Result<Option<(Kind, &[u32])>> {
        let bytes = socket.recv(bytemuck::cast_slice_mut(&mut self.0))?;
        let Some((&mut sum, words)) = self.0[..bytes / 4].split_last_mut() else { return Ok(None) };
        if bytes % 4 != 0 || !(2..=1 + BODY_WORDS).contains(&words.len()) || sum != checksum(words)
        {
            return Ok(None);
        }
        words.iter_mut().for_each(|word| *word = u32::from_le(*word));
        let kinds = [Kind::Data, Kind::Ack, Kind::Hello, Kind::Refusal, Kind::Nudge];
        Ok(kinds.into_iter().find(|kind| kind.word() == words[0]).map(|kind| (kind, &words[1..])))
    }
}

/// A datagram's body, kept in a window.
#[derive(Clone, Copy, Zeroable)]
pub struct Kept {
    pub len: usize,
    pub words: [u32; BODY_WORDS],
}

/// The writes in the rest of a body, each with its address; none for one that is cut short.
pub fn writes(mut rest: &[u32]) -> impl Iterator<Item = Option<(usize, &[u32])>> {
    std::iter::from_fn(move || {
        let (&at, after) = rest.split_first()?;
        let write =
            after.split_first().and_then(|(&count, after)| after.split_at_checked(count as usize));
        rest = write.map_or(&[], |(_, after)| after);
        Some(write.map(|(words, _)| (at as usize, words)))
    })
}
