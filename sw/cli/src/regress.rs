//! `troop regress`.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::{
    builder::{PossibleValue, PossibleValuesParser},
    value_parser,
};
use indicatif::ProgressBar;
use troop_backend::ranks;
use troop_job::{Paths, Role, Usage};
use troop_tnt::Farm;
use troop_verify::{SUITES, Suite, Verdict, distributed, junit};

use crate::{console, signals, targets, tnt};

/// Between two writings of the report it works this many times as long as the last one took.
const THRIFT: u32 = 20;

/// Compares the RTL under Verilator with its models, on seeded random cases
#[derive(clap::Args)]
pub struct Args {
    /// The first seed
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// How many seeds each suite runs
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..=1_000_000))]
    seeds: u32,
    /// Runs only this suite; may be repeated
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = suites())]
    suite: Vec<String>,
    /// Writes the verdicts as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where the waveform of each suite's first failure goes, as SUITE-SEED.vcd
    #[arg(long, value_name = "DIR", default_value = "failures")]
    waves: PathBuf,
    #[command(flatten)]
    farm: Farm,
}

fn suites() -> PossibleValuesParser {
    SUITES.iter().map(|suite| PossibleValue::new(suite.name).help(suite.about)).into()
}

/// The verdicts so far, on the terminal and in the report.
struct Tally<'a> {
    args: &'a Args,
    cases: &'a [(&'a Suite, u64)],
    verdicts: Vec<Verdict>,
    /// For each suite, the cases done and passed, and their time.
    suites: HashMap<&'static str, (u32, u32, Duration)>,
    bar: ProgressBar,
    /// How many verdicts the report has, and when it may be written again.
    reported: (usize, Instant),
}

impl Tally<'_> {
    fn take(&mut self, verdicts: Vec<Verdict>) -> Result<()> {
        for verdict in verdicts {
            let (done, passed, time) = self.suites.entry(verdict.suite).or_default();
            (*done, *time) = (*done + 1, *time + verdict.time);
            let print = |line| self.bar.suspend(|| console::println(line));
            match &verdict.failure {
                Some(failure) => print(format!("FAILED: {failure}\n"))?,
                None => *passed += 1,
            }
            if *done == self.args.seeds {
                let (suite, seconds) = (verdict.suite, time.as_secs_f64());
                print(format!("{suite:<10} {passed} of {done} passed in {seconds:.1} s"))?;
            }
            self.bar.inc(1);
            self.verdicts.push(verdict);
        }
        let is_due = self.reported.0 < self.verdicts.len() && self.reported.1 <= Instant::now();
        if is_due { self.report() } else { Ok(()) }
    }

    /// It is written from the start, so that even a regression that is killed leaves a true one.
    fn report(&mut self) -> Result<()> {
        let Some(path) = &self.args.junit else { return Ok(()) };
        let start = Instant::now();
        let is_stream = !troop_fields::can_be_replaced(path);
        if !is_stream || self.bar.is_finished() {
            targets::write(path, junit(self.cases, &self.verdicts)?.as_bytes())?;
        }
        self.reported = (self.verdicts.len(), Instant::now() + THRIFT * start.elapsed());
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let (cases, farm, mut stop) = (self.cases, &self.args.farm, None);
        // The ranks share each case instead; and a replay is easier to debug in one process.
        if ranks::is_one_of_many() || cases.len() == 1 && *farm == Farm::default() {
            return cases.iter().try_for_each(|(suite, seed)| self.take(vec![suite.run(*seed)?]));
        }
        distributed::run(cases, farm, &tnt::worker()?, |verdicts| {
            self.take(verdicts)?;
            let flag = stop.take().map_or_else(signals::stop, Ok)?;
            let (done, all) = (self.verdicts.len(), cases.len());
            ensure!(
                !stop.insert(flag).load(Ordering::Relaxed),
                "interrupted after {done} of {all} cases"
            );
            Ok(())
        })
    }
}

pub fn execute(args: Args) -> Result<()> {
    let Some(_leader) = ranks::join()? else { return Ok(()) };
    ensure!(
        !ranks::is_one_of_many() || args.farm == Farm::default(),
        Usage("under mpirun the ranks share each case, and take no options for workers".into())
    );
    let mut paths = Paths::default();
    paths.add(Role::Input, &args.farm.hosts)?;
    paths.add_outputs(&["xml"], &args.junit)?;
    paths.add(Role::Output, &args.farm.journal)?;
    let is_chosen = |name: &str| args.suite.iter().any(|it| it.eq_ignore_ascii_case(name));
    let suites = SUITES.iter().filter(|suite| args.suite.is_empty() || is_chosen(suite.name));
    let seeds = || (0..args.seeds).map(|n| args.seed.wrapping_add(n.into()));
    let cases: Vec<_> = suites.flat_map(|suite| seeds().map(move |seed| (suite, seed))).collect();
    let (bar, reported) = (ProgressBar::new(cases.len() as u64), (0, Instant::now()));
    let (verdicts, suites) = Default::default();
    let mut tally = Tally { args: &args, cases: &cases, verdicts, suites, bar, reported };
    tally.report()?;
    let ending = tally.run();
    tally.bar.finish_and_clear();
    tally.report().and(ending)?;

    let mut verdicts = tally.verdicts;
    verdicts.sort_by_key(|verdict| verdict.seed);
    for suite in SUITES {
        let first = verdicts.iter().find(|it| it.suite == suite.name && it.failure.is_some());
        first.iter().try_for_each(|verdict| save_waveform(suite, verdict.seed, &args.waves))?;
    }
    let failures = verdicts.iter().filter(|verdict| verdict.failure.is_some()).count();
    ensure!(failures == 0, "{failures} of {} cases failed", verdicts.len());
    Ok(())
}

fn save_waveform(suite: &Suite, seed: u64, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let path = folder.join(format!("{}-{seed}.vcd", suite.name));
    if suite.record(seed, &path)? {
        console::note(format_args!("the waveform is in {}", path.display()));
    }
    Ok(())
}
