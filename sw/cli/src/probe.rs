//! `troop probe`.

use std::time::Instant;

use anyhow::Result;
use troop_backend::Backend;
use troop_bringup::probe::{Depth, self_test};
use troop_bus::{identify, serial::Serial};
use troop_spec::map::identity::identifier;

use crate::console::{self, Usage};

/// Identifies a board and tests it, which stops its program and overwrites its memories
#[derive(clap::Args)]
pub struct Args {
    /// The boards: serial:PATH[,PATH…]
    #[arg(long, value_name = "BACKEND")]
    on: Backend,
    /// Tries every word of every memory, not a sample
    #[arg(long)]
    whole: bool,
}

pub fn execute(args: Args) -> Result<()> {
    let Backend::Serial(paths) = args.on else {
        return Err(Usage("only a board can be probed: give --on serial:PATH".into()).into());
    };
    let row = |name: &str, value: &str| console::println(format_args!("  {name:<27}{value}"));
    for path in paths {
        let (mut line, start) = (Serial::open(&path)?, Instant::now());
        let config = identify(&mut line)?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        console::println(format_args!("{}: {}", path.display(), identifier(&config)))?;
        row("clock", &format!("{} MHz", f64::from(config.clock_hz) / 1e6))?;
        row("line", &format!("{} baud, {milliseconds:.1} ms a round trip", line.baud()))?;
        row("station words", &config.memory_words.to_string())?;
        if let Some(ape) = config.ape {
            row("node words", &ape.node_words.to_string())?;
            row("program words", &ape.program_words.to_string())?;
            row("data words", &ape.data_words.to_string())?;
        }

        // The test goes on without a reader, since the exit status is its verdict.
        let depth = if args.whole { Depth::Whole } else { Depth::Sample };
        self_test(&mut line, depth, &mut |part| drop(row(part, "ok")))?;
        row("repairs to the line", &line.repairs().to_string())?;
        console::println("The self-test passed.")?;
    }
    Ok(())
}
