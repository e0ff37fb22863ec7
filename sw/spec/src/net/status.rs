//! The status word of one attempt.

use super::{MAX_STAGES, Router, Socket, Topology};
use crate::field::{codes, fields};

codes! {
    /// How an attempt fared at one stage, or at net-in.
    Outcome {
        /// It passed.
        Ok "ok" = 0,
        /// A router had no free output, or net-in was busy.
        Blocked "blocked" = 1,
        /// A checksum was wrong, there or on the way back from there.
        Corrupt "corrupt" = 2,
        /// Nothing came back from there.
        Silent "silent" = 3,
    }
}

fields! {
    /// The fields of a status word. Those between `outcomes` and `fail` are spare in the paper; here
    /// they record the path, so that a word can be read alone.
    status_fields {
        /// The attempt failed.
        FAIL "fail" = 0..1;
        /// The port by which it left net-out.
        PORT "port" = 1..2;
        /// For each stage, from the lowest bit, which of its two equivalent outputs it chose.
        CHOICES "choices" = 2..6;
        /// The station that it was for.
        DESTINATION "destination" = 6..14;
        /// The station that made it.
        SOURCE "source" = 14..22;
        /// Two bits for each stage from the top, then two for net-in. Those after the first that
        /// is not `ok` mean nothing.
        OUTCOMES "outcomes" = 22..32;
    }
}

const _: () = assert!(status_fields::OUTCOMES.width == 2 * (MAX_STAGES + 1));

/// A status word. It prints in hexadecimal.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Status(pub u32);

impl Status {
    /// Whether the attempt failed.
    pub fn failed(self) -> bool {
        status_fields::FAIL.is_set(self.0)
    }

    /// The station that made it.
    pub fn source(self) -> u32 {
        status_fields::SOURCE.get(self.0)
    }

    /// The station that it was for.
    pub fn destination(self) -> u32 {
        status_fields::DESTINATION.get(self.0)
    }

    /// The outcome at a stage, or at net-in if `place` is the number of stages.
    pub fn outcome(self, place: u32) -> Outcome {
        Outcome::ALL[(self.0 >> Self::shift(place) & 3) as usize]
    }

    /// The word with that outcome changed.
    pub fn with(self, place: u32, outcome: Outcome) -> Self {
        Self(self.0 & !(3 << Self::shift(place)) | outcome.code() << Self::shift(place))
    }

    /// The first place, among `stages` stages and net-in, whose outcome is not `ok`.
    pub fn trouble(self, stages: u32) -> Option<(u32, Outcome)> {
        let outcomes = (0..=stages).map(|place| (place, self.outcome(place)));
        outcomes.into_iter().find(|&(_, outcome)| outcome != Outcome::Ok)
    }

    /// The routers that the attempt is known to have reached, each with its outcome.
    pub fn path(self, topology: Topology) -> Vec<(Router, Outcome)> {
        let mut start = Socket::Station(self.source(), status_fields::PORT.get(self.0));
        let mut path = Vec::new();
        while self.source().max(self.destination()) < topology.stations()
            && path.last().is_none_or(|&(_, outcome)| outcome == Outcome::Ok)
            && let Some(Socket::Router(router, _)) = topology.follow(start)
        {
            path.push((router, self.outcome(router.stage)));
            let choice = status_fields::CHOICES.get(self.0) >> router.stage & 1;
            let direction = topology.direction(router.stage, self.destination());
            start = Socket::Router(router, 2 * direction + choice);
        }
        path
    }

    /// What happened, in words. It names the routers if the network is one of the usual three.
    pub fn explain(self, stages: u32) -> String {
        self.explain_on(stages, Topology::of_stages(stages).ok())
    }

    /// The same, with the routers of this network.
    pub fn explain_on(self, stages: u32, topology: Option<Topology>) -> String {
        let path = topology.map(|topology| self.path(topology)).unwrap_or_default();
        let place = |place: u32| match path.get(place as usize) {
            Some((router, _)) => format!("router {router}"),
            None if place == stages => "net-in".into(),
            None => format!("stage {place}"),
        };
        match self.trouble(stages).filter(|_| self.failed()) {
            Some((at, Outcome::Blocked)) if at == stages => "net-in was busy".into(),
            Some((at, Outcome::Blocked)) => format!("blocked at {}", place(at)),
            Some((at, Outcome::Corrupt)) => format!("corrupted at {}", place(at)),
            Some((at, _)) => format!("no answer from {}", place(at)),
            None if self.failed() => "failed, though no stage says why".into(),
            None if path.is_empty() => "connected".into(),
            None => {
                let routers: Vec<_> = path.iter().map(|(router, _)| router.to_string()).collect();
                format!("connected by way of {}", routers.join(" and "))
            }
        }
    }

    fn shift(place: u32) -> u32 {
        30 - 2 * place.min(MAX_STAGES)
    }
}

impl std::fmt::Debug for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#010x}", self.0)
    }
}

impl std::fmt::Display for Status {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}
