//! Names a faulty router, link or station from status words alone.
//!
//! A word tells which links its attempt took, and what came back from the end of each. A dead router or
//! station shows on every link into it, and a cut link on that one alone. So the evidence is kept by link,
//! and the two explanations compete for it, by their likelihood.

mod evidence;
mod verdict;

use std::collections::HashMap;

use troop_spec::net::{Outcome, Router, Socket, Status, Topology, status_fields};

pub use self::verdict::{Part, Verdict};
use self::{
    evidence::{Link, Symptom, Tally},
    verdict::Finding,
};

/// The logarithm of the odds against any one part's being faulty.
const FAULT_COST: f64 = 10.0;
/// An explanation must be likelier than its rival by this logarithm, which is 20 to 1.
const MARGIN: f64 = 3.0;
/// The logarithm of the odds by which links must show more damage than their siblings.
const SIBLING_ODDS: f64 = 13.0;
/// So many visits to routers, with no damage at all, show that there is no noise.
const QUIET_VISITS: u64 = 400;
/// So many attempts show whether a cable answers.
const CABLE_VISITS: u64 = 16;

/// The evidence so far. It prints as its [`verdict`](Self::verdict).
#[derive(Clone, Debug)]
pub struct Diagnosis {
    topology: Topology,
    links: Vec<Link>,
    /// Each link's place in `links`, by its end.
    by_end: HashMap<Socket, usize>,
}

impl Diagnosis {
    /// With no evidence.
    pub fn new(topology: Topology) -> Self {
        let link = |(start, end)| Link { start, end, tally: Tally::default() };
        let links: Vec<_> = topology.links().map(link).collect();
        Self { topology, by_end: links.iter().map(|it| it.end).zip(0..).collect(), links }
    }

    /// What the evidence shows.
    pub fn verdict(&self) -> Verdict {
        let mut unexplained: Vec<_> = self.links.iter().filter(|it| it.tally.visits > 0).collect();
        let ends = self.topology.routers().map(Part::Router);
        let ends: Vec<_> = ends.chain((0..self.topology.stations()).map(Part::Station)).collect();
        let cut = unexplained.extract_if(.., |link| self.is_silent_cable(link));
        let blame =
            |link: &Link| Finding { parts: vec![Part::Link(link.start)], tally: link.tally };
        let mut findings = Vec::from_iter(cut.map(blame));
        for symptom in [Symptom::NoAnswer, Symptom::Damage] {
            // The strongest first, so that it does not hide the next.
            while let Some(best) = ends
                .iter()
                .filter_map(|&end| self.explain(end, symptom, &unexplained))
                .max_by(|a, b| a.odds.total_cmp(&b.odds))
            {
                unexplained.retain(|link| !best.links.contains(link));
                findings.extend(best.findings());
            }
        }
        Verdict::new(findings, unexplained.iter().any(|it| it.tally.silent == it.tally.visits))
    }

    /// The routers among the verdict's culprits.
    pub fn suspects(&self) -> Vec<Router> {
        let router = |part| if let Part::Router(router) = part { Some(router) } else { None };
        self.verdict().culprits().into_iter().filter_map(router).collect()
    }

    /// A cable is the only way to the station beyond it, so no other link can speak for that. It is also far
    /// likelier to fail than a net-in.
    fn is_silent_cable(&self, link: &Link) -> bool {
        let beyond = Part::Station(self.topology.stations() - 1);
        (self.topology == Topology::PAIR
            || self.topology == Topology::BOARD && link.target() == beyond)
            && link.tally.visits >= CABLE_VISITS
            && Symptom::NoAnswer.rate(link.tally) >= 0.75
    }

    /// The best account of `symptom` on the links into `end`, if it convinces.
    fn explain<'a>(&self, end: Part, symptom: Symptom, links: &[&'a Link]) -> Option<Account<'a>> {
        let stage =
            Tally::of(links.iter().copied().filter(|it| it.target().stage() == end.stage()));
        let odds = |some: &[&Link]| {
            let own = Tally::of(some.iter().copied());
            symptom.odds(own, stage - own)
        };
        let mut own: Vec<_> = links.iter().copied().filter(|it| it.target() == end).collect();
        own.sort_by(|a, b| odds(&[b]).total_cmp(&odds(&[a])));
        let (cut, odds_of_cuts) = (1..=own.len())
            .map(|count| (count, odds(&own[..count]) - count as f64 * FAULT_COST))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let odds_of_end = odds(&own) - FAULT_COST;

        let lead = odds_of_end - odds_of_cuts;
        own.truncate(if lead >= MARGIN { own.len() } else { cut });
        let account = Account { end, lead, odds: odds_of_end.max(odds_of_cuts), links: own };
        (account.odds > 0.0 && self.is_beyond_noise(&account, symptom)).then_some(account)
    }

    /// Noise seldom silences an attempt, but it damages long frames far more often than short ones, and
    /// retries bring the same frames to the same links. So damage counts only against links that have
    /// carried the same frames, or where there is no noise.
    fn is_beyond_noise(&self, account: &Account<'_>, symptom: Symptom) -> bool {
        let own = account.tally();
        match (symptom, account.end) {
            (Symptom::NoAnswer, _) => symptom.rate(own) >= 0.75,
            (Symptom::Damage, Part::Router(_)) => {
                let siblings =
                    account.links.iter().filter_map(|link| self.place_of(link.sibling()));
                let siblings = Tally::of(siblings.map(|place| &self.links[place]));
                symptom.odds(own, siblings) > SIBLING_ODDS
                    && symptom.rate(own) > 1.5 * symptom.rate(siblings)
            }
            (Symptom::Damage, _) => {
                let routers =
                    Tally::of(self.links.iter().filter(|it| it.target().stage().is_some()));
                routers.visits >= QUIET_VISITS && routers.corrupt == 0 && symptom.rate(own) >= 0.75
            }
        }
    }

    /// The place of the link from `start`. A cable carries both ports of a station, as one link.
    fn place_of(&self, start: Socket) -> Option<usize> {
        let start = match start {
            Socket::Station(station, _) if self.topology == Topology::PAIR => {
                Socket::Station(station, 0)
            }
            other => other,
        };
        self.by_end.get(&self.topology.follow(start)?).copied()
    }

    fn note(&mut self, status: Status) {
        if status.source().max(status.destination()) >= self.topology.stations() {
            return;
        }
        let mut start = Socket::Station(status.source(), status_fields::PORT.get(status.0));
        for stage in 0..=self.topology.stages() {
            let Some(place) = self.place_of(start) else { return };
            let (link, outcome) = (&mut self.links[place], status.outcome(stage));
            link.tally.count(outcome);
            let (Socket::Router(router, _), Outcome::Ok) = (link.end, outcome) else { return };
            let choice = status_fields::CHOICES.get(status.0) >> stage & 1;
            let direction = self.topology.direction(stage, status.destination());
            start = Socket::Router(router, 2 * direction + choice);
        }
    }
}

/// Why some of the links into one router or station fail.
struct Account<'a> {
    end: Part,
    links: Vec<&'a Link>,
    /// The logarithms of the odds that anything is wrong here, and that it is `end` and not the links.
    odds: f64,
    lead: f64,
}

impl Account<'_> {
    fn tally(&self) -> Tally {
        Tally::of(self.links.iter().copied())
    }

    fn findings(&self) -> Vec<Finding> {
        let (tally, link) = (self.tally(), |it: &&Link| Part::Link(it.start));
        if self.lead >= MARGIN {
            vec![Finding { parts: vec![self.end], tally }]
        } else if self.lead <= -MARGIN {
            self.links.iter().map(|it| Finding { parts: vec![link(it)], tally: it.tally }).collect()
        } else {
            vec![Finding { parts: self.links.iter().map(link).chain([self.end]).collect(), tally }]
        }
    }
}

impl Extend<Status> for Diagnosis {
    fn extend<T: IntoIterator<Item = Status>>(&mut self, statuses: T) {
        statuses.into_iter().for_each(|status| self.note(status));
    }
}

impl std::fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.verdict().fmt(f)
    }
}
