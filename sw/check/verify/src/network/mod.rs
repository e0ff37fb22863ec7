//! Checked traffic on a network, with faults. What has arrived is read from the stations' memories.

mod curve;
mod hosts;
mod message;
mod scoreboard;
#[cfg(test)]
mod tests;

use std::sync::{Arc, atomic::AtomicBool};

use anyhow::{Result, ensure};
use rand::{Rng, seq::IteratorRandom};
use troop_backend::{Backend, NETWORKED, Request};
use troop_net::{Cluster, Diagnosis, Fault, Faults};
use troop_spec::net::{Status, Topology};

use self::hosts::Hosts;
pub use self::{
    curve::Curve,
    message::{Mix, Pattern},
    scoreboard::Report,
};
use crate::seeded;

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
    /// Once this is set, the run fails as interrupted.
    pub stop: Arc<AtomicBool>,
}

impl Traffic {
    /// Uniform, mixed traffic at full load on a sound network.
    pub fn new(messages: u64, seed: u64) -> Self {
        let (pattern, mix) = (Pattern::Uniform, Mix::Mixed);
        Self { messages, pattern, mix, load: None, faults: Vec::new(), seed, stop: Arc::default() }
    }

    /// Sends it, and shows `watch` the messages done so far and the status words of their attempts.
    pub fn run(&self, cluster: &dyn Cluster, watch: impl FnMut(u64, &[Status])) -> Result<Report> {
        self.run_on(&mut Hosts::open(cluster)?, watch)
    }

    /// The same, with what those status words say of the network's parts.
    pub fn examine(
        &self,
        on: &dyn Cluster,
        mut watch: impl FnMut(u64, &[Status]),
    ) -> Result<(Report, Diagnosis)> {
        let mut diagnosis = Diagnosis::new(on.topology());
        let report = self.run(on, |done, statuses| {
            watch(done, statuses);
            diagnosis.extend(statuses.iter().copied());
        })?;
        Ok((report, diagnosis))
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
            hosts.play(&round, &self.stop, &mut report, &mut watch)?;
        }
        Ok(report)
    }

    /// Runs it on a new network, and gives what its status words say too.
    fn diagnose(&self, backend: &Backend, stations: u32) -> Result<(Report, Diagnosis)> {
        let topology = Topology::new(stations)?;
        let cluster = troop_backend::cluster(backend, topology, &Request::new(NETWORKED))?;
        self.examine(&*cluster, |_, _| {})
    }

    /// Fails unless the faulty parts are named, and no others, and all has arrived once but what was for a dead
    /// station.
    fn check(&self, backend: &Backend, stations: u32) -> Result<Report> {
        let (report, diagnosis) = self.diagnose(backend, stations)?;
        let messages = message::messages(self, stations);
        let doomed =
            messages.filter(|it| self.faults.contains(&Fault::Station(it.to))).count() as u64;
        let planted = Vec::from_iter(self.faults.iter().filter_map(|fault| fault.part()));
        let culprits = diagnosis.verdict().culprits();
        ensure!(
            (report.delivered, report.lost) == (self.messages - doomed, doomed)
                && report.corrupted + report.duplicated == 0
                && culprits.len() == planted.len()
                && planted.iter().all(|part| culprits.contains(part)),
            "{self:?} on {stations} stations:\n{report}\n{diagnosis}"
        );
        Ok(report)
    }
}

pub(crate) fn suite(seed: u64) -> Result<()> {
    let (topology, mut rng) = (Topology::new(16)?, seeded(seed));
    let dead = topology.routers().choose(&mut rng).map(Fault::Dead);
    let cut = Some(Fault::Link(rng.random_range(0..16), rng.random_range(0..2)));
    let (broken, noise) = (if rng.random() { dead } else { cut }, Some(Fault::Noise(0.001)));
    let faults = [broken, noise].into_iter().flatten().filter(|_| rng.random()).collect();
    Traffic { faults, ..Traffic::new(300, seed) }.check(&Backend::Verilator, 16).map(drop)
}
