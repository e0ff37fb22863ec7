//! `troop net traffic`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::value_parser;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use troop_backend::{Backend, NETWORKED};
use troop_net::{Cluster, Fault, Faults, Part};
use troop_spec::net::Topology;
use troop_verify::network::{Curve, Mix, Pattern, Report, Traffic};

use crate::{
    console::{self, Usage},
    request, signals, targets,
    values::one_of,
};

/// Sends random messages of 1 to 64 words, and checks them against the stations' memories
#[derive(clap::Args)]
pub struct Args {
    /// The back end: verilator, model or serial:PATH[,PATH]
    #[arg(long = "on", value_name = "B", default_value_t)]
    backend: Backend,
    /// 4, 16 or 64 in a simulation [default: 16]; 2 or more of those on boards [default: all]
    #[arg(long, value_name = "N")]
    stations: Option<u32>,
    /// How many to send, in all
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u64).range(..=1_000_000_000))]
    messages: u64,
    /// To any other station; half of them to station 0; or each to the next
    #[arg(long, default_value = "uniform", ignore_case = true, value_parser = one_of(PATTERNS))]
    pattern: Pattern,
    /// Mixed is writes, but for a read and a ROP in every eight
    #[arg(long, default_value = "mixed", ignore_case = true, value_parser = one_of(MIXES))]
    operation: Mix,
    /// The bytes a clock that each station offers [default: all that it can]
    #[arg(long, value_name = "L", value_parser = load, conflicts_with = "curve")]
    load: Option<f64>,
    /// router:STAGE.INDEX is dead; link:STATION.PORT is cut; station:N answers nothing; noise:RATE flips
    /// bits on every link; may be repeated
    #[arg(long = "fault", value_name = "F")]
    faults: Vec<Fault>,
    /// Chooses the messages and the noise
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Records a waveform, on verilator: FST if the name ends in .fst, else VCD
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Repeats the traffic at rising loads, and draws latency against throughput
    #[arg(long, value_name = "FILE.svg")]
    curve: Option<PathBuf>,
    /// Prints one JSON object; with --curve, a list of them
    #[arg(long)]
    json: bool,
}

const PATTERNS: &[(&str, Pattern)] =
    &[("uniform", Pattern::Uniform), ("hotspot", Pattern::Hotspot), ("shift", Pattern::Shift)];
const MIXES: &[(&str, Mix)] =
    &[("mixed", Mix::Mixed), ("write", Mix::Writes), ("read", Mix::Reads), ("rop", Mix::Rops)];

fn load(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|load| (0.001..=1.0).contains(load)).ok_or("give 0.001 to 1")
}

pub fn execute(args: Args) -> Result<()> {
    let Args { backend, stations, messages, pattern, operation, load, faults, seed, .. } = args;
    let mut request = request::new(&backend, args.vcd)?;
    request.config = NETWORKED;
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    ensure!(
        args.curve.as_ref().is_none_or(is_svg),
        Usage("the curve is drawn as SVG: give --curve a name that ends in .svg".into())
    );
    targets::check(request.vcd.iter().chain(&args.curve), None)?;
    let cluster = match &backend {
        Backend::Serial(paths) if faults.is_empty() => troop_backend::cabled(paths, stations)?,
        Backend::Serial(_) => return Err(Usage("--fault needs a simulated network".into()).into()),
        _ => {
            let topology =
                Topology::new(stations.unwrap_or(16)).map_err(|why| Usage(why.to_string()))?;
            Faults::new(topology, &faults, seed).map_err(|why| Usage(why.to_string()))?;
            troop_backend::cluster(&backend, topology, &request)?
        }
    };

    // A waveform is completed as its cluster is dropped.
    let stop = request.vcd.is_some().then(signals::stop).transpose()?.unwrap_or_default();
    let traffic = Traffic { messages, pattern, mix: operation, load, faults, seed, stop };
    let sound = match args.curve {
        Some(path) => curve(&*cluster, &traffic, path, args.json)?,
        None => once(&*cluster, &traffic, args.json)?,
    };
    ensure!(sound, "not every message has arrived whole and once");
    Ok(())
}

fn once(cluster: &dyn Cluster, traffic: &Traffic, json: bool) -> Result<bool> {
    let bar = ProgressBar::new(traffic.messages);
    let (report, diagnosis) = traffic.examine(cluster, |done| bar.set_position(done))?;
    bar.finish_and_clear();
    if json {
        let mut figures = figures(&report);
        let verdict = diagnosis.verdict();
        figures["suspects"] = diagnosis.suspects().iter().map(ToString::to_string).collect();
        figures["culprits"] = verdict.culprits().iter().map(Part::to_string).collect();
        figures["decided"] = json!(verdict.is_decided());
        console::println(figures)?;
    } else {
        console::println(format_args!("{report}\n{diagnosis}"))?;
    }
    Ok(report.is_sound())
}

fn curve(cluster: &dyn Cluster, traffic: &Traffic, path: PathBuf, json: bool) -> Result<bool> {
    let bar = ProgressBar::new(traffic.messages * Curve::RUNS as u64);
    let curve = Curve::measure(cluster, traffic, || bar.inc(1))?;
    bar.finish_and_clear();
    targets::write(&path, curve.svg()?.as_bytes())?;
    if json {
        let points = curve.points.iter().map(|(load, report)| {
            let mut figures = figures(report);
            figures["load"] = json!(load);
            figures
        });
        console::println(Value::from_iter(points))?;
    } else {
        console::println(&curve)?;
    }
    Ok(curve.points.iter().all(|(_, report)| report.is_sound()))
}

fn figures(report: &Report) -> Value {
    json!({
        "sent": report.sent,
        "delivered": report.delivered,
        "lost": report.lost,
        "corrupted": report.corrupted,
        "duplicated": report.duplicated,
        "attempts": report.attempts,
        "cycles": report.cycles,
        "bytes_per_clock": report.throughput(),
        "latency": {"median": report.latency(0.5), "p99": report.latency(0.99), "max": report.latency(1.0)},
    })
}
