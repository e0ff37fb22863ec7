//! The model beside hand-vectorised C and Devito, on the same data and as many threads.

mod kernels;
mod players;
mod table;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use self::{
    kernels::{KERNELS, Kernel},
    players::{Peer, Player},
};

const ROUNDS: usize = 7;
const THREADS: [usize; 2] = [1, 2];
const FLAGS: &str = "-O3 -march=native -ffast-math -fopenmp";
/// More than any cache holds.
const MEMORY_BYTES: u32 = 768 << 20;
/// The sites of the products on 512 nodes. Neither fits the second-level cache of a usual core, and both fit the third.
const SCALED: [u32; 2] = [8192, 81920];
const WHOLE: [&str; 2] = ["dirac --set n=16 --set nt=16", "montecarlo --set n=16"];

/// Each side has its fastest of some rounds, taken in turns, since other work on the host only ever slows one.
#[derive(Debug, Serialize)]
pub struct Model {
    vectors: String,
    hosts: [Host; THREADS.len()],
    rows: Vec<Row>,
    /// What two threads gain over one, on the products with the most nodes.
    two_threads_gain: f64,
    ten_times_the_sites_cost: f64,
    whole: Vec<Whole>,
}

/// Its limits with so many threads.
#[derive(Clone, Copy, Debug, Serialize)]
struct Host {
    threads: usize,
    peak_gigaflops: f64,
    memory_gigabytes_a_second: f64,
}

#[derive(Debug, Serialize)]
struct Row {
    name: &'static str,
    nodes: u32,
    threads: usize,
    gigaflops: f64,
    peer: &'static str,
    /// They are left out if Devito is not there.
    peer_gigaflops: Option<f64>,
    ratio: Option<f64>,
    share_of_host_peak: f64,
    share_of_memory_bandwidth: f64,
    /// That of a triad over as many bytes as the kernel has, which may lie in a cache.
    share_of_triad: f64,
}

/// A run of an example from start to end, with the default mesh and all cores.
#[derive(Debug, Serialize)]
struct Whole {
    name: &'static str,
    mesh: String,
    /// With an empty cache, and then with what that run has left.
    cold_seconds: f64,
    warm_seconds: f64,
}

struct Tools {
    folder: PathBuf,
    c: PathBuf,
    notify: fn(&str),
}

fn least<const N: usize>(
    rounds: usize,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[f64; N]> {
    (0..rounds).try_fold([f64::INFINITY; N], |best, _| {
        round().map(|times| std::array::from_fn(|at| best[at].min(times[at])))
    })
}

impl Tools {
    fn new(folder: &Path, notify: fn(&str)) -> Result<Self> {
        let (source, c) = (folder.join("peer.c"), folder.join("peer"));
        fs::write(&source, include_str!("peer.c"))?;
        fs::write(folder.join("peer.py"), include_str!("peer.py"))?;
        let built =
            Command::new("gcc").args(FLAGS.split(' ')).arg(source).arg("-o").arg(&c).output();
        let built = built.context("cannot run gcc")?;
        ensure!(
            built.status.success(),
            "gcc has failed: {}",
            String::from_utf8_lossy(&built.stderr)
        );
        Ok(Self { folder: folder.into(), c, notify })
    }

    /// Billions a second, for each number of threads.
    fn limit(&self, kind: &str, bytes: u32) -> Result<[f64; 2]> {
        let mut peer = Peer::start(Command::new(&self.c).arg(kind).arg(bytes.to_string()))?;
        let seconds =
            least(3, || Ok([peer.seconds(THREADS[0], 1)?, peer.seconds(THREADS[1], 1)?]))?;
        Ok(seconds.map(f64::recip))
    }

    fn peer(&self, kernel: &Kernel) -> Result<Option<Peer>> {
        if kernel.edge == 0 {
            return Peer::start(Command::new(&self.c).arg(kernel.key).arg(&self.folder)).map(Some);
        }
        let mut python = Command::new("python3");
        let started =
            Peer::start(python.arg(self.folder.join("peer.py")).arg(kernel.key).arg(&self.folder));
        let needs = format!("{} has no peer; it needs `pip install devito`", kernel.name);
        Ok(started.inspect_err(|why| (self.notify)(&format!("{needs}: {why:#}"))).ok())
    }

    fn rows(&self, kernel: &Kernel, hosts: [Host; 2]) -> Result<Vec<Row>> {
        let (mut rows, mut peer, triads) =
            (Vec::new(), None, self.limit("triad", kernel.footprint)?);
        for (mesh, at) in kernel.meshes.into_iter().flat_map(|mesh| [(mesh, 0), (mesh, 1)]) {
            let Host { threads, peak_gigaflops, memory_gigabytes_a_second } = hosts[at];
            let mut player = Player::new(&kernel.source(mesh)?, threads)?;
            let inputs = kernel.fill(&mut player)?;
            if rows.is_empty() {
                for (name, array) in inputs {
                    fs::write(
                        self.folder.join(name),
                        Vec::from_iter(array.words().iter().flat_map(|it| it.to_ne_bytes())),
                    )?;
                }
                peer = self.peer(kernel)?;
            }
            peer.iter().try_for_each(|_| kernel.check(&mut player, &self.folder))?;
            let turns = kernel.turns * threads as u32;
            let [ours, theirs] = least(ROUNDS, || {
                let theirs =
                    peer.as_mut().map_or(Ok(f64::NAN), |peer| peer.seconds(threads, turns))?;
                Ok([player.seconds(turns)?, theirs])
            })?;
            let rate = |each: u32, seconds| {
                1e-9 * f64::from(each) * f64::from(kernel.sites) * f64::from(turns) / seconds
            };
            let (gigaflops, gigabytes) = (rate(kernel.flops, ours), rate(kernel.bytes, ours));
            rows.push(Row {
                name: kernel.name,
                nodes: mesh.iter().product(),
                threads,
                gigaflops,
                peer: if kernel.edge == 0 { "C" } else { "Devito" },
                peer_gigaflops: peer.as_ref().map(|_| rate(kernel.flops, theirs)),
                ratio: peer.as_ref().map(|_| theirs / ours),
                share_of_host_peak: gigaflops / peak_gigaflops,
                share_of_memory_bandwidth: gigabytes / memory_gigabytes_a_second,
                share_of_triad: gigabytes / triads[at],
            });
        }
        Ok(rows)
    }

    fn whole(&self, troop: &Path, name: &'static str) -> Result<Whole> {
        let (cache, stats) = (tempfile::tempdir_in(&self.folder)?, self.folder.join("stats.json"));
        let mut command = Command::new(troop);
        command
            .arg("run")
            .args(name.split(' '))
            .args(["--on", "model", "--seed", "1", "--stats"])
            .arg(&stats);
        let mut run = || {
            let (start, output) =
                (Instant::now(), command.env("TROOP_CACHE", cache.path()).output()?);
            ensure!(
                output.status.success(),
                "{name} has failed: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            Ok([start.elapsed().as_secs_f64()])
        };
        let ([cold_seconds], [warm_seconds]) = (run()?, least(3, run)?);
        let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
        Ok(Whole {
            name,
            mesh: stats["mesh"].as_str().unwrap_or_default().into(),
            cold_seconds,
            warm_seconds,
        })
    }
}

fn ten_times_the_sites_cost() -> Result<f64> {
    let [few, many] = SCALED.map(|sites| {
        let mut source = KERNELS[0].source([8, 8, 8])?;
        source.constants.push(("sites".into(), sites.to_string()));
        let mut player = Player::new(&source, 1)?;
        KERNELS[0].fill(&mut player).map(|_| player)
    });
    let (mut few, mut many) = (few?, many?);
    let [short, long] = least(ROUNDS, || Ok([few.seconds(30)?, many.seconds(30)?]))?;
    Ok(long / short)
}

impl Model {
    /// Measures it on one thread and on two, and tells `notify` of what is left out. `troop` is the command.
    pub fn measure(troop: &Path, notify: fn(&str)) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let tools = Tools::new(folder.path(), notify)?;
        let (peaks, memories) = (tools.limit("peak", 1)?, tools.limit("triad", MEMORY_BYTES)?);
        let hosts = [0, 1].map(|at| Host {
            threads: THREADS[at],
            peak_gigaflops: peaks[at],
            memory_gigabytes_a_second: memories[at],
        });
        let rows =
            KERNELS.iter().map(|kernel| tools.rows(kernel, hosts)).collect::<Result<Vec<_>>>()?;
        let [.., one, two] = &rows[0][..] else { unreachable!("each mesh has two rows") };
        Ok(Self {
            vectors: troop_backend::Settings::from_env()?.vectors.to_string(),
            hosts,
            two_threads_gain: two.gigaflops / one.gigaflops,
            ten_times_the_sites_cost: ten_times_the_sites_cost()?,
            rows: rows.into_iter().flatten().collect(),
            whole: WHOLE.into_iter().map(|name| tools.whole(troop, name)).collect::<Result<_>>()?,
        })
    }
}
