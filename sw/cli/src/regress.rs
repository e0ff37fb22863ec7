//! `troop regress`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{
    builder::{PossibleValue, PossibleValuesParser},
    value_parser,
};
use troop_backend::ranks;
use troop_job::{Paths, Role, Usage};
use troop_tnt::Farm;
use troop_verify::{SUITES, regression::Regression};

use crate::{console, progress::Progress, tnt};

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
    let seeds = (0..args.seeds).map(|n| args.seed.wrapping_add(n.into())).collect();
    let (suites, Args { junit, waves, farm, .. }) = (suites.collect(), args);
    let regression = Regression { suites, seeds, junit, waves, notify: |line| console::note(line) };
    regression.run(&farm, &tnt::worker()?, Progress::new())
}
