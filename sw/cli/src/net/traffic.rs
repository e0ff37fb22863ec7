//! `troop net traffic`.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use clap::value_parser;
use indicatif::ProgressBar;
use serde_json::{Value, json};
use troop_backend::{Backend, NETWORKED};
use troop_net::{Cluster, Fault, Faults, Part, wave::Recording};
use troop_spec::net::{Status, Topology};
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
    /// Records a waveform, on verilator or from the logs of boards: FST if the name ends in .fst, else VCD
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

/// The most kinds of failed attempt that are listed.
const LISTED: usize = 20;

fn load(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|load| (0.001..=1.0).contains(load)).ok_or("give 0.001 to 1")
}

pub fn execute(args: Args) -> Result<()> {
    let Args { backend, stations, messages, pattern, operation, load, faults, seed, .. } = args;
    let fetched = args.vcd.clone().filter(|_| !backend.is_simulated());
    fetched.iter().try_for_each(|path| request::check_waveform(path))?;
    ensure!(
        fetched.is_none() || args.curve.is_none(),
        Usage("on boards, give either --vcd or --curve".into())
    );
    let mut request = request::new(&backend, args.vcd.clone().filter(|_| fetched.is_none()))?;
    request.config = NETWORKED;
    let is_svg = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    ensure!(
        args.curve.as_ref().is_none_or(is_svg),
        Usage("the curve is drawn as SVG: give --curve a name that ends in .svg".into())
    );
    targets::check(args.vcd.iter().chain(&args.curve), None)?;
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
    let stop = args.vcd.is_some().then(signals::stop).transpose()?.unwrap_or_default();
    let traffic = Traffic { messages, pattern, mix: operation, load, faults, seed, stop };
    let sound = match args.curve {
        Some(path) => curve(&*cluster, &traffic, path, args.json)?,
        None => once(&*cluster, &traffic, fetched.as_deref(), args.json)?,
    };
    ensure!(sound, "not every message has arrived whole and once");
    Ok(())
}

/// Writes what the boards have logged, to its end.
fn save(mut recording: Recording, stations: u32, path: &Path) -> Result<()> {
    let fetched = (0..stations).try_for_each(|station| recording.fetch(station));
    let dropped: u64 = recording.logs().map(|log| log.dropped).sum();
    if dropped > 0 {
        console::note(format_args!("warning: the boards' logs have dropped {dropped} attempts"));
    }
    let mut text = Vec::new();
    recording.write_vcd(&mut text)?;
    troop_sim::save_waveform(&text, path)?;
    Ok(fetched?)
}

/// The failed attempts, the commonest first.
fn failures(counts: BTreeMap<Status, u64>, topology: Topology) -> String {
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let row = |&(status, count): &(Status, u64)| {
        let (from, to) = (status.source(), status.destination());
        format!(
            "{count:8}{from:6}{to:5}  {status}  {}\n",
            status.explain_on(topology.stages(), Some(topology))
        )
    };
    let mut text = String::from("  failed  from   to  status\n");
    text.extend(counts.iter().take(LISTED).map(row));
    if counts.len() > LISTED {
        let rest: u64 = counts[LISTED..].iter().map(|it| it.1).sum();
        text += &format!("{rest:8}  more, with other status words\n");
    }
    text
}

fn once(cluster: &dyn Cluster, traffic: &Traffic, vcd: Option<&Path>, json: bool) -> Result<bool> {
    let (bar, mut failed) = (ProgressBar::new(traffic.messages), BTreeMap::new());
    let mut recording = vcd.map(|_| Recording::start(cluster)).transpose()?;
    let outcome = traffic.examine(cluster, |done, statuses| {
        bar.set_position(done);
        statuses
            .iter()
            .filter(|it| it.failed())
            .for_each(|&it| *failed.entry(it).or_default() += 1);
        // A failure of the line is met again at the end.
        if let (Some(recording), [status, ..]) = (&mut recording, statuses) {
            let _ = recording.fetch(status.source());
        }
    });
    bar.finish_and_clear();
    let saved = recording.zip(vcd).map_or(Ok(()), |(it, path)| save(it, cluster.stations(), path));
    let (report, diagnosis) = outcome?;
    if json {
        let mut figures = figures(&report);
        let verdict = diagnosis.verdict();
        figures["suspects"] = diagnosis.suspects().iter().map(ToString::to_string).collect();
        figures["culprits"] = verdict.culprits().iter().map(Part::to_string).collect();
        figures["decided"] = json!(verdict.is_decided());
        console::println(figures)?;
    } else {
        let is_listed = !report.is_sound() && !failed.is_empty();
        let failures = if is_listed { failures(failed, cluster.topology()) } else { String::new() };
        console::println(format_args!("{report}\n{failures}{diagnosis}"))?;
    }
    saved.map(|()| report.is_sound())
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
