//! Latency against throughput, as the load rises.

use std::fmt;

use anyhow::Result;
use plotters::prelude::*;
use troop_net::Cluster;

use super::{Report, Traffic, hosts::Hosts};

/// The bytes a clock that each station offers.
const LOADS: [f64; 9] = [0.02, 0.05, 0.1, 0.14, 0.18, 0.22, 0.26, 0.32, 0.5];
const LINES: [(&str, f64, RGBColor); 2] =
    [("median", 0.5, RGBColor(0, 114, 178)), ("90% within", 0.9, RGBColor(213, 94, 0))];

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
        let place = |report: &Report, share| {
            (report.throughput() / self.stations, f64::from(report.latency(share)))
        };
        let highest = self.points.iter().map(|(_, report)| place(report, 0.9));
        let (right, top) = highest.fold((0.01, 100.0), |(x, y), (a, b)| (a.max(x), b.max(y)));

        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (720, 440)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, ("sans-serif", 20))
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..1.05 * right, 0.0..1.1 * top)?;
        chart
            .configure_mesh()
            .light_line_style(TRANSPARENT)
            .y_label_formatter(&|clocks| format!("{clocks:.0}"))
            .label_style(("sans-serif", 15))
            .x_desc("bytes delivered a clock, for each station")
            .y_desc("clocks to the acknowledgement")
            .draw()?;
        for (name, share, colour) in LINES {
            let points = self.points.iter().map(|(_, report)| place(report, share));
            chart
                .draw_series(
                    LineSeries::new(points, colour.filled().stroke_width(2)).point_size(3),
                )?
                .label(name)
                .legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
                });
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperLeft).label_font(("sans-serif", 15));
        legend.background_style(WHITE).draw()?;
        area.present()?;
        drop((chart, area));
        Ok(svg)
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
