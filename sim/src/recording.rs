//! Waveforms from code that does not ask for them, such as a failing test.

use std::{
    cell::{Cell, RefCell},
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{Options, Result, Simulator};

thread_local! {
    static STARTING: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    /// The file, and whether a simulator has been given it.
    static WANTED: RefCell<Option<(PathBuf, bool)>> = const { RefCell::new(None) };
}

/// Runs `work`, and leaves at `path` the waveform of the last simulator that it starts on this thread. It also
/// says whether there was one.
pub fn recording<T>(path: &Path, work: impl FnOnce() -> T) -> (T, bool) {
    let outer = WANTED.replace(Some((path.into(), false)));
    (work(), WANTED.replace(outer).is_some_and(|(_, is_used)| is_used))
}

/// How long this thread has spent building and loading simulators.
pub fn starting_time() -> Duration {
    STARTING.get()
}

/// Starts a simulator, which records if that is wanted here.
pub(crate) fn start(
    options: &Options,
    start: impl FnOnce(&Options) -> Result<Simulator>,
) -> Result<Simulator> {
    let start = |options: &Options| {
        let (begun, simulator) = (Instant::now(), start(options));
        STARTING.set(STARTING.get() + begun.elapsed());
        simulator
    };
    WANTED.with_borrow_mut(|wanted| {
        let Some((path, is_used)) = wanted.as_mut().filter(|_| !options.waves) else {
            return start(options);
        };
        let mut simulator = start(&Options { waves: true, ..*options })?;
        // An earlier simulator may still be writing to its file.
        if *is_used {
            let _ = fs::remove_file(&path);
        }
        simulator.record(path)?;
        *is_used = true;
        Ok(simulator)
    })
}
