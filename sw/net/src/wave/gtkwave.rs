//! A GTKWave save file that shows net-outs by name: their phases, marks and status fields.

use std::{
    io,
    path::{self, Path, PathBuf},
};

use troop_spec::{
    Field,
    map::net::net_out::{Phase, state},
    net::{Kind, Mark, Outcome, PORTS, SYMBOL_BITS, header, status_fields},
};

use crate::wave::{Attempt, Summary, Waveform, recording, signals::SIGNALS};

// GTKWave's flags for the rows that follow.
const HEXADECIMAL: u32 = 0x22;
const DECIMAL: u32 = 0x24;
const TRANSLATED: u32 = 0x2000;
const HEADING: u32 = 0x200;

/// The window, and the part of its width that shows waves, in pixels.
const WINDOW: &str = "[size] 1400 800\n[signals_width] 260\n[sst_expanded] 0";
const WAVE_PIXELS: f64 = 1080.0;
/// At a zoom of −z, so many pixels show 2 to the power of z units of time.
const FRAME_PIXELS: f64 = 200.0;
/// The clocks that are shown before an attempt's end and after it. They hold the whole of a noop that meets
/// silence, and a longer attempt from its CRC on.
const BEFORE: f64 = 45.0;
const AFTER: f64 = 2.0;
/// A clock, if the file does not show one.
const USUAL_CLOCK_NS: f64 = 10.0;

/// The lines of a file that gives values names, each of which may start with a colour.
fn names(digits: usize, values: impl Iterator<Item = (u32, &'static str, &'static str)>) -> String {
    values.map(|(code, colour, name)| format!("{code:0digits$X} {colour}{name}\n")).collect()
}

fn translations() -> [(&'static str, String); 4] {
    let alarm = |outcome| if outcome == Outcome::Ok { "" } else { "?DarkRed?" };
    [
        ("phase", names(1, Phase::ALL.iter().map(|it| (it.code(), "", it.name())))),
        ("kind", names(1, Kind::ALL.iter().map(|it| (it.code(), "", it.name())))),
        ("outcome", names(1, Outcome::ALL.iter().map(|&it| (it.code(), alarm(it), it.name())))),
        ("mark", names(3, Mark::ALL.iter().map(|it| (it.code(), "", it.name())))),
    ]
}

/// The files of names that go beside the save file `path`.
pub fn name_files(path: &Path) -> [PathBuf; 4] {
    translations().map(|(name, _)| path.with_extension(format!("{name}.txt")))
}

/// The lines that open the window on the end of `focus`. GTKWave counts in the unit, not in steps.
fn view(waveform: &Waveform, focus: Option<Attempt>) -> String {
    let (scale, steps) = (waveform.timescale, focus.map_or(0, |attempt| attempt.time));
    let clock = waveform.clock.map_or(USUAL_CLOCK_NS * scale.nanosecond(), |steps| steps as f64);
    let clock = clock.max(1.0) * f64::from(scale.count);
    let time = u128::from(steps) * u128::from(scale.count);
    let start = time.saturating_sub((BEFORE * clock) as u128);
    let zoom = ((BEFORE + AFTER) * clock * FRAME_PIXELS / WAVE_PIXELS).log2();
    format!("[timestart] {start}\n{WINDOW}\n*-{zoom:.3} {time}\n")
}

/// The save file `path` for the `waveform` in the file `dump`, and its [`name_files`]; each with its text.
///
/// It shows the net-outs that `summary` lists, and opens at their first failure.
pub fn save_files(
    path: &Path,
    dump: &Path,
    waveform: &Waveform,
    summary: &Summary,
) -> io::Result<Vec<(PathBuf, String)>> {
    let (path, dump) = (path::absolute(path)?, path::absolute(dump)?);
    if [&path, &dump].iter().any(|it| it.to_str().is_none_or(|it| it.contains(['\n', '\r', '"']))) {
        return Err(io::Error::other(
            "GTKWave takes no path with a line break or a quotation mark",
        ));
    }
    let mut files: Vec<_> =
        name_files(&path).into_iter().zip(translations().map(|it| it.1)).collect();
    let [phase, kind, outcome, mark] = [0, 1, 2, 3].map(|at| {
        format!("@{:x}\n^{} {}\n", HEXADECIMAL | TRANSLATED, at + 1, files[at].0.display())
    });
    let [hexadecimal, decimal] = [HEXADECIMAL, DECIMAL].map(|flags| format!("@{flags:x}\n"));

    let focus = summary.focus;
    let stages = focus.map_or(2, |attempt| attempt.stages);
    let mut text = format!("[dumpfile] \"{}\"\n{}", dump.display(), view(waveform, focus));
    let [ended, status_name, kind_name, _] = SIGNALS.map(|(name, _)| name);
    for scope in summary.scopes(waveform) {
        let vector = |name: &str, width: u32| format!("{scope}.{name}[{}:0]", width - 1);
        let heading = scope.split(".net_0.").next().unwrap_or(scope);
        let status = vector(status_name, 32);
        // A slice is a list of bits, which are counted from the top.
        let slice = |name: &str, from_top: u32, width: u32| {
            let bits = (from_top..from_top + width).map(|bit| format!(" ({bit}){status}"));
            format!("#{{{name}}}{}\n", bits.collect::<String>())
        };
        let field = |it: Field| slice(it.name, 32 - it.offset - it.width, it.width);

        text += &format!("@{HEADING:x}\n-{heading}\n");
        // A board's log has only the attempts' ends.
        if scope.rsplit('.').next() != Some(recording::SCOPE) {
            text += &format!("{phase}{}\n", vector("phase", state::PHASE.width));
            for (port, way) in (0..PORTS).flat_map(|port| [(port, "forward"), (port, "backward")]) {
                let name = format!("ports_{port}_{way}");
                text += &format!("{mark}{}\n", vector(&name, SYMBOL_BITS as u32));
            }
        }
        text += &format!("{hexadecimal}{scope}.{ended}\n{status}\n");
        text += &format!("{kind}{}\n", vector(kind_name, header::KIND.width));
        text += &format!("{decimal}{}", field(status_fields::DESTINATION));
        for place in 0..=stages {
            let name = if place == stages { "net_in".into() } else { format!("stage_{place}") };
            text += &format!("{outcome}{}", slice(&name, 2 * place, 2));
        }
        text += &format!("{decimal}{}", field(status_fields::FAIL));
    }
    files.insert(0, (path, text));
    Ok(files)
}
