//! The model of the largest APE100, beside plain C on the same data and as many threads.

mod case;

use std::{fmt, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use self::case::{CASES, Case, SITES, number};

const ROUNDS: usize = 11;
const FLAGS: &str = "-O3 -march=native -ffast-math -fopenmp";
/// 2,048 nodes of 50 MFLOP/s.
const APE100_GIGAFLOPS: f64 = 102.4;
/// Neither fits the second-level cache of a usual core, and both fit the third.
const SCALED: [[u32; 3]; 2] = [[8, 8, 8], [8, 8, 80]];

/// Each side has its fastest of some rounds, taken in turns, since other work on the host only ever slows one.
#[derive(Debug, Serialize)]
pub struct Model {
    vectors: String,
    rows: Vec<Row>,
    /// What two threads gain over one, on the products.
    two_threads_gain: f64,
    /// What ten times the nodes cost, on the same.
    ten_times_the_nodes_cost: f64,
}

#[derive(Debug, Serialize)]
struct Row {
    name: &'static str,
    threads: usize,
    gigaflops: f64,
    c_gigaflops: f64,
    ratio: f64,
    host_peak_gigaflops: f64,
    share_of_host_peak: f64,
    share_of_ape100: f64,
}

impl Row {
    fn measure(case: Case, peer: &Path, threads: usize) -> Result<Self> {
        let round = |_| {
            let model = case.on_model(threads)?;
            let c = case.in_c(peer, threads, &model)?;
            Ok([
                case.gigaflops(model.seconds),
                case.gigaflops(c),
                number(&mut Command::new(peer), threads)?,
            ])
        };
        let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        let [gigaflops, c_gigaflops, peak] =
            [0, 1, 2].map(|at| rounds.iter().map(|round| round[at]).fold(0.0, f64::max));
        Ok(Self {
            name: case.kernel.name,
            threads,
            gigaflops,
            c_gigaflops,
            ratio: gigaflops / c_gigaflops,
            host_peak_gigaflops: peak,
            share_of_host_peak: gigaflops / peak,
            share_of_ape100: gigaflops / APE100_GIGAFLOPS,
        })
    }
}

impl Model {
    /// Measures it on one thread and on two.
    pub fn measure() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let (source, peer) = (folder.path().join("peer.c"), folder.path().join("peer"));
        fs::write(&source, include_str!("peer.c"))?;
        let built =
            Command::new("gcc").args(FLAGS.split(' ')).arg(source).arg("-o").arg(&peer).output();
        let built = built.context("cannot run gcc")?;
        ensure!(
            built.status.success(),
            "gcc has failed: {}",
            String::from_utf8_lossy(&built.stderr)
        );

        let rows = CASES
            .into_iter()
            .flat_map(|case| [1, 2].map(|threads| Row::measure(case, &peer, threads)));
        let rows = rows.collect::<Result<Vec<_>>>()?;
        let mut least = [f64::INFINITY; 2];
        for at in (0..ROUNDS).flat_map(|_| [0, 1]) {
            let mut case = CASES[0];
            case.mesh = SCALED[at];
            least[at] = least[at].min(case.on_model(1)?.seconds);
        }
        Ok(Self {
            vectors: troop_backend::Settings::from_env()?.vectors.to_string(),
            two_threads_gain: rows[1].gigaflops / rows[0].gigaflops,
            ten_times_the_nodes_cost: least[1] / least[0],
            rows,
        })
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "model: 2,048 nodes of {SITES} sites, with {}, beside gcc {FLAGS}",
            self.vectors
        )?;
        writeln!(
            f,
            "kernel          threads  GFLOP/s    in C  ratio  host's peak  of that  of an APE100"
        )?;
        for row in &self.rows {
            let Row {
                name, threads, gigaflops, c_gigaflops, ratio, host_peak_gigaflops: peak, ..
            } = row;
            let [host, ape] =
                [row.share_of_host_peak, row.share_of_ape100].map(|share| 100.0 * share);
            writeln!(
                f,
                "{name:16}{threads:7}{gigaflops:9.1}{c_gigaflops:8.1}{ratio:7.2}{peak:13.1}{host:8.1}%{ape:13.1}%"
            )?;
        }
        let Self { two_threads_gain, ten_times_the_nodes_cost, .. } = self;
        writeln!(
            f,
            "two threads gain {two_threads_gain:.2}; ten times the nodes cost {ten_times_the_nodes_cost:.1} times the time"
        )
    }
}
