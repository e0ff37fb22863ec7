//! The suites of `troop regress`.

use std::{
    panic::{self, AssertUnwindSafe},
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};

use crate::{
    arithmetic, functions,
    programs::{self, Beside},
    stations,
};

/// A kind of random case.
#[derive(Debug)]
pub struct Suite {
    /// What `--suite` calls it.
    pub name: &'static str,
    /// What one seed compares.
    pub about: &'static str,
    check: fn(u64) -> Result<()>,
}

/// Every suite, from the smallest block up.
pub const SUITES: &[Suite] = &[
    Suite {
        name: "fma",
        about: "100,000 multiply-adds on the fma block, against a software oracle",
        check: arithmetic::fma_suite,
    },
    Suite {
        name: "mad",
        about: "2,000 multiply-adds on a whole MAD while signs and `where` change",
        check: arithmetic::mad_suite,
    },
    Suite {
        name: "fifo",
        about: "100,000 clocks of the FIFO at its pins, against a list",
        check: crate::fifo::suite,
    },
    Suite {
        name: "rn1",
        about: "100,000 clocks of random circuits on all of a router's inputs, against a naive model",
        check: crate::router::suite,
    },
    Suite {
        name: "wapers",
        about: "every AFAPI call on two or three ports, against plain arithmetic",
        check: crate::wapers::suite,
    },
    Suite {
        name: "machine",
        about: "900 random words and host traffic on a whole station, against the model",
        check: |seed| crate::machine::run(seed).map(drop),
    },
    Suite {
        name: "cache",
        about: "the same through tiny caches, with flipped bits in SDRAM, or with SDRAM that has failed",
        check: |seed| crate::machine::run_caches(seed).map(drop),
    },
    Suite {
        name: "functions",
        about: "compiled division and the mathematical functions, against the oracle",
        check: functions::suite,
    },
    Suite {
        name: "compiler",
        about: "a random TAO program on three meshes: reference interpreter and model",
        check: |seed| programs::suite(seed, Beside::Nothing),
    },
    Suite {
        name: "tao",
        about: "the same, and on Verilator",
        check: |seed| programs::suite(seed, Beside::Verilator),
    },
    Suite {
        name: "large",
        about: "a random TAO program with long loops, on up to 567 nodes: reference interpreter and model",
        check: programs::large_suite,
    },
    Suite {
        name: "translator",
        about: "the model's native code on two random TAO programs, and at times on random words: interpreter and Verilator",
        check: |seed| {
            // Random words make many short blocks, which are slow to compile.
            if seed % 4 == 1 {
                crate::machine::run_with(seed, stations::translated(seed))?;
            }
            programs::translated_suite(seed)
        },
    },
    Suite {
        name: "lattice",
        about: "a random <lattice> program on six meshes of 1 to 2,048 nodes, against an oracle with no mesh",
        check: crate::lattice::suite,
    },
    Suite {
        name: "network",
        about: "300 messages among 16 stations, with noise or a dead router, against their memories",
        check: crate::network::suite,
    },
];

/// How one seed of one suite went.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The suite's name.
    pub suite: &'static str,
    /// The seed.
    pub seed: u64,
    /// How long it took, without the building of simulators.
    pub time: Duration,
    /// What differed, ending with the command that replays it; `None` if nothing did.
    pub failure: Option<String>,
}

impl Suite {
    /// Runs the case of `seed`. A panic in what is under test is a failure like any other.
    ///
    /// # Errors
    ///
    /// If no simulator can be built, which says nothing of the seed.
    pub fn run(&self, seed: u64) -> Result<Verdict> {
        let (start, built) = (Instant::now(), troop_sim::starting_time());
        let failure = match catching(|| (self.check)(seed)) {
            Err(error) if stations::is_unbuilt(&error) => return Err(error),
            outcome => outcome.err().map(|error| format!("{error:#}")),
        };
        let failure = failure.map(|what| format!("{what}\n{}", self.replay(seed)));
        let time = start.elapsed().saturating_sub(troop_sim::starting_time() - built);
        Ok(Verdict { suite: self.name, seed, time, failure })
    }

    /// Runs the case again, and leaves at `path` the waveform of the last simulator that it starts. False if it
    /// starts none.
    pub fn record(&self, seed: u64, path: &Path) -> Result<bool> {
        let (verdict, is_recorded) = troop_sim::recording(path, || self.run(seed));
        verdict.map(|_| is_recorded)
    }

    pub(crate) fn replay(&self, seed: u64) -> String {
        format!("replay: troop regress --suite {} --seed {seed} --seeds 1", self.name)
    }
}

/// Turns a panic into an error.
pub(crate) fn catching<T>(check: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        bail!("panic: {}", text.or(panic.downcast_ref().copied()).unwrap_or_default())
    })
}

/// Runs a suite as a test.
#[cfg(test)]
pub(crate) fn assert_passes(name: &str, seeds: std::ops::RangeInclusive<u64>) {
    let suite = SUITES.iter().find(|suite| suite.name == name).unwrap();
    for seed in seeds {
        if let Some(failure) = suite.run(seed).unwrap_or_else(|error| panic!("{error}")).failure {
            panic!("{failure}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn toy(check: fn(u64) -> Result<()>) -> Suite {
        Suite { name: "toy", about: "", check }
    }

    #[test]
    fn a_failure_or_a_panic_ends_with_its_replay_command() {
        let replay = "replay: troop regress --suite toy --seed 7 --seeds 1";
        let failed = toy(|seed| bail!("{seed} differs")).run(7).unwrap().failure;
        assert_eq!(failed, Some(format!("7 differs\n{replay}")));
        let panicked = toy(|seed| panic!("{seed} is odd")).run(7).unwrap().failure;
        assert_eq!(panicked, Some(format!("panic: 7 is odd\n{replay}")));
    }

    #[rstest::rstest]
    fn a_block_passes(#[values("fifo", "rn1", "wapers")] name: &str) {
        assert_passes(name, 3..=4);
    }

    #[test]
    fn a_case_is_recorded_if_it_starts_a_simulator() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("case.vcd");
        assert!(!toy(|_| bail!("no")).record(1, &path).unwrap());
        assert!(toy(crate::fifo::suite).record(1, &path).unwrap());
        let waveform = std::fs::read_to_string(path).unwrap();
        assert!(waveform.contains("half_full") && waveform.matches("\n#").count() >= 200_000);
    }

    #[test]
    fn a_missing_tool_is_no_verdict() {
        let missing = toy(|_| Err(troop_sim::Error::Missing(troop_sim::Tool::VERILATOR).into()));
        assert!(missing.run(7).is_err());
    }
}
