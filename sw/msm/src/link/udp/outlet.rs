//! The writer's end.

use std::{
    io::ErrorKind,
    net::UdpSocket,
    os::fd::AsRawFd,
    time::{Duration, Instant},
};

use bytemuck::Zeroable;

use super::{
    WINDOW,
    datagram::{Ack, BODY_WORDS, Datagram, Kept, Kind},
    open,
};
use crate::{
    Result,
    link::Outlet,
    os::{Rest, Shared, nonce},
    protocol::{Done, Lost, Sign, Write},
    settings::End,
};

/// In microseconds: how long a wait keeps its core; the least and the most before a datagram is sent
/// again; and the time between hellos.
const SPIN: u64 = 50;
const TIMEOUTS: [u64; 2] = [200, 100_000];
const HELLOS: u64 = 50_000;

#[derive(Clone, Copy, Zeroable)]
struct Stream {
    /// The latest. Its ticket is 0 until a hello has been answered.
    ack: Ack,
    /// The number of the datagram that is being filled.
    next: u32,
    /// A stream has ended since anyone was last told.
    broken: bool,
    /// In microseconds: when something was last sent, and when the wait for an answer began.
    sent: u64,
    asked: u64,
    round_trip: u64,
    /// That wait began with a sending, and so can be timed.
    is_timed: bool,
    repeats: u32,
    window: [Kept; WINDOW as usize],
}

pub struct WriterEnd {
    socket: UdpSocket,
    stream: Shared<Stream>,
    datagram: Datagram,
    born: Instant,
    patience: u64,
}

impl Stream {
    fn flying(&self) -> u32 {
        self.next.wrapping_sub(self.ack.expected)
    }

    fn end(&mut self) {
        self.broken |= self.ack.ticket != 0;
        (self.ack, self.next, self.repeats) = (Ack { nonce: nonce(), ..Ack::zeroed() }, 0, 0);
        self.window[0].len = 0;
    }

    /// A datagram has been acknowledged. Loss and a late look both lengthen a wait, so the shortest
    /// says most: the estimate falls at once, and rises slowly.
    fn advance(&mut self, now: u64) {
        if std::mem::take(&mut self.is_timed) {
            let most = if self.round_trip == 0 { u64::MAX } else { self.round_trip * 9 / 8 + 1 };
            self.round_trip = most.min(now - self.asked);
        }
        (self.asked, self.repeats) = (now, 0);
    }

    fn timeout(&self) -> u64 {
        // Loss is no sign of a crowded link until it has struck several times running.
        ((2 * self.round_trip).max(TIMEOUTS[0]) << (self.repeats / 4).min(10)).min(TIMEOUTS[1])
    }
}

impl WriterEnd {
    pub fn new(ends: &[End; 2], patience: Duration) -> Result<Self> {
        let mut stream = Shared::<Stream>::new(1)?;
        stream[0].end();
        let (socket, patience) = (open(ends)?, patience.as_micros() as u64);
        Ok(Self { socket, stream, datagram: Datagram::new(), born: Instant::now(), patience })
    }

    fn now(&self) -> u64 {
        HELLOS + self.born.elapsed().as_micros() as u64
    }

    /// Sends a datagram of the window, or a hello. Any failure but a refusal is as good as a loss.
    fn send(&mut self, number: Option<u32>, now: u64) {
        let stream = &mut self.stream[0];
        let outcome = match number.map(|number| &stream.window[(number % WINDOW) as usize]) {
            Some(Kept { len, words }) => {
                self.datagram.send(&self.socket, Kind::Data, &words[..*len])
            }
            None => self.datagram.send(&self.socket, Kind::Hello, &[stream.ack.nonce]),
        };
        stream.sent = now;
        if outcome.is_err_and(|cause| cause.kind() == ErrorKind::ConnectionRefused) {
            stream.end();
        }
    }

    /// The datagram that is being filled, with its first two words.
    fn filling(&mut self) -> &mut Kept {
        let Stream { ack, next, window, .. } = &mut self.stream[0];
        let kept = &mut window[(*next % WINDOW) as usize];
        if kept.len == 0 {
            (kept.words[0], kept.words[1], kept.len) = (ack.ticket, *next, 2);
        }
        kept
    }

    /// Sends that one. One place in the window stays free for the next.
    fn seal(&mut self) {
        let (now, stream) = (self.now(), &mut self.stream[0]);
        if stream.flying() == 0 {
            (stream.asked, stream.repeats, stream.is_timed) = (now, 0, true);
        }
        let number = stream.next;
        stream.next = number.wrapping_add(1);
        stream.window[(stream.next % WINDOW) as usize].len = 0;
        self.send(Some(number), now);
    }

    /// Takes one datagram. It is an error if nobody has the port, and false if none has come.
    fn hear(&mut self) -> std::result::Result<bool, Lost> {
        let stream = &mut self.stream[0];
        match self.datagram.receive(&self.socket) {
            Ok(Some((Kind::Ack, body))) => {
                let (own, flying) = (stream.ack, stream.flying());
                let is_news = |ack: &Ack| {
                    ack.nonce == own.nonce
                        && [0, ack.ticket].contains(&own.ticket)
                        && ack.expected.wrapping_sub(own.expected) <= flying
                };
                if let Some(ack) = bytemuck::try_pod_read_unaligned(bytemuck::cast_slice(body))
                    .ok()
                    .filter(is_news)
                {
                    stream.ack = ack;
                    if ack.expected != own.expected {
                        let now = self.now();
                        self.stream[0].advance(now);
                    }
                }
            }
            Ok(Some((Kind::Refusal, &[ticket]))) if ticket == stream.ack.ticket => {
                stream.end();
                self.send(None, self.now());
            }
            Ok(Some((Kind::Nudge, _))) if stream.ack.ticket == 0 => self.send(None, self.now()),
            // It may be stale, so let the reader check an empty datagram.
            Ok(Some((Kind::Nudge, &[ticket])))
                if ticket != stream.ack.ticket && stream.flying() == 0 =>
            {
                self.filling();
                self.seal();
            }
            Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => {
                stream.end();
                return Err(Lost);
            }
            Err(_) => return Ok(false),
            Ok(_) => {}
        }
        Ok(true)
    }

    fn repeat(&mut self, now: u64) {
        let stream = &mut self.stream[0];
        let (Ack { ticket, expected, early, .. }, flying) = (stream.ack, stream.flying());
        if ticket == 0 && now - stream.sent >= HELLOS {
            self.send(None, now);
        } else if flying > 0 && now - stream.asked > self.patience {
            stream.end();
        } else if flying > 0 && now - stream.sent >= stream.timeout() {
            stream.repeats += 1;
            for ahead in (0..flying).filter(|ahead| early >> ahead & 1 == 0) {
                if self.stream[0].ack.ticket == ticket {
                    self.send(Some(expected.wrapping_add(ahead)), now);
                }
            }
        }
    }

    /// Whether, within `wait`, there is a ticket and at most `most` datagrams are on their way.
    fn await_room(&mut self, most: u32, wait: Duration) -> std::result::Result<bool, Lost> {
        let mut since = None;
        loop {
            let stream = &mut self.stream[0];
            if std::mem::take(&mut stream.broken) {
                return Err(Lost);
            }
            if stream.ack.ticket != 0 && stream.flying() <= most {
                return Ok(true);
            }
            if self.hear().inspect_err(|_| self.stream[0].broken = false)? {
                continue;
            }
            let now = self.now();
            let waited = now - *since.get_or_insert(now);
            self.repeat(now);
            if u128::from(waited) >= wait.as_micros() {
                return Ok(false);
            } else if waited > SPIN {
                let due = (self.stream[0].sent + self.stream[0].timeout()).saturating_sub(now);
                Rest {
                    time: Duration::from_micros(due.max(SPIN)),
                    socket: Some(self.socket.as_raw_fd()),
                }
                .take();
            }
        }
    }
}

impl Write for WriterEnd {
    fn write(&mut self, mut at: usize, mut words: &[u32]) -> Done {
        while !words.is_empty() {
            let Kept { len, words: body } = self.filling();
            let Some(room @ 1..) = BODY_WORDS.checked_sub(*len + 2) else {
                self.push()?;
                continue;
            };
            let (part, rest) = words.split_at(room.min(words.len()));
            (body[*len], body[*len + 1]) = (at as u32, part.len() as u32);
            body[*len + 2..][..part.len()].copy_from_slice(part);
            *len += 2 + part.len();
            (at, words) = (at + part.len(), rest);
        }
        Ok(())
    }
}

impl Outlet for WriterEnd {
    fn push(&mut self) -> Done {
        let stream = &self.stream[0];
        if stream.window[(stream.next % WINDOW) as usize].len > 0 {
            self.await_room(WINDOW - 2, Duration::MAX)?;
            self.seal();
        }
        if std::mem::take(&mut self.stream[0].broken) { Err(Lost) } else { Ok(()) }
    }

    fn lags(&self) -> bool {
        true
    }

    fn look(&mut self, wait: Duration) -> std::result::Result<Option<Sign>, Lost> {
        Ok(self.await_room(0, wait)?.then(|| self.stream[0].ack.sign))
    }

    fn service(&mut self) -> Rest {
        (0..2 * WINDOW).find(|_| !matches!(self.hear(), Ok(true)));
        self.repeat(self.now());
        Rest::millis(5)
    }
}
