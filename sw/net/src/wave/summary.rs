//! What the attempts of a waveform add up to.

use std::{collections::BTreeSet, fmt};

use troop_spec::net::{Status, Topology};

use super::{Attempt, Waveform};
use crate::Diagnosis;

/// The attempts so far. It prints as the count of those listed, and the diagnosis of all.
#[derive(Default)]
pub struct Summary {
    listed: u64,
    failures: u64,
    net_outs: BTreeSet<usize>,
    /// The stations that have made attempts, listed or not.
    stations: BTreeSet<u32>,
    /// The first listed that failed, or else the first.
    pub(super) focus: Option<Attempt>,
    /// There are several only if net-outs are set for different stages.
    diagnoses: Vec<(Topology, Diagnosis)>,
}

impl Summary {
    /// Takes the status word of any attempt, with the network that it has crossed if that is known.
    pub fn observe(&mut self, status: Status, topology: Option<Topology>) {
        self.stations.insert(status.source());
        let Some(topology) = topology else { return };
        let place = self.diagnoses.iter().position(|it| it.0 == topology).unwrap_or_else(|| {
            self.diagnoses.push((topology, Diagnosis::new(topology)));
            self.diagnoses.len() - 1
        });
        self.diagnoses[place].1.extend([status]);
    }

    /// Counts an attempt that the user has asked to see.
    pub fn list(&mut self, attempt: Attempt) {
        if self.listed == 0 || self.failures == 0 && attempt.status.failed() {
            self.focus = Some(attempt);
        }
        self.listed += 1;
        self.failures += u64::from(attempt.status.failed());
        self.net_outs.insert(attempt.net_out);
    }

    /// Whether none is listed.
    pub fn is_empty(&self) -> bool {
        self.listed == 0
    }

    /// Only its attempts give a net-out's number, so a silent one may be any of the first stations.
    pub fn may_have(&self, waveform: &Waveform, station: u8) -> bool {
        let count = waveform.net_outs.len();
        self.stations.len() < count && usize::from(station) < count
            || self.stations.contains(&station.into())
    }

    /// The scopes of the net-outs listed, or else of all. The focus's is first, since a window has room for few.
    pub(super) fn scopes<'a>(&self, waveform: &'a Waveform) -> Vec<&'a str> {
        let is_shown = |at: &usize| self.is_empty() || self.net_outs.contains(at);
        let mut shown = Vec::from_iter((0..waveform.net_outs.len()).filter(is_shown));
        shown.sort_by_key(|&at| self.focus.is_none_or(|focus| focus.net_out != at));
        shown.into_iter().map(|at| &waveform.net_outs[at][..]).collect()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} attempts, of which {} failed", self.listed, self.failures)?;
        self.diagnoses.iter().try_for_each(|(topology, diagnosis)| {
            if self.diagnoses.len() > 1 {
                write!(f, "\nof those over {} stages:", topology.stages())?;
            }
            write!(f, "\n{diagnosis}")
        })
    }
}
