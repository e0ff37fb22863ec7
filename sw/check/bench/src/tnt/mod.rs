//! The taskbag: its cost for each task, beside dask's; and what more clients gain.

use std::{
    ffi::OsString,
    fmt, fs,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use troop_tnt::{
    Farm, Outcome, Server,
    nearest::{Metric, Problem},
};

const EMPTY_TASKS: u32 = 20_000;
/// N, D and M, as in the paper's fourth column.
const PROBLEM: [usize; 3] = [60_000, 3, 100];
const ROUNDS: usize = 5;
const SLEEPERS: u32 = 60;
const NAPS: u32 = 10;
const NAP: Duration = Duration::from_secs(1);

/// Every time includes starting the clients.
#[derive(Debug, Serialize)]
pub struct Tnt {
    /// Tasks a second. They are left out unless `python3` has `troop` and `distributed`.
    empty_tasks: Option<f64>,
    dask_empty_tasks: Option<f64>,
    /// With one client and with two: the fastest of a few rounds.
    nearest_seconds: [f64; 2],
    nearest_gain: f64,
    /// The time slept by 60 clients over the time passed: a measure of dispatch only.
    sleeping_gain: f64,
}

fn farm(workers: u32) -> Farm {
    let mut farm = Farm::default();
    farm.workers = Some(workers);
    farm
}

impl Tnt {
    /// The [kind](Server::open) of the job whose tasks [`sleep`](Self::sleep).
    pub const SLEEP: &str = "sleep";

    /// Does one such task.
    pub fn sleep(_: &[u8]) -> Outcome {
        thread::sleep(NAP);
        Ok(Vec::new())
    }

    /// Measures it with clients that run `worker`, and tells `notify` of what is left out.
    pub fn measure(worker: &[OsString], notify: fn(&str)) -> Result<Self> {
        let needs = "empty tasks are left out; they need `pip install ./sw/python distributed`";
        let rates = empty_tasks().inspect_err(|why| notify(&format!("{needs}: {why:#}")));
        let (empty_tasks, dask_empty_tasks) = rates.ok().unzip();
        let nearest_seconds = nearest_seconds(worker)?;
        let nearest_gain = nearest_seconds[0] / nearest_seconds[1];
        Ok(Self {
            empty_tasks,
            dask_empty_tasks,
            nearest_seconds,
            nearest_gain,
            sleeping_gain: sleeping_gain(worker)?,
        })
    }
}

/// Troop's rate and dask's.
fn empty_tasks() -> Result<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    let script = folder.path().join("empty.py");
    fs::write(&script, include_str!("empty.py"))?;
    let output = Command::new("python3").arg(script).arg(EMPTY_TASKS.to_string()).output();
    let output = output.context("cannot run python3")?;
    let [printed, said] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let mut rates = printed.split_whitespace().flat_map(str::parse);
    let last_words = said.lines().last().unwrap_or("the script has printed nothing");
    rates.next().zip(rates.next()).context(last_words.to_owned())
}

fn nearest_seconds(worker: &[OsString]) -> Result<[f64; 2]> {
    let ([n, d, m], mut random) = (PROBLEM, ChaCha8Rng::seed_from_u64(1));
    let problem = Problem::new(
        &Vec::from_iter((0..n * d).map(|_| random.random())),
        d,
        m,
        Metric::Euclidean,
    )?;
    let (mut indices, mut distances, mut least) =
        (vec![0; n * m], vec![0.0; n * m], [f64::INFINITY; 2]);
    for at in (0..ROUNDS).flat_map(|_| [0, 1]) {
        let start = Instant::now();
        problem.solve(&farm(at as u32 + 1), worker, (&mut indices, &mut distances), |_| {
            anyhow::Ok(())
        })?;
        least[at] = least[at].min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}

fn sleeping_gain(worker: &[OsString]) -> Result<f64> {
    let start = Instant::now();
    let server = Server::open(&farm(SLEEPERS), Tnt::SLEEP, Vec::new())?;
    (0..SLEEPERS * NAPS).try_for_each(|_| server.add(Vec::new()).map(drop))?;
    server.start_clients(&farm(SLEEPERS), worker)?;
    while let Some((_, outcome)) = server.next_result()? {
        outcome.map_err(|why| anyhow!(why))?;
    }
    Ok((NAP * SLEEPERS * NAPS).div_duration_f64(start.elapsed()))
}

impl fmt::Display for Tnt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { nearest_seconds: [one, two], nearest_gain, sleeping_gain, .. }, [n, d, m]) =
            (self, PROBLEM);
        writeln!(f, "tnt: with the time to start the clients")?;
        if let Some((ours, dask)) = self.empty_tasks.zip(self.dask_empty_tasks) {
            writeln!(
                f,
                "{EMPTY_TASKS} empty tasks from Python: {ours:.0} a second; dask.distributed {dask:.0}; {:.0} times as fast",
                ours / dask
            )?;
        }
        writeln!(
            f,
            "{m} nearest of {n} points in {d} dimensions: {one:.2} s on one client, {two:.2} s on two; they gain {nearest_gain:.2}"
        )?;
        writeln!(
            f,
            "{SLEEPERS} clients with tasks that sleep for {NAP:?}: they gain {sleeping_gain:.1}, which measures dispatch only"
        )
    }
}
