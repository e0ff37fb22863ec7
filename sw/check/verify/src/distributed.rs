//! The cases of a regression, on the clients of a taskbag.

use std::{ffi::OsString, fs, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use troop_tnt::{Farm, Outcome, Server};

use crate::{SUITES, Suite, Verdict};

/// The [kind](Server::open) of these jobs.
pub const KIND: &str = "regress";

/// Starts the error of a case that could not be run, as when no simulator can be built.
const UNTRIED: &str = "untried: ";

/// Runs each suite with its seed, and hands the verdicts over as they come: some or none, a few times a
/// second. A case that keeps killing its clients has failed.
pub fn run(
    cases: &[(&Suite, u64)],
    farm: &Farm,
    command: &[OsString],
    mut take: impl FnMut(Vec<Verdict>) -> Result<()>,
) -> Result<()> {
    // A journal's verdicts say nothing of another build.
    let built = fs::metadata(&command[0])?.modified()?;
    let server = Server::open(farm, KIND, postcard::to_stdvec(&built)?)?;
    for (suite, seed) in cases {
        server.add(postcard::to_stdvec(&(suite.name, seed))?)?;
    }
    server.start_clients(farm, command)?;
    let mut left = cases.len();
    while let Some(results) = server.results(Duration::from_millis(100))? {
        let (mut verdicts, mut untried) = (Vec::new(), None);
        for (task, outcome) in results {
            let (suite, seed) = cases[task as usize];
            let (time, failure) = match outcome {
                Ok(report) => postcard::from_bytes(&report)?,
                Err(why) if why.starts_with(UNTRIED) => {
                    untried = Some(why[UNTRIED.len()..].to_owned());
                    continue;
                }
                Err(why) => (Duration::ZERO, Some(format!("{why}\n{}", suite.replay(seed)))),
            };
            verdicts.push(Verdict { suite: suite.name, seed, time, failure });
        }
        left -= verdicts.len();
        take(verdicts)?;
        if let Some(why) = untried {
            bail!("{why}");
        }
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
