//! The loop over the machine: what it writes, how far it is, and why it ends.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Error, Result, anyhow};
use parking_lot::Mutex;
use serde::Serialize;
use troop_backend::Backend;
use troop_bus::Bus;
use troop_runtime::{Line, Machine, Pace, Place, Stop};
use troop_spec::isa::timing::CLOCKS_PER_WORD;

use crate::{Source, checkpoints::Checkpointer, files::Files};

/// The characters of a source line that a message shows.
const EXCERPT: usize = 200;

/// Whoever is told of a run while it goes on. An error of its own ends the run.
pub trait Watcher {
    /// Takes a line that the program has written.
    fn line(&mut self, line: String) -> Result<()>;

    /// Takes the same line as its items.
    fn items(&mut self, _line: &Line) -> Result<()> {
        Ok(())
    }

    /// Takes a warning.
    fn warning(&mut self, _warning: String) -> Result<()> {
        Ok(())
    }

    /// Is told a few times a second where in its source the run is.
    fn reaches(&mut self, _place: Place) {}

    /// Is asked a few times a second whether the run is to be interrupted.
    fn interrupts(&mut self, _cycles: u64) -> Result<bool> {
        Ok(false)
    }
}

/// Keeps the lines.
impl Watcher for Vec<String> {
    fn line(&mut self, line: String) -> Result<()> {
        self.push(line);
        Ok(())
    }
}

/// A loaded program.
pub struct Run {
    /// Its variables can be read and written.
    pub machine: Machine<Box<dyn Bus>>,
    /// It fails if it needs more.
    pub max_cycles: Option<u64>,
    pub(crate) seed: Option<u64>,
    /// With the text that it was built from, if that is at hand.
    pub(crate) source: Source,
    pub(crate) backend: Backend,
    pub(crate) pace: Pace,
    /// The machine's guard adds to them.
    pub(crate) files: Arc<Mutex<Files>>,
    pub(crate) checkpointer: Option<Checkpointer>,
    /// The checkpoint that it goes on from.
    pub(crate) origin: Option<PathBuf>,
    /// What the watcher has yet to hear of its loading.
    pub(crate) warnings: Vec<String>,
}

/// What `--stats` writes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "docs/guides/running.md defines them")]
pub struct Stats {
    pub version: u32,
    pub backend: String,
    pub mesh: String,
    pub nodes: u32,
    pub cycles: u64,
    pub stall_cycles: u64,
    pub flops: u64,
    pub efficiency: f64,
    pub run_seconds: f64,
    pub seed: Option<u64>,
}

impl Run {
    /// The seed that replays it, if the program draws random numbers.
    pub fn seed(&self) -> Option<u64> {
        self.seed.filter(|_| troop_runtime::draws_random(self.machine.program()))
    }

    /// Runs the program to its end.
    pub fn finish(&mut self, watcher: &mut impl Watcher) -> Result<()> {
        let stop = self.advance(watcher, false)?;
        if stop == Stop::Exit {
            self.save(watcher)?;
        }
        let ending = self.judge(stop);
        troop_runtime::warnings(&self.machine.report()?)
            .into_iter()
            .try_for_each(|it| watcher.warning(it))?;
        ending
    }

    /// Runs it to its end or its failure, or to a `pause` if that `hands_over`. It gives [`Stop::Limit`] at
    /// `max_cycles`, and [`Stop::Breakpoint`] if the watcher interrupts it.
    pub(crate) fn advance(&mut self, watcher: &mut impl Watcher, hands_over: bool) -> Result<Stop> {
        self.warnings.drain(..).try_for_each(|it| watcher.warning(it))?;
        let most = self.max_cycles.unwrap_or(u64::MAX);
        loop {
            let left = most.saturating_sub(self.machine.counters().cycles);
            let stop = self.pace.resume(&mut self.machine, left)?;
            let cycles = self.machine.counters().cycles;
            match stop {
                Stop::Exit | Stop::Failure(_) => return Ok(stop),
                Stop::Pause if hands_over => return Ok(stop),
                Stop::Output(line) => {
                    watcher.line(line)?;
                    self.machine.line().map_or(Ok(()), |line| watcher.items(line))?;
                }
                Stop::Limit if most.saturating_sub(cycles) < u64::from(CLOCKS_PER_WORD) => {
                    return Ok(stop);
                }
                Stop::Limit => self.machine.place().into_iter().for_each(|it| watcher.reaches(it)),
                Stop::Pause | Stop::Breakpoint => {}
            }
            if watcher.interrupts(cycles)? {
                return Ok(Stop::Breakpoint);
            }
            if self.checkpointer.as_ref().is_some_and(Checkpointer::is_due) {
                self.save(watcher)?;
            }
        }
    }

    /// Makes a checkpoint, if it keeps any. A full disk is no reason to lose the run too.
    fn save(&mut self, watcher: &mut impl Watcher) -> Result<()> {
        let saved =
            self.checkpointer.as_mut().map(|it| it.save(&mut self.machine, &self.files.lock()));
        saved.and_then(Result::err).map_or(Ok(()), |error| watcher.warning(format!("{error:#}")))
    }

    /// The error for what [`advance`](Self::advance) has given, if that is one.
    pub(crate) fn judge(&mut self, stop: Stop) -> Result<()> {
        let cycles = self.machine.counters().cycles;
        Err(match stop {
            Stop::Failure(failure) => self.at(failure.place, failure.message),
            Stop::Limit => {
                self.cut_short(format!("still running after {cycles} cycles; raise --max-cycles"))?
            }
            Stop::Breakpoint => self.cut_short(format!("interrupted after {cycles} cycles"))?,
            _ => return Ok(()),
        })
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        let (counters, mesh) = (self.machine.counters(), self.machine.program().mesh);
        Stats {
            version: 1,
            backend: self.backend.to_string(),
            mesh: mesh.to_string(),
            nodes: mesh.nodes(),
            cycles: counters.cycles,
            stall_cycles: counters.stall_cycles,
            flops: counters.flops,
            efficiency: counters.efficiency(mesh.nodes()),
            run_seconds: self.pace.elapsed().as_secs_f64(),
            seed: self.seed,
        }
    }

    fn cut_short(&mut self, mut why: String) -> Result<Error> {
        if let Some(checkpointer) = &mut self.checkpointer {
            checkpointer.save(&mut self.machine, &self.files.lock())?;
            why +=
                &format!("; go on with --resume {0} --checkpoint {0}", checkpointer.path.display());
        } else if let Some(origin) = self.origin.as_deref().map(Path::display) {
            why += &format!(
                "; its work since {origin} is not saved: add --checkpoint {origin} next time"
            );
        }
        Ok(self.at(self.machine.place(), why))
    }

    /// `message` with its place, above the line of source if that is known to be the same still.
    pub(crate) fn at(&self, place: Option<Place>, message: String) -> Error {
        let Some(place) = place else { return Error::msg(message) };
        let file = Path::new(&place.file);
        let text = self.source.text.clone().and_then(|text| {
            if file == self.source.path { Some(text) } else { troop_tao::read_source(file).ok() }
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
