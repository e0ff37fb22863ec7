//! Many seeds of many suites: their tally, the JUnit report, and the waveforms of failures.

use std::{
    collections::HashMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use troop_backend::ranks;
use troop_tnt::Farm;

use crate::{Suite, Verdict, distributed, junit::junit};

/// Between two writings of the report it works this many times as long as the last one took.
const WORK_PER_REPORT: u32 = 20;

/// Whoever is told of a regression while it goes on.
pub trait Observer {
    /// Takes a failure, or the tally of a suite that has ended.
    fn line(&mut self, line: String) -> Result<()>;
    /// Takes the count of the cases done, and of all.
    fn progress(&mut self, done: usize, all: usize);
    /// Is asked a few times a second, while clients run the cases.
    fn is_interrupted(&mut self) -> Result<bool>;
}

/// What to run. Each suite takes each seed.
pub struct Regression {
    /// The suites.
    pub suites: Vec<&'static Suite>,
    /// The seeds.
    pub seeds: Vec<u64>,
    /// Where the report goes. It is written from the start, so that even a run that is killed leaves a true one.
    pub junit: Option<PathBuf>,
    /// The folder for the waveform of each suite's first failure.
    pub waves: PathBuf,
    /// Is told where each of those is.
    pub notify: fn(&str),
}

struct Tally<'a> {
    regression: &'a Regression,
    cases: &'a [(&'static Suite, u64)],
    verdicts: Vec<Verdict>,
    /// For each suite, the cases done and passed, and their time.
    suites: HashMap<&'static str, (usize, usize, Duration)>,
    /// How many verdicts the report has, and when it may be written again.
    reported: (usize, Instant),
}

impl Regression {
    /// Runs it on the clients of `farm`, whose command is `worker`. It fails if any case does.
    pub fn run(&self, farm: &Farm, worker: &[OsString], observer: impl Observer) -> Result<()> {
        let cases =
            self.suites.iter().flat_map(|&suite| self.seeds.iter().map(move |&it| (suite, it)));
        let (cases, reported) = (&Vec::from_iter(cases), (0, Instant::now()));
        let (verdicts, suites) = Default::default();
        let mut tally = Tally { regression: self, cases, verdicts, suites, reported };
        tally.report(false)?;
        let ending = tally.run(farm, worker, observer);
        tally.report(true).and(ending)?;

        let failures = Vec::from_iter(tally.verdicts.iter().filter(|it| it.failure.is_some()));
        for suite in &self.suites {
            let first = failures.iter().filter(|it| it.suite == suite.name).map(|it| it.seed).min();
            first.into_iter().try_for_each(|seed| self.save_waveform(suite, seed, &self.waves))?;
        }
        ensure!(failures.is_empty(), "{} of {} cases failed", failures.len(), cases.len());
        Ok(())
    }

    fn save_waveform(&self, suite: &Suite, seed: u64, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join(format!("{}-{seed}.vcd", suite.name));
        if suite.record(seed, &path)? {
            (self.notify)(&format!("the waveform is in {}", path.display()));
        }
        Ok(())
    }
}

impl Tally<'_> {
    fn run(&mut self, farm: &Farm, worker: &[OsString], mut observer: impl Observer) -> Result<()> {
        let cases = self.cases;
        // The ranks share each case instead; and a replay is easier to debug in one process.
        if ranks::is_one_of_many() || cases.len() == 1 && *farm == Farm::default() {
            let run =
                |(suite, seed): &(&Suite, u64)| self.take(vec![suite.run(*seed)?], &mut observer);
            return cases.iter().try_for_each(run);
        }
        distributed::run(cases, farm, worker, |verdicts| {
            self.take(verdicts, &mut observer)?;
            let (done, all) = (self.verdicts.len(), cases.len());
            ensure!(!observer.is_interrupted()?, "interrupted after {done} of {all} cases");
            Ok(())
        })
    }

    fn take(&mut self, verdicts: Vec<Verdict>, observer: &mut impl Observer) -> Result<()> {
        for verdict in verdicts {
            let (done, passed, time) = self.suites.entry(verdict.suite).or_default();
            (*done, *time) = (*done + 1, *time + verdict.time);
            match &verdict.failure {
                Some(failure) => observer.line(format!("FAILED: {failure}\n"))?,
                None => *passed += 1,
            }
            if *done == self.regression.seeds.len() {
                let (suite, seconds) = (verdict.suite, time.as_secs_f64());
                observer
                    .line(format!("{suite:<10} {passed} of {done} passed in {seconds:.1} s"))?;
            }
            self.verdicts.push(verdict);
        }
        observer.progress(self.verdicts.len(), self.cases.len());
        let is_due = self.reported.0 < self.verdicts.len() && self.reported.1 <= Instant::now();
        if is_due { self.report(false) } else { Ok(()) }
    }

    /// A stream takes only the last report.
    fn report(&mut self, is_last: bool) -> Result<()> {
        let Some(path) = &self.regression.junit else { return Ok(()) };
        let start = Instant::now();
        if is_last || troop_fields::can_be_replaced(path) {
            troop_fields::write_atomically(path, junit(self.cases, &self.verdicts)?.as_bytes())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.reported = (self.verdicts.len(), Instant::now() + WORK_PER_REPORT * start.elapsed());
        Ok(())
    }
}
