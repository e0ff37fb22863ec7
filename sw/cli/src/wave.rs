//! `troop wave`.

use std::{
    collections::BTreeSet,
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use troop_net::Diagnosis;
use troop_wave::{Attempt, Waveform};

use crate::{console, routers, targets};

/// Lists and explains every net-out attempt in a waveform
#[derive(clap::Args)]
pub struct Args {
    /// A VCD file, from Verilator or Icarus Verilog
    #[arg(value_name = "FILE.vcd")]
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

/// What has been listed so far.
#[derive(Default)]
struct Listed {
    attempts: u64,
    failures: u64,
    net_outs: BTreeSet<usize>,
    first: Option<Attempt>,
}

pub fn execute(args: Args) -> Result<()> {
    let shown = args.file.display();
    targets::check(&args.gtkw, Some(&args.file))?;
    let file = File::open(&args.file).with_context(|| format!("cannot read {shown}"))?;
    let mut waveform = Waveform::new(BufReader::with_capacity(1 << 16, file))
        .with_context(|| shown.to_string())?;
    let (step, unit) =
        waveform.unit().map_or((1, "".into()), |(step, unit)| (step, unit.to_owned()));

    let (mut listed, mut diagnosis) = (Listed::default(), None);
    console::print(if args.json { "[" } else { "        time  from   to  operation  status\n" })?;
    let outcome = waveform.by_ref().try_for_each(|attempt| {
        let attempt = attempt.with_context(|| shown.to_string())?;
        let Attempt { time, kind, status, stages, .. } = attempt;
        let topology = args.routers.topology(stages);
        if let Some(topology) = topology {
            diagnosis.get_or_insert_with(|| Diagnosis::new(topology)).extend([status]);
        }
        let chosen = args.station.is_empty() || args.station.contains(&(status.source() as u8));
        if !chosen || args.failed && !status.failed() {
            return Ok(());
        }
        listed.attempts += 1;
        listed.failures += u64::from(status.failed());
        listed.net_outs.insert(attempt.net_out);
        listed.first.get_or_insert(attempt);
        let meaning = status.explain_on(stages, topology);
        let text = if args.json {
            let comma = if listed.attempts > 1 { "," } else { "" };
            format!("{comma}\n{}", as_json(attempt, &meaning))
        } else {
            let time = format!("{} {unit}", u128::from(time) * u128::from(step));
            let (from, to) = (status.source(), status.destination());
            format!("{time:>12}{from:6}{to:5}  {:<11}{status}  {meaning}\n", kind.name())
        };
        console::stream(text, args.gtkw.is_some())
    });
    if args.json {
        console::println("\n]")?;
    } else if outcome.is_ok() {
        console::println(format_args!(
            "{} attempts, of which {} failed",
            listed.attempts, listed.failures
        ))?;
        diagnosis.iter().try_for_each(console::println)?;
    }
    outcome?;
    if waveform.is_cut_off() {
        console::note(format_args!("warning: {shown} is cut off; its last moment is left out"));
    }
    args.gtkw.iter().try_for_each(|path| save(path, &args.file, waveform.net_outs(), &listed))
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

fn save(path: &Path, vcd: &Path, scopes: &[String], listed: &Listed) -> Result<()> {
    let shown = (0..scopes.len()).filter(|at| listed.attempts == 0 || listed.net_outs.contains(at));
    let files = troop_wave::save_files(path, vcd, shown.map(|at| &scopes[at][..]), listed.first)?;
    files.iter().try_for_each(|(path, text)| targets::write(path, text.as_bytes()))
}
