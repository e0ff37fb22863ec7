//! What a diagnosis has found, in words.

use std::fmt;

use troop_spec::net::{Router, Socket};

use super::evidence::{Symptom, Tally};

/// Something in a network that can fail. It prints as `router 1.2`, `link 5.0` or `station 9`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A router.
    Router(Router),
    /// The link that starts here.
    Link(Socket),
    /// A station's net-in.
    Station(u32),
}

impl Part {
    /// The stage, of a router.
    pub(super) fn stage(self) -> Option<u32> {
        if let Self::Router(router) = self { Some(router.stage) } else { None }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Router(router) => write!(f, "router {router}"),
            Self::Link(Socket::Station(station, port)) => write!(f, "link {station}.{port}"),
            Self::Link(Socket::Router(router, output)) => {
                write!(f, "the link from output {output} of router {router}")
            }
            Self::Station(station) => write!(f, "station {station}"),
        }
    }
}

/// One fault. It lies in one of `parts`.
#[derive(Clone, Debug)]
pub struct Finding {
    pub parts: Vec<Part>,
    pub tally: Tally,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.parts[..] {
            _ if Symptom::NoAnswer.rate(self.tally) < 0.9 => "unreliable",
            [Part::Link(_)] => "cut",
            _ => "dead",
        };
        let names = Vec::from_iter(self.parts.iter().map(Part::to_string)).join(" or ");
        let (failures, visits) = (Symptom::Damage.cases(self.tally), self.tally.visits);
        write!(
            f,
            "{names} is {state}: it failed {failures} of the {visits} attempts that reached it"
        )
    }
}

/// The outcome of a [`Diagnosis`](super::Diagnosis). Its last line names a culprit and nothing else, or
/// says that there is none, or that the evidence does not decide.
#[derive(Clone, Debug)]
pub struct Verdict {
    certain: Vec<Finding>,
    uncertain: Vec<Finding>,
    /// No finding covers some link on which nothing has ever answered.
    has_silent_link: bool,
}

impl Verdict {
    pub(super) fn new(mut findings: Vec<Finding>, has_silent_link: bool) -> Self {
        findings.sort_by_cached_key(Finding::to_string);
        let (certain, uncertain) = findings.into_iter().partition(|it| it.parts.len() == 1);
        Self { certain, uncertain, has_silent_link }
    }

    /// The parts that are faulty.
    pub fn culprits(&self) -> Vec<Part> {
        self.certain.iter().map(|finding| finding.parts[0]).collect()
    }

    /// False if something looks wrong, and the evidence does not say what.
    pub fn is_decided(&self) -> bool {
        self.uncertain.is_empty() && !(self.certain.is_empty() && self.has_silent_link)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::from_iter(self.uncertain.iter().map(Finding::to_string));
        if !self.uncertain.is_empty() {
            lines.push("the evidence does not decide which".into());
        } else if !self.is_decided() {
            lines.push("some attempts met silence, but the evidence does not decide why".into());
        } else if self.certain.is_empty() {
            lines.push("no router, link or station stands out".into());
        }
        lines.extend(self.certain.iter().map(Finding::to_string));
        f.write_str(&lines.join("\n"))
    }
}
