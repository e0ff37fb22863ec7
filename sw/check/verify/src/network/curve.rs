//! Latency against throughput, as the load rises.

use std::fmt;

use anyhow::Result;
use troop_fields::plot::{self, Panel};
use troop_net::Cluster;

use super::{Report, Traffic, hosts::Hosts};

/// The bytes a clock that each station offers.
const LOADS: [f64; 9] = [0.02, 0.05, 0.1, 0.14, 0.18, 0.22, 0.26, 0.32, 0.5];

/// The same traffic at several loads. It prints as a table.
pub struct Curve {
    title: String,
    stations: f64,
    /// Each load, with its outcome.
    pub points: Vec<(f64, Report)>,
}

impl Curve {
    /// How many runs it takes.
    pub const RUNS: usize = LOADS.len() + 1;

    /// Runs `traffic` once so that the stations have met, and then at each load.
    pub fn measure(
        cluster: &dyn Cluster,
        traffic: &Traffic,
        mut watch: impl FnMut(),
    ) -> Result<Self> {
        let mut hosts = Hosts::open(cluster)?;
        let mut run = |load| Traffic { load, ..traffic.clone() }.run_on(&mut hosts, |_, _| watch());
        run(None)?;
        let points =
            LOADS.iter().map(|&load| Ok((load, run(Some(load))?))).collect::<Result<_>>()?;
        let stations = cluster.stations();
        let title = format!("{stations} stations, {:?} {:?}", traffic.pattern, traffic.mix);
        Ok(Self { title: title.to_lowercase(), stations: stations.into(), points })
    }

    /// The picture, as SVG.
    pub fn svg(&self) -> Result<String> {
        let lines = [("median", 0.5), ("90% within", 0.9)].map(|(name, share)| {
            let point = |it: &Report| [it.throughput() / self.stations, it.latency(share).into()];
            (name.into(), self.points.iter().map(|(_, report)| point(report)).collect())
        });
        let axes = ["bytes delivered a clock, for each station", "clocks to the acknowledgement"];
        let title = Some(self.title.as_str());
        Ok(plot::svg(&[Panel { title, axes, lines: lines.into(), ..Panel::default() }])?)
    }
}

impl fmt::Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "offered  delivered  median  90% within  (bytes a clock a station; clocks)")?;
        self.points.iter().try_for_each(|(load, report)| {
            let (delivered, median, high) =
                (report.throughput() / self.stations, report.latency(0.5), report.latency(0.9));
            write!(f, "\n{load:7.3}{delivered:11.3}{median:8}{high:12}")
        })
    }
}
