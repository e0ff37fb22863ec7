//! A run as it shows at a terminal.

use std::{
    sync::{
        Arc, LazyLock, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::Result;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};
use troop_job::Watcher;
use troop_runtime::{Access, Place, Progress};

use crate::console;

/// A transfer that is over sooner shows no bar, and such a run no place.
const BRIEF: Duration = Duration::from_millis(200);

/// The run's bar, and under it that of a transfer.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows how far the moving of a variable has come.
pub fn transfer(Progress { name, access, done, bytes, .. }: Progress) {
    static UNDER_WAY: Mutex<Option<(Instant, Option<ProgressBar>)>> = Mutex::new(None);
    let mut under_way = UNDER_WAY.lock().expect("one thread uses it");
    let (start, bar) = under_way.get_or_insert_with(|| (Instant::now(), None));
    if done == bytes {
        bar.iter().for_each(ProgressBar::finish_and_clear);
        *under_way = None;
    } else if start.elapsed() >= BRIEF {
        let new = || {
            let template = "{msg} {bar:30} {decimal_bytes} of {decimal_total_bytes}, {eta} left";
            let style = ProgressStyle::with_template(template).expect("it is sound");
            let verb = if access == Access::Load { "loading" } else { "reading" };
            BARS.add(ProgressBar::new(bytes))
                .with_style(style)
                .with_message(format!("{verb} {name}"))
        };
        bar.get_or_insert_with(new).set_position(done);
    }
}

pub struct Watch {
    bar: ProgressBar,
    /// The run is worth finishing even if nobody reads what it prints.
    has_files: bool,
    interrupted: [Arc<AtomicBool>; 2],
}

impl Watch {
    /// The run is interrupted by Ctrl-C or SIGTERM, or once it is `asked`.
    pub fn new(max_cycles: Option<u64>, has_files: bool, asked: Arc<AtomicBool>) -> Result<Self> {
        // Both wait for the machine to halt, and for a file that is being written. A second Ctrl-C does not.
        let pressed = Arc::new(AtomicBool::new(false));
        flag::register_conditional_default(SIGINT, pressed.clone())?;
        flag::register(SIGINT, pressed.clone())?;
        flag::register(SIGTERM, pressed.clone())?;
        let (bar, template) = match max_cycles {
            Some(most) => (
                ProgressBar::new(most),
                "{bar:30} {human_pos} cycles, {elapsed}, at most {eta} left{msg}",
            ),
            None => (ProgressBar::no_length(), "{spinner} {human_pos} cycles, {elapsed}{msg}"),
        };
        let bar = BARS
            .add(bar)
            .with_style(ProgressStyle::with_template(template)?)
            .with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, has_files, interrupted: [pressed, asked] })
    }
}

impl Watcher for Watch {
    fn line(&mut self, line: String) -> Result<()> {
        self.bar.suspend(|| console::stream(format_args!("{line}\n"), self.has_files))
    }

    fn warning(&mut self, warning: String) -> Result<()> {
        self.bar.suspend(|| console::note(format_args!("warning: {warning}")));
        Ok(())
    }

    fn reaches(&mut self, Place { file, line, .. }: Place) {
        if self.bar.elapsed() >= BRIEF {
            self.bar.set_message(format!(", at {file}:{line}"));
        }
    }

    fn interrupts(&mut self, cycles: u64) -> Result<bool> {
        self.bar.set_position(cycles);
        Ok(self.interrupted.iter().any(|flag| flag.load(Ordering::Relaxed)))
    }
}
