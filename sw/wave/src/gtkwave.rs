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

use crate::{Attempt, reader::SIGNALS};

// GTKWave's flags for the rows that follow.
const HEXADECIMAL: u32 = 0x22;
const DECIMAL: u32 = 0x24;
const TRANSLATED: u32 = 0x2000;
const HEADING: u32 = 0x200;

/// These show an attempt from its turn to its end, if a clock is 10 time steps.
const ZOOM: f32 = -6.3;
const LEAD: u64 = 380;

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

/// The save file `path` for the waveform `vcd`, and the files of names beside it; each with its text.
///
/// It shows the net-outs in `scopes`, and opens at `focus`.
pub fn save_files<'a>(
    path: &Path,
    vcd: &Path,
    scopes: impl IntoIterator<Item = &'a str>,
    focus: Option<Attempt>,
) -> io::Result<Vec<(PathBuf, String)>> {
    let (path, vcd) = (path::absolute(path)?, path::absolute(vcd)?);
    if [&path, &vcd].iter().any(|it| it.to_str().is_none_or(|it| it.contains(['\n', '\r', '"']))) {
        return Err(io::Error::other(
            "GTKWave takes no path with a line break or a quotation mark",
        ));
    }
    let beside = |(name, text)| (path.with_extension(format!("{name}.txt")), text);
    let mut files: Vec<_> = translations().map(beside).into();
    let [phase, kind, outcome, mark] = [0, 1, 2, 3].map(|at| {
        format!("@{:x}\n^{} {}\n", HEXADECIMAL | TRANSLATED, at + 1, files[at].0.display())
    });
    let [hexadecimal, decimal] = [HEXADECIMAL, DECIMAL].map(|flags| format!("@{flags:x}\n"));

    let (time, stages) = focus.map_or((0, 2), |attempt| (attempt.time, attempt.stages));
    let mut text = format!(
        "[dumpfile] \"{}\"\n[timestart] {}\n[signals_width] 300\n[sst_expanded] 0\n*{ZOOM} {time}\n",
        vcd.display(),
        time.saturating_sub(LEAD)
    );
    let [ended, status_name, kind_name, _] = SIGNALS;
    for scope in scopes {
        let vector = |name: &str, width: u32| format!("{scope}.{name}[{}:0]", width - 1);
        let heading = scope.split(".net_0.").next().unwrap_or(scope);
        let status = vector(status_name, 32);
        // A slice is a list of bits, which are counted from the top.
        let slice = |name: &str, from_top: u32, width: u32| {
            let bits = (from_top..from_top + width).map(|bit| format!(" ({bit}){status}"));
            format!("#{{{name}}}{}\n", bits.collect::<String>())
        };
        let field = |it: Field| slice(it.name, 32 - it.offset - it.width, it.width);

        text +=
            &format!("@{HEADING:x}\n-{heading}\n{phase}{}\n", vector("phase", state::PHASE.width));
        for (port, way) in (0..PORTS).flat_map(|port| [(port, "forward"), (port, "backward")]) {
            text +=
                &format!("{mark}{}\n", vector(&format!("ports_{port}_{way}"), SYMBOL_BITS as u32));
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
