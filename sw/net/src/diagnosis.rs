//! Names a faulty router from status words alone.
//!
//! A word tells the routers that its attempt passed, and the first that failed it. Noise that is
//! everywhere fails all the routers of a stage alike, so each is judged against the rest of its stage.

use std::{collections::BTreeMap, fmt};

use troop_spec::net::{Outcome, Router, Status, Topology};

/// Fewer failures than this are no evidence.
const LEAST_FAILURES: u64 = 4;
/// How many standard deviations beyond its stage a router's failures must lie.
const DEVIATIONS: f64 = 5.0;

/// How the attempts that reached one router have fared there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Record {
    /// It passed them on.
    passed: u64,
    /// It had no free output, which is no fault.
    blocked: u64,
    /// Its report was wrong.
    corrupt: u64,
    /// It gave none.
    silent: u64,
}

impl Record {
    fn failures(self) -> u64 {
        self.corrupt + self.silent
    }

    fn visits(self) -> u64 {
        self.passed + self.blocked + self.failures()
    }
}

/// The evidence so far. It prints as a verdict, a line for each suspect.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    topology: Topology,
    records: BTreeMap<Router, Record>,
}

impl Diagnosis {
    /// With no evidence.
    pub fn new(topology: Topology) -> Self {
        Self { topology, records: BTreeMap::new() }
    }

    /// The routers that fail far more often than the others of their stage.
    pub fn suspects(&self) -> Vec<Router> {
        let is_suspect = |&(router, own): &(&Router, &Record)| {
            let peers = self.records.iter().filter(|(other, _)| other.stage == router.stage);
            // The better half of the stage, so that two faults do not excuse each other.
            let mut rates: Vec<_> = peers
                .filter(|(other, _)| *other != router)
                .map(|(_, it)| it.failures() as f64 / it.visits() as f64)
                .collect();
            rates.sort_by(f64::total_cmp);
            let usual = rates.get(rates.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
            let expected = usual * own.visits() as f64;
            let excess = own.failures() as f64 - 1.5 * expected;
            own.failures() >= LEAST_FAILURES
                && (excess > DEVIATIONS * (expected + 1.0).sqrt() || own.silent == own.visits())
        };
        self.records.iter().filter(is_suspect).map(|(router, _)| *router).collect()
    }
}

impl Extend<Status> for Diagnosis {
    fn extend<T: IntoIterator<Item = Status>>(&mut self, statuses: T) {
        for (router, outcome) in statuses.into_iter().flat_map(|it| it.path(self.topology)) {
            let record = self.records.entry(router).or_default();
            *match outcome {
                Outcome::Ok => &mut record.passed,
                Outcome::Blocked => &mut record.blocked,
                Outcome::Corrupt => &mut record.corrupt,
                Outcome::Silent => &mut record.silent,
            } += 1;
        }
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdicts = self.suspects().into_iter().map(|router| {
            let record = self.records[&router];
            let (failures, visits) = (record.failures(), record.visits());
            let state = if 10 * record.silent >= 9 * visits { "dead" } else { "unreliable" };
            format!("router {router} is {state}: it failed {failures} of the {visits} attempts that reached it")
        });
        match verdicts.collect::<Vec<_>>() {
            verdicts if verdicts.is_empty() => f.write_str("no router stands out"),
            verdicts => f.write_str(&verdicts.join("\n")),
        }
    }
}
