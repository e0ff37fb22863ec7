//! The cases of a regression, on the clients of a taskbag.

use std::{ffi::OsString, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use troop_tnt::{Farm, Outcome, Server};

use crate::{SUITES, Suite, Verdict};

/// The [kind](Server::open) of these jobs.
pub const KIND: &str = "regress";

/// How long a case took and what differed; or else why no simulator could be built.
type Report = Result<(Duration, Option<String>), String>;

/// Runs each suite with its seed, and hands the verdicts over as they come. A case that keeps killing its
/// clients has failed.
pub fn run(
    cases: &[(&Suite, u64)],
    farm: &Farm,
    command: &[OsString],
    mut take: impl FnMut(Verdict) -> Result<()>,
) -> Result<()> {
    let server = Server::open(farm, KIND, env!("CARGO_PKG_VERSION").into())?;
    for (suite, seed) in cases {
        server.add(postcard::to_stdvec(&(suite.name, seed))?)?;
    }
    server.hire(farm, command)?;
    let mut left = cases.len();
    while let Some((task, outcome)) = server.next_result()? {
        let (suite, seed) = cases[task as usize];
        let (time, failure) = match outcome {
            Ok(report) => postcard::from_bytes::<Report>(&report)?.map_err(|why| anyhow!(why))?,
            Err(why) => (Duration::ZERO, Some(format!("{why}\n{}", suite.replay(seed)))),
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
        anyhow::Ok((verdict.time, verdict.failure))
    };
    postcard::to_stdvec::<Report>(&run().map_err(|error| format!("{error:#}")))
        .map_err(|error| error.to_string())
}
