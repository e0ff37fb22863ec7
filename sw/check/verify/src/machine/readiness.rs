//! When each result may be read, worked out from the latencies alone. The model holds programs to
//! the same rules by its own code, so a slip in either shows as a refused word.

use rand::Rng;
use troop_spec::isa::{MadReg, ZReg, timing::CLOCKS_PER_WORD};

use super::Coverage;
use crate::{SeededRng, pick};

pub const FAST: &str = "a fast result, at once";
pub const SLOW: &str = "a slow result, at once";
pub const DIVISION: &str = "a quotient or remainder, at once";
pub const VOTES: &str = "the votes, at once";
pub const OPERATION: &str = "an operation's result, at once";
pub const LOAD: &str = "a loaded register, at once";
pub const STORE: &str = "a stored word, at once";
#[cfg(test)]
pub const TIGHT: [&str; 7] = [FAST, SLOW, DIVISION, VOTES, OPERATION, LOAD, STORE];

/// The clock from which a result may be read, and its kind.
#[derive(Clone, Copy, Default)]
pub struct Due {
    pub clock: u32,
    pub kind: &'static str,
}

impl Due {
    /// Notes a read in the very clock that the result appears.
    pub fn read(self, now: u32, coverage: &mut Coverage) {
        coverage.extend((self.clock == now).then_some(self.kind));
    }
}

/// A file of registers.
pub struct File<const COUNT: usize>(pub [Due; COUNT]);

impl<const COUNT: usize> File<COUNT> {
    /// The registers that may be read `now`, the latest to become so first.
    pub fn readable(&self, now: u32) -> Vec<u8> {
        let mut ready: Vec<_> = (0..COUNT).filter(|&it| self.0[it].clock <= now).collect();
        ready.sort_by_key(|&it| now - self.0[it].clock);
        ready.into_iter().map(|it| it as u8).collect()
    }

    /// A register to read, as often as not among the very latest.
    pub fn source(&self, now: u32, rng: &mut SeededRng, coverage: &mut Coverage) -> u8 {
        let ready = self.readable(now);
        let among = pick(rng, &[1, 2, 2, 8, COUNT, COUNT]).min(ready.len());
        let register = if rng.random_bool(0.1) {
            rng.random_range(0..2)
        } else {
            ready[rng.random_range(0..among)]
        };
        let register = if ready.contains(&register) { register } else { 0 };
        self.0[usize::from(register)].read(now, coverage);
        register
    }
}

pub struct Readiness {
    /// The first clock of the word in hand.
    pub now: u32,
    pub z: File<{ ZReg::COUNT }>,
    pub mad: File<{ MadReg::COUNT }>,
    /// By word number.
    pub memory: Vec<Due>,
    /// `None` while there is no defined result.
    pub division: Option<Due>,
    pub votes: Option<Due>,
}

impl Readiness {
    pub fn new(node_words: u32) -> Self {
        let (z, mad) = (File([Due::default(); ZReg::COUNT]), File([Due::default(); MadReg::COUNT]));
        let memory = vec![Due::default(); node_words as usize];
        Self { now: CLOCKS_PER_WORD, z, mad, memory, division: None, votes: None }
    }

    pub fn in_words(&self, words: u32, kind: &'static str) -> Due {
        Due { clock: self.now + words * CLOCKS_PER_WORD, kind }
    }

    /// After a trap, all that was on its way is there for the next word.
    pub fn settle(&mut self) {
        let all = self.z.0.iter_mut().chain(&mut self.mad.0).chain(&mut self.memory);
        let coming = all.chain(&mut self.division).chain(&mut self.votes);
        for due in coming.filter(|due| due.clock > self.now) {
            *due = Due { clock: self.now, kind: "" };
        }
    }
}
