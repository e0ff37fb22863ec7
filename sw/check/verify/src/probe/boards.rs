//! Whole boards on their serial lines: what each is, its stations, its header, and the cable between them.

use std::{path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};
use troop_bus::{
    Bus, identify,
    serial::{BoardStation, Serial},
};
use troop_spec::{
    SdramConfig,
    map::{
        header::STATIONS,
        identity::{MAGIC, identifier},
    },
    sdram::Chip,
};

use super::{Depth, cable, sdram, self_test};

type Print = fn(String) -> Result<()>;

/// Tests the boards at `paths`, and gives `print` each line of the report as it is known.
pub fn test_boards(paths: &[PathBuf], depth: Depth, print: Print) -> Result<()> {
    let mut headers = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        let mut stations = board(&name, Serial::open(path)?, depth, print)?;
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
            print(format!("The cable from {first} to {second} has {found}."))?;
        }
    }
    print("The self-test passed.".into())
}

fn board(name: &str, mut line: Serial, depth: Depth, print: Print) -> Result<Vec<BoardStation>> {
    let row = |name: &str, value: &str| print(format!("  {name:<29}{value}"));
    let config = identify(&mut line)?;
    let start = Instant::now();
    line.get(MAGIC)?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    print(format!("{name}: {}", identifier(&config)))?;
    row("clock", &format!("{} MHz", f64::from(config.clock_hz) / 1e6))?;
    row("line", &format!("{} baud, {milliseconds:.1} ms a round trip", line.baud()))?;
    row("station words", &config.memory_words.to_string())?;
    if let Some(ape) = config.ape {
        row("node words", &ape.node_words.to_string())?;
        row("program words", &ape.program_words.to_string())?;
        row("data words", &ape.data_words.to_string())?;
    }
    let survey = |it: SdramConfig| report_sdram(&mut line, it.chip, row);
    let defects = config.sdram.map_or(Ok(Vec::new()), survey)?;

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
fn report_sdram(
    line: &mut Serial,
    chip: Chip,
    row: impl Fn(&str, &str) -> Result<()>,
) -> Result<Vec<String>> {
    row("SDRAM", &format!("{} MB, on {} data lines", chip.bytes() >> 20, chip.data_bits))?;
    let found = sdram::survey(line, chip)?;
    if let Ok(sdram::Eye { degrees, width, latency, .. }) = found {
        let eye = format!("{degrees:.0}°, in an eye of {:.0}°", 360.0 * width);
        row("SDRAM's phase", &format!("{eye}; a read takes {latency} clocks"))?;
    }
    row("SDRAM's test at start-up", if found.is_ok() { "ok" } else { "failed" })?;
    Ok(found.err().iter().flatten().map(sdram::Defect::to_string).collect())
}
