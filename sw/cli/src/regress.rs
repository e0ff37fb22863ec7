//! `troop regress`.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{
    builder::{PossibleValue, PossibleValuesParser},
    value_parser,
};
use indicatif::ProgressBar;
use troop_backend::ranks;
use troop_tnt::Farm;
use troop_verify::{SUITES, Suite, Verdict, junit, spread};

use crate::{console, targets, tnt};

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

pub fn execute(args: Args) -> Result<()> {
    let Some(_leader) = ranks::join()? else { return Ok(()) };
    targets::check(&args.junit, None)?;
    let is_chosen = |name: &str| args.suite.iter().any(|it| it.eq_ignore_ascii_case(name));
    let suites = SUITES.iter().filter(|suite| args.suite.is_empty() || is_chosen(suite.name));
    let seeds = || (0..args.seeds).map(|n| args.seed.wrapping_add(n.into()));
    let cases: Vec<_> = suites.flat_map(|suite| seeds().map(move |seed| (suite, seed))).collect();
    let (bar, mut verdicts) = (ProgressBar::new(cases.len() as u64), Vec::<Verdict>::new());
    let mut tallies = HashMap::<_, (u32, u32, f64)>::new();
    let mut take = |verdict: Verdict| {
        let (done, passed, seconds) = tallies.entry(verdict.suite).or_default();
        (*done, *seconds) = (*done + 1, *seconds + verdict.time.as_secs_f64());
        match &verdict.failure {
            Some(failure) => {
                bar.suspend(|| console::println(format_args!("FAILED: {failure}\n")))?
            }
            None => *passed += 1,
        }
        if *done == args.seeds {
            bar.suspend(|| {
                console::println(format_args!(
                    "{:<10} {passed} of {done} passed in {seconds:.1} s",
                    verdict.suite
                ))
            })?;
        }
        bar.inc(1);
        verdicts.push(verdict);
        Ok(())
    };
    // The ranks share each case instead; and a replay is easier to debug in one process.
    if ranks::is_one_of_many() || cases.len() == 1 && args.farm == Farm::default() {
        cases.iter().try_for_each(|(suite, seed)| take(suite.run(*seed)?))?;
    } else {
        spread::run(&cases, &args.farm, &tnt::worker()?, take)?;
    }
    bar.finish_and_clear();
    verdicts.sort_by_key(|verdict| {
        (SUITES.iter().position(|suite| suite.name == verdict.suite), verdict.seed)
    });
    if let Some(path) = &args.junit {
        let mut xml = Vec::new();
        junit(&verdicts, &mut xml)?;
        targets::write(path, &xml)?;
    }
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
