//! `troop msm`.

use std::{
    io::{self, IsTerminal},
    sync::atomic::Ordering,
    thread,
    time::Duration,
};

use anyhow::Result;
use clap::value_parser;
use troop_msm::{Ends, ReadFrame, Reader, Settings, Shape, State, Status};

use crate::{console, signals};

/// The channels and the words of each that a picture shows.
const ROWS: usize = 20;
const COLUMNS: usize = 6;

/// Latest-frame channels
#[derive(clap::Subcommand)]
pub enum Command {
    /// Connects as the reader, with whatever sizes the writer has, and shows the channels as they change
    Watch(Watch),
}

#[derive(clap::Args)]
pub struct Watch {
    /// The reader's unit
    #[arg(long, default_value_t = 1)]
    unit: u8,
    /// The reader's port
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(..8))]
    port: u8,
    /// The id of the writer's interface
    #[arg(long, value_name = "ID", default_value_t = 0)]
    writer: u8,
    /// The writer's port
    #[arg(long, value_name = "PORT", default_value_t = 0, value_parser = value_parser!(u8).range(..8))]
    writer_port: u8,
    /// Shows the words as reals, not in hexadecimal
    #[arg(long)]
    reals: bool,
    /// The milliseconds between pictures
    #[arg(long, value_name = "MS", default_value_t = 200, value_parser = value_parser!(u64).range(1..=5000))]
    every: u64,
    /// Ends after this many pictures with a new channel in them
    #[arg(long, value_name = "N")]
    count: Option<u64>,
}

pub fn execute(Command::Watch(args): Command) -> Result<()> {
    let ends =
        Ends::new(args.unit.into(), args.port.into(), args.writer.into(), args.writer_port.into());
    let (settings, stop) = (Settings::from_environment()?, signals::stop()?);
    let mut reader = Reader::connect(ends, Shape::new(1, 4)?, &settings)?;
    let (mut shown, mut last) = (0, String::new());
    while !stop.load(Ordering::Relaxed) && args.count != Some(shown) {
        let status = reader.status();
        if let Some(shape) = status.partner().filter(|_| !status.is_connected()) {
            drop(reader);
            reader = Reader::connect(ends, shape, &settings)?;
            continue;
        }
        let frame = reader.frame();
        shown += u64::from(frame.news().len() > 0);
        let picture = draw(&args, status, &frame);
        if picture != last {
            let clear = if io::stdout().is_terminal() { "\x1b[H\x1b[J" } else { "" };
            console::stream(format_args!("{clear}{picture}\n"), false)?;
            last = picture;
        }
        thread::sleep(Duration::from_millis(args.every));
    }
    Ok(())
}

fn draw(args: &Watch, status: Status, frame: &ReadFrame<'_>) -> String {
    let valid =
        Vec::from_iter((0..).zip(frame.states()).filter(|(_, state)| **state != State::Unsent));
    let standing = match status.partner() {
        Some(shape) => {
            format!("connected, {} channels of {} bytes", shape.channels(), shape.bytes())
        }
        None => "not connected".into(),
    };
    let word = |&bytes: &[u8; 4]| match args.reals {
        true => format!(" {:11.4e}", f32::from_ne_bytes(bytes)),
        false => format!(" {:08x}", u32::from_ne_bytes(bytes)),
    };
    let rows = valid.iter().take(ROWS).map(|&(channel, &state)| {
        let words = frame.channel(channel).as_chunks().0;
        let (mark, more) = (
            if state == State::New { "new" } else { "" },
            if words.len() > COLUMNS { " …" } else { "" },
        );
        format!(
            "{channel:7} {mark:3}{}{more}\n",
            words.iter().take(COLUMNS).map(word).collect::<String>()
        )
    });
    let Watch { writer, writer_port, .. } = args;
    let counts = format!("{} valid, {} new", valid.len(), frame.news().len());
    format!(
        "port {writer_port} of interface {writer}: {standing}; {counts}\n{}",
        rows.collect::<String>()
    )
}
