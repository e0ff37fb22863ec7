//! `troop regress`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{
    builder::{PossibleValue, PossibleValuesParser},
    value_parser,
};
use indicatif::ProgressBar;
use troop_verify::{SUITES, junit};

use crate::{console, targets};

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
}

fn suites() -> PossibleValuesParser {
    SUITES.iter().map(|suite| PossibleValue::new(suite.name).help(suite.about)).into()
}

pub fn execute(args: Args) -> Result<()> {
    let Some(_leader) = troop_backend::ranks::join()? else { return Ok(()) };
    targets::check(&args.junit, None)?;
    let is_chosen = |name: &str| args.suite.iter().any(|it| it.eq_ignore_ascii_case(name));
    let mut verdicts = Vec::new();
    for suite in SUITES.iter().filter(|suite| args.suite.is_empty() || is_chosen(suite.name)) {
        let (bar, mut passed) = (ProgressBar::new(args.seeds.into()), 0);
        bar.tick();
        for seed in (0..args.seeds).map(|n| args.seed.wrapping_add(n.into())) {
            let verdict = suite.run(seed)?;
            match &verdict.failure {
                Some(failure) => {
                    bar.suspend(|| console::println(format_args!("FAILED: {failure}\n")))?;
                }
                None => passed += 1,
            }
            verdicts.push(verdict);
            bar.inc(1);
        }
        bar.finish_and_clear();
        let (name, seeds, seconds) = (suite.name, args.seeds, bar.elapsed().as_secs_f64());
        console::println(format_args!("{name:<10} {passed} of {seeds} passed in {seconds:.1} s"))?;
    }
    if let Some(path) = &args.junit {
        let mut xml = Vec::new();
        junit(&verdicts, &mut xml)?;
        targets::write(path, &xml)?;
    }
    let failures = verdicts.iter().filter(|verdict| verdict.failure.is_some()).count();
    ensure!(failures == 0, "{failures} of {} cases failed", verdicts.len());
    Ok(())
}
