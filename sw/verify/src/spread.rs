//! The cases of a regression, on the clients of a taskbag.

use std::{ffi::OsString, fs, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use troop_tnt::{Farm, Outcome, Server};

use crate::{SUITES, Suite, Verdict};

/// The [kind](Server::open) of these jobs.
pub const KIND: &str = "regress";

/// Starts the error of a case that could not be run, as when no simulator can be built.
const UNTRIED: &str = "untried: ";

/// Runs each suite with its seed, and hands the verdicts over as they come. A case that keeps killing its
/// clients has failed.
pub fn run(
    cases: &[(&Suite, u64)],
    farm: &Farm,
    command: &[OsString],
    mut take: impl FnMut(Verdict) -> Result<()>,
) -> Result<()> {
    // A journal's verdicts say nothing of another build.
    let built = fs::metadata(&command[0])?.modified()?;
    let server = Server::open(farm, KIND, postcard::to_stdvec(&built)?)?;
    for (suite, seed) in cases {
        server.add(postcard::to_stdvec(&(suite.name, seed))?)?;
    }
    server.hire(farm, command)?;
    let mut left = cases.len();
    while let Some((task, outcome)) = server.next_result()? {
        let (suite, seed) = cases[task as usize];
        let (time, failure) = match outcome {
            Ok(report) => postcard::from_bytes(&report)?,
            Err(why) => match why.strip_prefix(UNTRIED) {
                Some(why) => bail!("{why}"),
                None => (Duration::ZERO, Some(format!("{why}\n{}", suite.replay(seed)))),
            },
        };
        take(Verdict { suite: suite.name, seed, time, failure })?;
        left -= 1;
    }
    ensure!(left == 0, "the regression has quit before {left} of its cases");
    Ok(())
}

/// Does one task.
pub fn work(task: &[u8]) -> Outcome {
    let run = || {
        let (name, seed): (&str, u64) = postcard::from_bytes(task)?;
        let verdict = SUITES
            .iter()
            .find(|suite| suite.name == name)
            .context("there is no such suite")?
            .run(seed)?;
        anyhow::Ok(postcard::to_stdvec(&(verdict.time, verdict.failure))?)
    };
    run().map_err(|error| format!("{UNTRIED}{error:#}"))
}
