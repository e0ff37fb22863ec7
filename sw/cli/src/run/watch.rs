//! The loop over the machine: what it writes, how far it is, and why it ends.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Error, Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts::SIGINT, flag};
use troop_bus::Bus;
use troop_runtime::{Machine, Pace, Place, Stop};
use troop_spec::isa::timing::CLOCKS_PER_WORD;

use crate::console::{self, ClosedPipe};

/// The characters of a source line that a message shows.
const EXCERPT: usize = 200;

pub struct Watch<'a> {
    pub max_cycles: Option<u64>,
    /// The run is worth finishing even if nobody reads what it prints.
    pub has_results: bool,
    /// The program's file, and its source if that is at hand.
    pub path: &'a Path,
    pub text: Option<String>,
}

impl Watch<'_> {
    /// Runs the program to its end, and gives the time that took.
    pub fn run(&self, machine: &mut Machine<impl Bus>) -> Result<Duration> {
        // The first Ctrl-C waits for the machine to halt; a second does not.
        let interrupted = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, interrupted.clone())?;
        flag::register(SIGINT, interrupted.clone())?;

        let (bar, mut pace) = (self.bar()?, Pace::default());
        let left = |cycles: u64| self.max_cycles.unwrap_or(u64::MAX) - cycles;
        let ending = loop {
            let stop = pace.resume(machine, left(machine.counters().cycles))?;
            let cycles = machine.counters().cycles;
            bar.set_position(cycles);
            match stop {
                Stop::Exit => break None,
                Stop::Failure(failure) => break Some(self.at(failure.place, failure.message)),
                Stop::Output(line) => match bar.suspend(|| console::println(line)) {
                    Err(error) if error.is::<ClosedPipe>() && self.has_results => {}
                    outcome => outcome?,
                },
                Stop::Limit if left(cycles) < u64::from(CLOCKS_PER_WORD) => {
                    let why = format!("still running after {cycles} cycles; raise --max-cycles");
                    break Some(self.at(machine.place(), why));
                }
                Stop::Limit | Stop::Pause | Stop::Breakpoint => {}
            }
            if interrupted.load(Ordering::Relaxed) {
                break Some(self.at(machine.place(), format!("interrupted after {cycles} cycles")));
            }
        };
        bar.finish_and_clear();
        for warning in troop_runtime::warnings(&machine.report()?) {
            console::note(format_args!("warning: {warning}"));
        }
        ending.map_or(Ok(pace.elapsed()), Err)
    }

    fn bar(&self) -> Result<ProgressBar> {
        let (bar, template) = match self.max_cycles {
            Some(most) => (ProgressBar::new(most), "{bar:30} {human_pos} cycles, {elapsed}"),
            None => (ProgressBar::no_length(), "{spinner} {human_pos} cycles, {elapsed}"),
        };
        Ok(bar.with_style(ProgressStyle::with_template(template)?))
    }

    /// `message` with its place, above the line of source if that is known to be the same still.
    fn at(&self, place: Option<Place>, message: String) -> Error {
        let Some(place) = place else { return Error::msg(message) };
        let file = Path::new(&place.file);
        let text = self.text.clone().and_then(|text| {
            if file == self.path { Some(text) } else { troop_tao::read_source(file).ok() }
        });
        let line =
            text.as_deref().and_then(|it| it.lines().nth(place.line.checked_sub(1)? as usize));
        let excerpt = line.map(|line| {
            let shown = line.trim_start_matches('\u{feff}').trim().chars().take(EXCERPT);
            let shown: String = shown.map(|it| if it.is_control() { ' ' } else { it }).collect();
            format!("\n{:5} | {shown}", place.line)
        });
        anyhow!("{place}: {message}{}", excerpt.unwrap_or_default())
    }
}
