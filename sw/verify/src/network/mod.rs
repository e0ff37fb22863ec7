//! Checked traffic on a network, with faults. What has arrived is read from the stations' memories.

mod curve;
mod hosts;
mod ledger;
mod message;
#[cfg(test)]
mod tests;

use anyhow::{Result, ensure};
use rand::{Rng, seq::IteratorRandom};
use troop_backend::{Backend, NETWORKED, Request};
use troop_net::{Cluster, Diagnosis, Fault, Faults};
use troop_spec::net::{Status, Topology};

use self::hosts::Hosts;
pub use self::{
    curve::Curve,
    ledger::Report,
    message::{Mix, Pattern},
};
use crate::dice;

/// What to send.
#[derive(Clone, Debug)]
pub struct Traffic {
    /// How many messages, of 1 to 64 words each.
    pub messages: u64,
    /// Between which stations.
    pub pattern: Pattern,
    /// Of which operations.
    pub mix: Mix,
    /// The bytes a clock that each station offers; or all that its host can.
    pub load: Option<f64>,
    /// What is wrong with the network.
    pub faults: Vec<Fault>,
    /// Chooses the messages and the noise.
    pub seed: u64,
}

impl Traffic {
    /// Uniform, mixed traffic at full load on a sound network.
    pub fn new(messages: u64, seed: u64) -> Self {
        let (pattern, mix) = (Pattern::Uniform, Mix::Mixed);
        Self { messages, pattern, mix, load: None, faults: Vec::new(), seed }
    }

    /// Sends it, and shows `watch` the messages done so far and the status words of their attempts.
    pub fn run(&self, cluster: &dyn Cluster, watch: impl FnMut(u64, &[Status])) -> Result<Report> {
        self.run_on(&mut Hosts::open(cluster)?, watch)
    }

    fn run_on(
        &self,
        hosts: &mut Hosts<'_>,
        mut watch: impl FnMut(u64, &[Status]),
    ) -> Result<Report> {
        let (topology, stations) = (hosts.cluster.topology(), hosts.cluster.stations());
        hosts.cluster.inject(Faults::new(topology, &self.faults, self.seed)?);
        let mut messages = message::messages(self, stations).peekable();
        let mut report = Report::default();
        while messages.peek().is_some() {
            let round = message::round(&mut messages, stations, hosts.memory_words());
            ensure!(!round.is_empty(), "the stations' memories are too small for a message");
            hosts.play(&round, &mut report, &mut watch)?;
        }
        Ok(report)
    }

    /// Runs it, and fails unless all has arrived once and the dead routers have been named.
    fn check(&self, backend: &Backend, topology: Topology) -> Result<Report> {
        let cluster = troop_backend::cluster(backend, topology, &Request::new(NETWORKED))?;
        let mut diagnosis = Diagnosis::new(topology);
        let report =
            self.run(&*cluster, |_, statuses| diagnosis.extend(statuses.iter().copied()))?;
        let suspects = Vec::from_iter(diagnosis.suspects().into_iter().map(Fault::Dead));
        let dead = self.faults.iter().filter(|fault| matches!(fault, Fault::Dead(_)));
        ensure!(
            report.delivered == self.messages && report.is_sound() && dead.eq(&suspects),
            "{self:?} on {} stations:\n{report}\n{diagnosis}",
            topology.stations()
        );
        Ok(report)
    }
}

pub(crate) fn suite(seed: u64) -> Result<()> {
    let (topology, mut dice) = (Topology::new(16)?, dice(seed));
    let dead = topology.routers().choose(&mut dice).map(Fault::Dead);
    let noise = Some(Fault::Noise(0.001));
    let faults = [dead, noise].into_iter().flatten().filter(|_| dice.random()).collect();
    Traffic { faults, ..Traffic::new(300, seed) }.check(&Backend::Verilator, topology).map(drop)
}
