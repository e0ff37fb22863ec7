//! `troop probe`.

use std::{path::PathBuf, str::FromStr, time::Instant};

use anyhow::{Context, Result, ensure};
use troop_afapi::pc;
use troop_backend::Backend;
use troop_bus::{
    Bus, identify,
    serial::{Serial, Station},
};
use troop_spec::{
    map::{
        header::STATIONS,
        identity::{MAGIC, identifier},
    },
    sdram::Chip,
};
use troop_verify::probe::{Depth, cable, sdram, self_test};

use crate::console;

/// Identifies boards and tests them and their cable, which stops their programs and overwrites their memories
#[derive(clap::Args)]
pub struct Args {
    /// The boards, as serial:PATH[,PATH…]; or a PC's parallel port, as port:0x378
    #[arg(long, value_name = "BACKEND")]
    on: Subject,
    /// Tries every word of every memory on the FPGA, not a sample; the SDRAM tests itself
    #[arg(long)]
    whole: bool,
}

#[derive(Clone)]
enum Subject {
    Boards(Vec<PathBuf>),
    Port(u16),
}

impl FromStr for Subject {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().strip_prefix("port:") {
            Some(address) => Ok(Self::Port(pc::address(address)?)),
            None => match text.parse()? {
                Backend::Serial(paths) => Ok(Self::Boards(paths)),
                _ => anyhow::bail!("only a board can be probed: give --on serial:PATH"),
            },
        }
    }
}

fn row(name: &str, value: &str) -> Result<()> {
    console::println(format_args!("  {name:<27}{value}"))
}

pub fn execute(Args { on, whole }: Args) -> Result<()> {
    let paths = match on {
        Subject::Boards(paths) => paths,
        Subject::Port(_) if whole => {
            return Err(console::Usage("--whole is for a board's memories".into()).into());
        }
        Subject::Port(base) => {
            return console::println(format_args!(
                "{base:#x}: {}",
                pc::survey(&mut pc::DevPort::open(base)?)?
            ));
        }
    };
    let mut headers = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        let mut stations =
            board(&name, Serial::open(&path)?, if whole { Depth::Whole } else { Depth::Sample })?;
        if stations[0].get(STATIONS)? > 0 {
            cable::quieten(&mut stations)?;
            headers.push((name, stations.remove(0)));
        }
    }
    for (name, header) in &mut headers {
        cable::test_header(header).with_context(|| format!("the header of {name}"))?;
    }
    if let Some(((first, a), rest)) = headers.split_first_mut() {
        for (second, b) in rest {
            let found = cable::test_cable([(first, a), (second, b)])?;
            console::println(format_args!("The cable from {first} to {second} has {found}."))?;
        }
    }
    console::println("The self-test passed.")
}

fn board(name: &str, mut line: Serial, depth: Depth) -> Result<Vec<Station>> {
    let config = identify(&mut line)?;
    let start = Instant::now();
    line.get(MAGIC)?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    console::println(format_args!("{name}: {}", identifier(&config)))?;
    row("clock", &format!("{} MHz", f64::from(config.clock_hz) / 1e6))?;
    row("line", &format!("{} baud, {milliseconds:.1} ms a round trip", line.baud()))?;
    row("station words", &config.memory_words.to_string())?;
    if let Some(ape) = config.ape {
        row("node words", &ape.node_words.to_string())?;
        row("program words", &ape.program_words.to_string())?;
        row("data words", &ape.data_words.to_string())?;
    }
    let defects = config.sdram.map_or(Ok(Vec::new()), |it| report_sdram(&mut line, it.chip))?;

    let mut stations = line.stations()?;
    let several = stations.len() > 1;
    for (number, station) in stations.iter_mut().enumerate() {
        let title = |part: &str| if several { format!("{part} {number}") } else { part.into() };
        // A failure to print is met again at the last row.
        self_test(station, depth, &mut |part| drop(row(&title(part), "ok")))?;
    }
    row("repairs to the line", &stations[0].repairs().to_string())?;
    ensure!(
        defects.is_empty(),
        "the SDRAM has failed, so only what fits on the FPGA can run: {}",
        defects.join("; ")
    );
    Ok(stations)
}

/// Gives what is wrong with it, in words.
fn report_sdram(line: &mut Serial, chip: Chip) -> Result<Vec<String>> {
    row("SDRAM", &format!("{} MB, on {} data lines", chip.bytes() >> 20, chip.data_bits))?;
    let found = sdram::survey(line, chip)?;
    if let Ok(sdram::Eye { degrees, width, latency, .. }) = found {
        let eye = format!("{degrees:.0}°, in an eye of {:.0}°", 360.0 * width);
        row("SDRAM's phase", &format!("{eye}; a read takes {latency} clocks"))?;
    }
    row("SDRAM's test at start-up", if found.is_ok() { "ok" } else { "failed" })?;
    Ok(found.err().iter().flatten().map(sdram::Defect::to_string).collect())
}
