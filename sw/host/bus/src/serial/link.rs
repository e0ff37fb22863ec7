//! Keeps frames flowing, and finds its way back when one is lost.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use troop_spec::line::{ASK, BAUD_RATES, CLAIM, FLAG, NUMBERS, SEAL, SILENCE};

use super::{
    Failure,
    cut::{MOST_WORDS, Place, Share, choice_before},
    frame,
    overrun::{Caution, SMALL_WORDS, fits_the_adapter},
    tty::Tty,
};
use crate::Burst;

/// The frames in flight at most: under half of all numbers, and 25 ms of writes at 3 Mbaud.
const WINDOW_FRAMES: usize = 60;
/// The frames in flight move this many times the words of a full frame at most.
const WINDOW_SHARES: usize = 12;
/// The flags that follow a pause, in which the bridge may have turned plain. If the first is changed
/// into a command, the others make a request that it refuses.
const PREAMBLE: usize = 8;

/// How long the line may be quiet before the bridge is asked, at least and at most.
const MIN_TIMEOUT: Duration = Duration::from_millis(50);
const MAX_TIMEOUT: Duration = Duration::from_secs(1);
/// When to give up on a line that is quiet, and on one that is not.
const DEAD: Duration = Duration::from_secs(4);
const HOPELESS: Duration = Duration::from_secs(10);
/// No adapter's round trip is longer. Where one is, as to a simulated netlist, those two times grow
/// in proportion, since a full frame goes unanswered for some forty round trips.
const ROUND_TRIP: Duration = Duration::from_millis(25);

/// A frame that has been sent and not confirmed.
struct Flying {
    tag: u8,
    share: Share,
    /// The adapter had room for its reply, behind all that were owed when it was sent.
    sheltered: bool,
}

/// How far a transfer has come.
struct Progress {
    /// All before this is done.
    done: Place,
    /// The node to choose again before going on.
    choice: Option<u32>,
    flying: VecDeque<Flying>,
}

pub(super) struct Link {
    pub baud: u32,
    pub repairs: u64,
    pub round_trips: u64,
    tty: Tty,
    received: Vec<u8>,
    /// The number of the next frame; unknown after a failure.
    number: Option<u8>,
    tag: u8,
    /// The words in a full frame. Noise shrinks it, so that some frames still get through.
    words: usize,
    caution: Caution,
    timeout: Duration,
    /// How many times [`ROUND_TRIP`] the answer to the claim took, and at least one.
    slowness: f32,
    /// The bytes of replies that the bridge may yet have to send. It has no room to hold more than a
    /// frame meanwhile, so the next frame waits behind as many flags.
    owed: usize,
    last_sent: Instant,
    last_heard: Instant,
    last_advance: Instant,
    /// The questions asked since then.
    questions: u32,
}

impl Link {
    /// Finds the bridge's rate, and starts the numbering of frames.
    pub fn claim(mut tty: Tty) -> Result<Self, Failure> {
        // Only silence ends a request that an earlier program left unfinished.
        let (start, mut stale) = (Instant::now(), Vec::new());
        while tty.receive(&mut stale, SILENCE.mul_f32(1.2))? && start.elapsed() < DEAD {
            stale.clear();
        }
        let now = Instant::now();
        let mut link = Self {
            baud: 0,
            repairs: 0,
            round_trips: 0,
            tty,
            received: Vec::new(),
            number: Some(0),
            tag: std::process::id() as u8,
            words: MOST_WORDS,
            caution: Caution::default(),
            timeout: MIN_TIMEOUT,
            slowness: 1.0,
            owed: 0,
            last_sent: start,
            last_heard: now,
            last_advance: now,
            questions: 0,
        };
        for timeout in [1, 1, 1, 1, 2, 2, 4, 8].map(|times| times * MIN_TIMEOUT) {
            for baud in BAUD_RATES {
                if link.tty.set_baud(baud) && link.answers_claim(timeout)? {
                    return Ok(Self { baud, received: Vec::new(), ..link });
                }
            }
        }
        // A slow simulation may still be working through all that.
        link.baud = BAUD_RATES[BAUD_RATES.len() - 1];
        match (link.answers_claim(MAX_TIMEOUT)?, link.last_heard == now) {
            (true, _) => Ok(Self { received: Vec::new(), ..link }),
            (false, true) => Err(Failure::Nobody),
            (false, false) => Err(Failure::Babble),
        }
    }

    fn answers_claim(&mut self, timeout: Duration) -> Result<bool, Failure> {
        let tag = self.ask(CLAIM)?;
        self.received.clear();
        while self.hear(timeout)? && self.last_sent.elapsed() < 2 * timeout {
            if frame::answer(&self.received, tag).is_some() {
                break;
            }
        }
        let round_trip = self.last_sent.elapsed().min(MAX_TIMEOUT);
        self.slowness = round_trip.div_duration_f32(ROUND_TRIP).max(1.0);
        Ok(frame::answer(&self.received, tag) == Some(0))
    }

    /// `watcher` is told how many of the bursts are done.
    pub fn transfer(
        &mut self,
        bursts: &mut [Burst<'_>],
        watcher: &mut dyn FnMut(usize),
    ) -> Result<(), Failure> {
        let done = Place::default().settled(bursts);
        let mut progress = Progress { done, choice: None, flying: VecDeque::new() };
        self.last_heard = Instant::now();
        self.advanced();
        let mut number = match self.number.take() {
            Some(number) => number,
            None => self.settle(&mut progress, bursts)?,
        };
        let mut has_waited = true;
        while progress.done.burst < bursts.len() {
            let sent = self.launch(number, &mut progress, bursts)?;
            self.round_trips += u64::from(sent && has_waited);
            has_waited = !sent;
            number = (number + u8::from(sent)) % NUMBERS;
            let heard = self.hear(if sent { Duration::ZERO } else { self.timeout })?;
            if !self.confirm(&mut progress, bursts) || !(sent || heard) {
                let expected = self.settle(&mut progress, bursts)?;
                let refused = usize::from(number.wrapping_sub(expected) % NUMBERS);
                self.rewind(refused, &mut progress, bursts)?;
                number = expected;
            }
            watcher(progress.done.burst);
        }
        self.number = Some(number);
        Ok(())
    }

    fn send(&mut self, head: u8, requests: &[u8]) -> Result<(), Failure> {
        // At the slowest rate a frame takes 11 ms, which must not pass for a pause.
        let paused = head >= NUMBERS || self.last_sent.elapsed() > SILENCE / 2;
        // The two ends' rates may differ a little.
        let flags = self.owed + self.owed.div_ceil(32);
        let mut wire = vec![FLAG; if paused { flags.max(PREAMBLE) } else { flags }];
        frame::encode(head, requests, &mut wire);
        (self.owed, self.last_sent) = (0, Instant::now());
        self.tty.send(&wire)
    }

    fn hear(&mut self, timeout: Duration) -> Result<bool, Failure> {
        let heard = self.tty.receive(&mut self.received, timeout)?;
        if heard {
            self.last_heard = Instant::now();
        }
        Ok(heard)
    }

    fn advanced(&mut self) {
        (self.last_advance, self.questions) = (Instant::now(), 0);
    }

    fn ask(&mut self, head: u8) -> Result<u8, Failure> {
        // The time alone proves nothing, since this process may have been suspended.
        self.questions += u32::from(head == ASK);
        let [dead, hopeless] = [DEAD, HOPELESS].map(|time| time.mul_f32(self.slowness));
        if self.questions > 4 && self.last_heard.elapsed() > dead {
            return Err(Failure::Silent);
        }
        if self.questions > 4 && self.last_advance.elapsed() > hopeless {
            return Err(Failure::Noisy(hopeless.as_secs()));
        }
        self.tag = self.tag.wrapping_add(1);
        self.send(head, &frame::question(self.tag)).map(|()| self.tag)
    }

    /// Sends one more frame, if there is one that may go now.
    fn launch(&mut self, number: u8, at: &mut Progress, bursts: &[Burst]) -> Result<bool, Failure> {
        let shares = || at.flying.iter().map(|frame| &frame.share);
        let bytes: usize = shares().map(|share| share.requests.len() + share.read_bytes()).sum();
        if at.flying.len() >= WINDOW_FRAMES || bytes >= WINDOW_SHARES * 4 * self.words {
            return Ok(false);
        }
        let next = |words| {
            let mut share = match shares().next_back() {
                Some(last) => Share::new(last.end, None),
                None => Share::new(at.done, at.choice),
            };
            share.fill(bursts, words, shares().find_map(|share| Some(share.reads.first()?.0)));
            share
        };
        let mut share = next(self.words);
        let needs_shelter = self.caution.is_on() || share.fifo(bursts).is_some();
        if needs_shelter {
            share = next(self.words.min(SMALL_WORDS));
        }
        let sheltered = fits_the_adapter(shares().chain([&share]));
        // An earlier reply may have been overrun already, which would take this one down with it.
        let is_safe = sheltered && at.flying.iter().all(|frame| frame.sheltered);
        if share.requests.is_empty() || needs_shelter && !is_safe {
            return Ok(false);
        }
        self.tag = self.tag.wrapping_add(1);
        self.send(number, &[&share.requests[..], &[SEAL, self.tag]].concat())?;
        self.owed = share.read_bytes();
        at.flying.push_back(Flying { tag: self.tag, share, sheltered });
        Ok(true)
    }

    /// Takes the replies that have come whole. False if one is damaged.
    fn confirm(&mut self, at: &mut Progress, bursts: &mut [Burst<'_>]) -> bool {
        while let Some(Flying { tag, share, .. }) = at.flying.front() {
            let length = share.reply_bytes();
            let Some(reply) = self.received.get(..length) else { return true };
            let Some(words) = frame::unseal(reply, *tag) else { return false };
            share.deliver(words, bursts);
            (at.done, at.choice) = (share.end, None);
            at.flying.pop_front();
            self.received.drain(..length);
            self.caution.confirm(length);
            self.advanced();
            self.words = (self.words + 1 + self.words / 16).min(MOST_WORDS);
            self.timeout = self.timeout.mul_f32(0.99).max(MIN_TIMEOUT);
        }
        self.owed = 0;
        true
    }

    /// Asks until the bridge says which number it expects. The line keeps order, so by then nothing
    /// is in flight either way. Replies that were only late are confirmed meanwhile.
    fn settle(&mut self, at: &mut Progress, bursts: &mut [Burst<'_>]) -> Result<u8, Failure> {
        let (mut tag, mut timeout) = (self.ask(ASK)?, self.timeout);
        loop {
            let heard = self.hear(timeout)?;
            self.confirm(at, bursts);
            if let Some(expected) = frame::answer(&self.received, tag) {
                self.received.clear();
                return if expected < NUMBERS { Ok(expected) } else { Err(Failure::Reset) };
            }
            if !heard || self.last_sent.elapsed() > 2 * MAX_TIMEOUT {
                tag = self.ask(ASK)?;
                timeout = timeout.mul_f32(1.25).min(MAX_TIMEOUT);
            }
        }
    }

    /// Goes back to the first word that is not done, given that the last frames were `refused`.
    fn rewind(
        &mut self,
        refused: usize,
        at: &mut Progress,
        bursts: &[Burst],
    ) -> Result<(), Failure> {
        let taken = at.flying.len().checked_sub(refused).ok_or(Failure::Reset)?;
        if at.flying.is_empty() {
            self.timeout = (2 * self.timeout).min(MAX_TIMEOUT);
            return Ok(());
        }
        if at.flying.iter().any(|frame| !frame.sheltered) {
            self.caution.begin();
        }
        let shares = Vec::from_iter(at.flying.drain(..).take(taken).map(|frame| frame.share));
        if let Some(address) = shares.iter().find_map(|share| share.fifo(bursts)) {
            return Err(Failure::Unrepeatable(address));
        }
        let before = at.done;
        if let Some(&(read, _)) = shares.iter().find_map(|share| share.reads.first()) {
            let displaced = shares.iter().any(|share| share.choice > Some(read.burst));
            (at.done, at.choice) = (read, choice_before(bursts, read).filter(|_| displaced));
        } else if let Some(last) = shares.last() {
            (at.done, at.choice) = (last.end, None);
        }
        (self.repairs, self.words) = (self.repairs + 1, self.words.div_ceil(3));
        if at.done > before {
            self.advanced();
        }
        Ok(())
    }
}
