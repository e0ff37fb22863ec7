//! The reader's end.

use std::{io::ErrorKind, net::UdpSocket, os::fd::AsRawFd, sync::atomic::AtomicU32};

use bytemuck::Zeroable;

use super::{
    WINDOW,
    datagram::{Ack, BODY_WORDS, Datagram, Kept, Kind, writes},
    open,
};
use crate::{
    Result, Shape,
    link::{Hearsay, Inlet},
    os::{Rest, Shared, nonce},
    protocol::{Card, Knock, Memory, Sign, Write, get},
    settings::End,
};

/// A reader that begins this many frames in one rest takes the datagrams itself. To wake the thread for
/// each as well would only slow the sender.
const EAGER: u32 = 256;
const REST: Rest = Rest::millis(5);

#[derive(Clone, Copy, Zeroable)]
struct Stream {
    ack: Ack,
    window: [Kept; WINDOW as usize],
}

pub struct Host {
    socket: UdpSocket,
    card: Memory<Shared<AtomicU32>>,
    stream: Shared<Stream>,
    heard: Datagram,
    said: Datagram,
    /// The partner's host has said that nobody has its port.
    refused: bool,
    frames: u32,
}

impl Host {
    pub fn new(ends: &[End; 2], shape: Shape) -> Result<Self> {
        let (socket, card) = (open(ends)?, Memory(Shared::new(shape.card_words())?));
        Ok(Self {
            socket,
            card,
            stream: Shared::new(1)?,
            heard: Datagram::new(),
            said: Datagram::new(),
            refused: false,
            frames: 0,
        })
    }

    fn say(&mut self, kind: Kind, body: &[u32]) {
        let outcome = self.said.send(&self.socket, kind, body);
        self.refused |= outcome.is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused);
    }

    /// Takes what has come, but not for ever, and answers it.
    fn drain(&mut self) {
        let (mut owes_ack, mut void) = (false, None);
        for _ in 0..2 * WINDOW {
            let Stream { ack, window } = &mut self.stream[0];
            match self.heard.receive(&self.socket) {
                Ok(Some((Kind::Hello, &[hello]))) => {
                    if hello != ack.nonce || ack.ticket == 0 {
                        *ack = Ack { nonce: hello, ticket: nonce(), ..Ack::zeroed() };
                    }
                    owes_ack = true;
                }
                Ok(Some((Kind::Data, &[ticket, _, ..]))) if ticket != ack.ticket || ticket == 0 => {
                    void = Some(ticket)
                }
                Ok(Some((Kind::Data, &[_, number, ref rest @ ..]))) => {
                    let end = self.card.0.len();
                    let is_within = |(at, words): (usize, &[u32])| {
                        at >= Knock::AT && at.saturating_add(words.len()) <= end
                    };
                    let ahead = number.wrapping_sub(ack.expected);
                    if ahead < WINDOW && writes(rest).all(|write| write.is_some_and(is_within)) {
                        let kept = &mut window[(number % WINDOW) as usize];
                        kept.words[..rest.len()].copy_from_slice(rest);
                        (kept.len, ack.early) = (rest.len(), ack.early | 1 << ahead);
                    }
                    while ack.early & 1 == 1 {
                        let Kept { len, words } = &window[(ack.expected % WINDOW) as usize];
                        writes(&words[..*len])
                            .flatten()
                            .for_each(|(at, words)| _ = self.card.write(at, words));
                        (ack.expected, ack.early) = (ack.expected.wrapping_add(1), ack.early >> 1);
                    }
                    (owes_ack, self.refused) = (true, false);
                    // One with room to spare is the last until it has been acknowledged.
                    if ahead == 0 && rest.len() < BODY_WORDS / 2 {
                        break;
                    }
                }
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) => self.refused |= cause.kind() == ErrorKind::ConnectionRefused,
                Ok(_) => {}
            }
        }
        if owes_ack {
            let ack = Ack {
                sign: get(&mut self.card, Sign::AT).unwrap_or_default(),
                ..self.stream[0].ack
            };
            self.say(Kind::Ack, bytemuck::cast_slice(&[ack]));
        }
        void.into_iter().for_each(|ticket| self.say(Kind::Refusal, &[ticket]));
    }
}

impl Inlet for Host {
    fn card(&mut self) -> &mut dyn Card {
        &mut self.card
    }

    fn serve(&mut self) {
        self.frames = self.frames.saturating_add(1);
        self.drain();
    }

    fn tend(&mut self, calls: bool) -> (Hearsay, Rest) {
        if calls {
            self.refused = false;
            self.say(Kind::Nudge, &[self.stream[0].ack.ticket]);
        }
        self.drain();
        let rest = match std::mem::take(&mut self.frames) {
            EAGER.. => REST,
            _ => Rest { socket: Some(self.socket.as_raw_fd()), ..REST },
        };
        (if self.refused { Hearsay::Gone } else { Hearsay::Unknown }, rest)
    }

    fn is_prompt(&self) -> bool {
        !self.refused
    }
}
