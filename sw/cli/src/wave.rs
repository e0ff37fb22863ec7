//! `troop wave`.

use std::{ops::ControlFlow, path::PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use troop_job::{Paths, Role, Usage};
use troop_net::wave::{self, Attempt, Summary, Waveform};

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

fn list(args: &Args, summary: &mut Summary, waveform: &Waveform, attempt: Attempt) -> Result<()> {
    let Attempt { time, kind, status, stages, .. } = attempt;
    let topology = args.routers.topology(status, stages, waveform.is_of_board)?;
    summary.observe(status, topology);
    let chosen = args.station.is_empty() || args.station.contains(&(status.source() as u8));
    if !chosen || args.failed && !status.failed() {
        return Ok(());
    }
    let lead = match (summary.is_empty(), args.json) {
        (true, true) => "[\n",
        (false, true) => ",\n",
        (true, false) => "        time  from   to  operation  status\n",
        (false, false) => "",
    };
    summary.list(attempt);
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

pub fn execute(args: Args) -> Result<()> {
    let shown = args.file.display();
    let names = Vec::from_iter(args.gtkw.iter().flat_map(|path| wave::name_files(path)));
    let mut paths = Paths::default();
    paths.add(Role::Input, [&args.file])?;
    paths.add_outputs(&["gtkw"], &args.gtkw)?;
    paths.add(Role::Output, names)?;

    let (mut summary, mut listed) = (Summary::default(), Ok(()));
    let waveform = wave::read(&args.file, |waveform, attempt| {
        listed = list(&args, &mut summary, waveform, attempt);
        if listed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if args.json && !summary.is_empty() {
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
    if let Some(station) = args.station.iter().find(|&&it| !summary.may_have(&waveform, it)) {
        let count = waveform.net_outs.len();
        bail!(Usage(format!("{shown} shows no station {station} among its {count}")));
    }
    match (args.json, summary.is_empty()) {
        (false, _) => console::println(&summary)?,
        (true, true) => console::println("[]")?,
        (true, false) => {}
    }
    let Some(path) = &args.gtkw else { return Ok(()) };
    let files = wave::save_files(path, &args.file, &waveform, &summary)?;
    files.iter().try_for_each(|(path, text)| targets::write(path, text.as_bytes()))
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
