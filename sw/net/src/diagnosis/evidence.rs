//! What attempts have met on each link, and how much a difference between links means.

use std::ops::Sub;

use troop_spec::net::{Outcome, Socket};

use super::Part;

/// A link, with the outcomes at its end of the attempts that took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    pub start: Socket,
    pub end: Socket,
    pub tally: Tally,
}

impl Link {
    /// The router or station that it leads to.
    pub fn target(&self) -> Part {
        match self.end {
            Socket::Router(router, _) => Part::Router(router),
            Socket::Station(station, _) => Part::Station(station),
        }
    }

    /// The start of the other link that its attempts might as well have taken.
    pub fn sibling(&self) -> Socket {
        match self.start {
            Socket::Station(station, port) => Socket::Station(station, port ^ 1),
            Socket::Router(router, output) => Socket::Router(router, output ^ 1),
        }
    }
}

/// Counts of attempts. One that is blocked has had a sound answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub visits: u64,
    pub corrupt: u64,
    pub silent: u64,
}

impl Tally {
    pub fn of<'a>(links: impl Iterator<Item = &'a Link>) -> Self {
        links.fold(Self::default(), |sum, Link { tally, .. }| Self {
            visits: sum.visits + tally.visits,
            corrupt: sum.corrupt + tally.corrupt,
            silent: sum.silent + tally.silent,
        })
    }

    pub fn count(&mut self, outcome: Outcome) {
        self.visits += 1;
        self.corrupt += u64::from(outcome == Outcome::Corrupt);
        self.silent += u64::from(outcome == Outcome::Silent);
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            visits: self.visits - other.visits,
            corrupt: self.corrupt - other.corrupt,
            silent: self.silent - other.silent,
        }
    }
}

/// What counts as a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// No answer.
    NoAnswer,
    /// No answer, or a wrong one.
    Damage,
}

impl Symptom {
    pub fn cases(self, tally: Tally) -> u64 {
        tally.silent + if self == Self::Damage { tally.corrupt } else { 0 }
    }

    pub fn rate(self, tally: Tally) -> f64 {
        self.cases(tally) as f64 / tally.visits.max(1) as f64
    }

    /// The logarithm of the likelihood ratio for `own`'s having a higher rate than `others`, against their
    /// sharing one. It is half the statistic of a G-test.
    pub fn odds(self, own: Tally, others: Tally) -> f64 {
        let fit = |cases: u64, visits: u64| -> f64 {
            let counts = [cases, visits - cases].into_iter().filter(|&count| count > 0);
            counts.map(|count| count as f64 * (count as f64 / visits as f64).ln()).sum()
        };
        if self.rate(own) <= self.rate(others) {
            return 0.0;
        }
        let (a, b) = (self.cases(own), self.cases(others));
        fit(a, own.visits) + fit(b, others.visits) - fit(a + b, own.visits + others.visits)
    }
}
