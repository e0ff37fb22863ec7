//! The reader's end.

use std::{
    io::ErrorKind,
    net::UdpSocket,
    os::fd::AsRawFd,
    sync::atomic::AtomicU32,
    time::{Duration, Instant},
};

use bytemuck::Zeroable;

use super::{
    WINDOW,
    datagram::{Ack, BODY_WORDS, Datagram, Kept, Kind, writes},
    open,
};
use crate::{
    Result, Shape,
    link::{Inlet, Liveness},
    os::{Rest, Shared, nonce},
    protocol::{Card, Knock, Memory, Sign, Write, get},
    settings::End,
};

/// A reader that begins a frame this often *polls*, and takes the datagrams itself. To wake the thread for
/// each as well would only slow the sender, so it stops listening: for an eighth of the time that the
/// polling has lasted, and at most one rest. That is all that a writer can lose when the polling ends.
const POLLING: Duration = Duration::from_micros(250);
const REST: Rest = Rest::millis(5);

#[derive(Clone, Copy, Zeroable)]
struct Stream {
    ack: Ack,
    window: [Kept; WINDOW as usize],
}

pub struct ReaderEnd {
    socket: UdpSocket,
    card: Memory<Shared<AtomicU32>>,
    stream: Shared<Stream>,
    heard: Datagram,
    said: Datagram,
    /// The partner's host has said that nobody has its port.
    refused: bool,
    /// When the reader began to poll, and when it last did.
    polled: [Instant; 2],
}

impl ReaderEnd {
    pub fn new(ends: &[End; 2], shape: Shape) -> Result<Self> {
        let (socket, card) = (open(ends)?, Memory(Shared::new(shape.card_words())?));
        Ok(Self {
            socket,
            card,
            stream: Shared::new(1)?,
            heard: Datagram::new(),
            said: Datagram::new(),
            refused: false,
            polled: [Instant::now(); 2],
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

impl Inlet for ReaderEnd {
    fn card(&mut self) -> &mut dyn Card {
        &mut self.card
    }

    fn serve(&mut self) {
        let ([first, last], now) = (self.polled, Instant::now());
        self.polled = [if now - last < POLLING { first } else { now }, now];
        self.drain();
    }

    fn service(&mut self, calls: bool) -> (Liveness, Rest) {
        if calls {
            self.refused = false;
            self.say(Kind::Nudge, &[self.stream[0].ack.ticket]);
        }
        self.drain();
        let [first, last] = self.polled;
        let rest = match (last - first) / 8 {
            deaf if deaf > POLLING && last.elapsed() < POLLING => {
                Rest { time: deaf.min(REST.time), socket: None }
            }
            _ => Rest { socket: Some(self.socket.as_raw_fd()), ..REST },
        };
        (if self.refused { Liveness::Gone } else { Liveness::Unknown }, rest)
    }

    fn is_prompt(&self) -> bool {
        !self.refused
    }
}
