//! `troop wave`.

use std::{
    collections::BTreeSet,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use troop_job::{Paths, Role, Usage};
use troop_net::Diagnosis;
use troop_net::wave::{Attempt, Waveform};
use troop_spec::net::Topology;

use crate::{console, routers, targets};

/// Lists and explains every net-out attempt in a waveform
#[derive(clap::Args)]
pub struct Args {
    /// A VCD or FST file, from any simulator
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// Only the attempts that this station made; may be repeated
    #[arg(long, value_name = "N")]
    station: Vec<u8>,
    /// Only those that failed
    #[arg(long)]
    failed: bool,
    /// Writes a GTKWave save file for the stations listed, and files of names beside it
    #[arg(long, value_name = "FILE.gtkw")]
    gtkw: Option<PathBuf>,
    #[command(flatten)]
    routers: routers::Args,
    /// Prints one JSON list
    #[arg(long)]
    json: bool,
}

/// What has been read and listed so far.
#[derive(Default)]
struct Listing {
    attempts: u64,
    failures: u64,
    net_outs: BTreeSet<usize>,
    /// The stations that have made attempts, listed or not.
    stations: BTreeSet<u32>,
    /// The first that failed, or else the first.
    focus: Option<Attempt>,
    /// There are several only if net-outs are set for different stages.
    diagnoses: Vec<(Topology, Diagnosis)>,
}

impl Listing {
    fn add(&mut self, args: &Args, waveform: &Waveform, attempt: Attempt) -> Result<()> {
        let Attempt { time, kind, status, stages, .. } = attempt;
        let topology = args.routers.topology(status, stages, waveform.is_of_board)?;
        if let Some(topology) = topology {
            self.diagnosis(topology).extend([status]);
        }
        self.stations.insert(status.source());
        let chosen = args.station.is_empty() || args.station.contains(&(status.source() as u8));
        if !chosen || args.failed && !status.failed() {
            return Ok(());
        }
        if self.attempts == 0 || self.failures == 0 && status.failed() {
            self.focus = Some(attempt);
        }
        let lead = match (self.attempts, args.json) {
            (0, true) => "[\n",
            (_, true) => ",\n",
            (0, false) => "        time  from   to  operation  status\n",
            (_, false) => "",
        };
        self.attempts += 1;
        self.failures += u64::from(status.failed());
        self.net_outs.insert(attempt.net_out);
        let meaning = status.explain_on(stages, topology);
        let text = if args.json {
            format!("{lead}{}", as_json(attempt, &meaning))
        } else {
            let (time, from, to) =
                (waveform.timescale.show(time), status.source(), status.destination());
            format!("{lead}{time:>12}{from:6}{to:5}  {:<11}{status}  {meaning}\n", kind.name())
        };
        console::stream(text, args.gtkw.is_some())
    }

    fn diagnosis(&mut self, topology: Topology) -> &mut Diagnosis {
        let place = self.diagnoses.iter().position(|it| it.0 == topology).unwrap_or_else(|| {
            self.diagnoses.push((topology, Diagnosis::new(topology)));
            self.diagnoses.len() - 1
        });
        &mut self.diagnoses[place].1
    }

    fn conclude(&self) -> Result<()> {
        console::println(format_args!(
            "{} attempts, of which {} failed",
            self.attempts, self.failures
        ))?;
        self.diagnoses.iter().try_for_each(|(topology, diagnosis)| {
            if self.diagnoses.len() > 1 {
                console::println(format_args!("of those over {} stages:", topology.stages()))?;
            }
            console::println(diagnosis)
        })
    }
}

pub fn execute(args: Args) -> Result<()> {
    let shown = args.file.display();
    let names = Vec::from_iter(args.gtkw.iter().flat_map(|path| troop_net::wave::name_files(path)));
    let mut paths = Paths::default();
    paths.add(Role::Input, [&args.file])?;
    paths.add_outputs(&["gtkw"], &args.gtkw)?;
    paths.add(Role::Output, names)?;

    let (mut listing, mut listed) = (Listing::default(), Ok(()));
    let waveform = troop_net::wave::read(&args.file, |waveform, attempt| {
        listed = listing.add(&args, waveform, attempt);
        if listed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if args.json && listing.attempts > 0 {
        console::println("\n]")?;
    }
    let waveform = listed.and(waveform.with_context(|| shown.to_string()))?;
    if waveform.is_cut_off {
        console::note(format_args!("warning: {shown} is cut off; its last moment is left out"));
    }
    if waveform.unreadable > 0 {
        let count = waveform.unreadable;
        console::note(format_args!(
            "warning: {count} attempts have unknown bits, and are left out"
        ));
    }
    // Only its attempts give a net-out's number, so a silent one may be any of the first.
    let count = waveform.net_outs.len();
    for &station in &args.station {
        let may_be_silent = listing.stations.len() < count && usize::from(station) < count;
        ensure!(
            may_be_silent || listing.stations.contains(&station.into()),
            Usage(format!("{shown} shows no station {station} among its {count}"))
        );
    }
    match (args.json, listing.attempts) {
        (false, _) => listing.conclude()?,
        (true, 0) => console::println("[]")?,
        (true, _) => {}
    }
    args.gtkw.iter().try_for_each(|path| save(path, &args.file, &waveform, &listing))
}

fn as_json(Attempt { time, kind, status, stages, .. }: Attempt, meaning: &str) -> Value {
    json!({
        "time": time,
        "station": status.source(),
        "dst": status.destination(),
        "op": kind.name(),
        "status": status.0,
        "fail": status.failed(),
        "stages": Value::from_iter((0..stages).map(|stage| status.outcome(stage).name())),
        "net_in": status.outcome(stages).name(),
        "meaning": meaning,
    })
}

fn save(path: &Path, dump: &Path, waveform: &Waveform, listing: &Listing) -> Result<()> {
    let is_shown = |at: &usize| listing.attempts == 0 || listing.net_outs.contains(at);
    let mut shown = Vec::from_iter((0..waveform.net_outs.len()).filter(is_shown));
    // The window has room for only the first few.
    shown.sort_by_key(|&at| listing.focus.is_none_or(|focus| focus.net_out != at));
    let scopes = shown.into_iter().map(|at| &waveform.net_outs[at][..]);
    let files = troop_net::wave::save_files(path, dump, waveform, scopes, listing.focus)?;
    files.iter().try_for_each(|(path, text)| targets::write(path, text.as_bytes()))
}
