//! Several runs of each point, which differ in their seeds.

use std::num::NonZero;

use anyhow::{Result, ensure};
use troop_object::{Program, Service};

use super::{Axis, Sweep, axis::Point};
use crate::Usage;

/// The last constant of each point. A program that declares it is told which replica it is.
pub(super) const REPLICA: &str = "replica";

impl Sweep {
    /// Its axes, and last that of the replicas.
    pub(super) fn all_axes(&self) -> Result<Vec<Axis>> {
        let set = self.source.constants.iter().map(|(name, _)| name);
        let mut given = self.axes.iter().map(|axis| &axis.name).chain(set);
        ensure!(
            self.replicas.is_none() || !given.any(|it| it.trim().eq_ignore_ascii_case(REPLICA)),
            Usage(format!("--replicas numbers the runs itself: give `{REPLICA}` no value"))
        );
        let replicas = self.replicas.map(NonZero::get).map(|it| Axis::counting(REPLICA, it));
        Ok([self.axes.clone(), Vec::from_iter(replicas.transpose()?)].concat())
    }
}

/// Whether the compiler has refused to number a replica.
pub(super) fn is_undeclared(error: &anyhow::Error) -> bool {
    format!("{error:#}").contains(&format!("the program has no constant `{REPLICA}`"))
}

/// The points, for a program that is not told which replica it is.
pub(super) fn unnumbered(points: &[Point]) -> Vec<Point> {
    points.iter().map(|point| point[..point.len() - 1].to_vec()).collect()
}

/// Why the replicas of such a program may not be independent.
pub(super) fn doubt(program: &Program) -> Option<&'static str> {
    if !troop_runtime::draws_random(program) {
        return Some("the program draws no random numbers, so its replicas are all the same");
    }
    program.services.iter().any(|it| matches!(it, Service::Seed(..))).then_some(
        "the program's `seed` gives all replicas the same random numbers, so their errors are too small; \
         leave it out, or declare `constant replica = 1` and seed with that",
    )
}
