//! A sweep or a regression as it shows at a terminal.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish};
use troop_job::sweep;
use troop_verify::regression;

use crate::{console, signals};

pub struct Progress {
    bar: ProgressBar,
    /// Until the runs begin, as while hosts are being chosen, Ctrl-C ends the command at once.
    stop: Option<Arc<AtomicBool>>,
}

impl Progress {
    pub fn new() -> Self {
        Self { bar: ProgressBar::no_length().with_finish(ProgressFinish::AndClear), stop: None }
    }
}

impl regression::Observer for Progress {
    fn line(&mut self, line: String) -> Result<()> {
        self.bar.suspend(|| console::println(line))
    }

    fn progress(&mut self, done: usize, all: usize) {
        self.bar.set_length(all as u64);
        self.bar.set_position(done as u64);
    }

    fn is_interrupted(&mut self) -> Result<bool> {
        let stop = self.stop.take().map_or_else(signals::stop, Ok)?;
        Ok(self.stop.insert(stop).load(Ordering::Relaxed))
    }
}

impl sweep::Observer for Progress {
    fn note(&mut self, line: String) {
        self.bar.suspend(|| console::note(line));
    }

    fn interrupts(&mut self, done: usize, all: usize) -> Result<bool> {
        regression::Observer::progress(self, done, all);
        regression::Observer::is_interrupted(self)
    }
}
