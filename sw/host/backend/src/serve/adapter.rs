//! The USB side of a serial adapter, with the faults of both kinds that boards have: an FTDI chip's
//! latency, and DAPLink's way of overflowing.

use std::{
    io,
    time::{Duration, Instant},
};

use super::Terminal;

const BUFFER_BYTES: usize = 512;
/// What DAPLink writes into the last of its buffer, in place of the first byte that it drops.
const OVERFLOW: &[u8] = b"<DAPLink:Overflow>\n";
/// A full packet goes at once.
const PACKET_BYTES: usize = 62;
/// Less waits for a timer of this period, which is what Linux sets for a port that asks for low latency.
const LATENCY: Duration = Duration::from_millis(1);

/// What a board's bytes pass through on their way to the host. It cannot hold the board back.
pub struct Adapter {
    held: Vec<u8>,
    /// When the timer next lets them go.
    due: Instant,
    /// The host takes nothing until then.
    stalled: Instant,
    dropped: u64,
}

impl Default for Adapter {
    fn default() -> Self {
        let now = Instant::now();
        Self { held: Vec::new(), due: now, stalled: now, dropped: 0 }
    }
}

impl Adapter {
    /// Takes a byte from the board, if there is room.
    pub fn receive(&mut self, byte: u8) {
        let free = BUFFER_BYTES - self.held.len();
        if self.held.is_empty() {
            let now = Instant::now();
            let late = now.saturating_duration_since(self.due).as_micros() % LATENCY.as_micros();
            if now > self.due {
                self.due = now + LATENCY - Duration::from_micros(late as u64);
            }
        }
        if free > OVERFLOW.len() {
            return self.held.push(byte);
        }
        self.dropped += 1;
        if free == OVERFLOW.len() {
            self.held.extend(OVERFLOW);
        }
    }

    /// Passes on what is due, as far as the host takes it. False if that is nothing.
    pub fn deliver(&mut self, host: &Terminal) -> io::Result<bool> {
        if self.held.is_empty() {
            return Ok(false);
        }
        let (now, held) = (Instant::now(), self.held.len());
        let ready = if now >= self.due { held } else { held - held % PACKET_BYTES };
        if ready == 0 || now < self.stalled {
            return Ok(false);
        }
        let taken = host.send(&self.held[..ready])?;
        self.held.drain(..taken);
        self.due = now + LATENCY;
        Ok(taken > 0)
    }

    /// How long until it has something to [deliver](Self::deliver), if it holds anything.
    pub fn until_due(&self) -> Option<Duration> {
        let due = self.due.max(self.stalled);
        (!self.held.is_empty()).then(|| due.saturating_duration_since(Instant::now()))
    }

    /// Makes the host take nothing for this long, as when its USB is busy.
    pub fn stall(&mut self, time: Duration) {
        self.stalled = Instant::now() + time;
    }

    /// The bytes for which it has had no room.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }
}
