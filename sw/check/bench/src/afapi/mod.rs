//! The engine's barrier under Verilator; and shared memory, beside Open MPI.

use std::{
    ffi::OsString, fmt, fs, path::Path, process::Command, sync::atomic::AtomicBool, thread,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use troop_afapi::{Add, Group};
use troop_bus::{Burst, Bus, Step};
use troop_launch::{Job, On, mpirun};
use troop_sim::{Cable, Options, Wiring};
use troop_spec::{
    map::wapers::{CONTROL, ORDERS, STATE, pulling, state},
    wapers::BARRIER_LINES,
};

use crate::timing::median;

/// As in the peer.
const BATCHES: usize = 21;
/// The runs of each side, in turn.
const RUNS: usize = 5;

/// The engine, and shared memory with few processes and with many.
#[derive(Debug, Serialize)]
pub struct Afapi {
    /// From the first clock in which the last station's order stands on its bus, to the last of the read
    /// that finds the barrier passed.
    barrier_clocks: u64,
    shm: Vec<Row>,
}

/// Nanoseconds a call: the median run's median batch.
#[derive(Debug, Serialize)]
struct Row {
    processes: usize,
    barrier_ns: f64,
    sum_ns: f64,
    /// None where Open MPI is not installed.
    mpi_barrier_ns: Option<f64>,
    mpi_sum_ns: Option<f64>,
}

impl Afapi {
    /// `member` is a command that calls [`take_part`](Self::take_part) with two more arguments.
    pub fn measure(member: &[OsString], notify: fn(&str)) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let [source, peer, file] = ["peer.c", "peer", "times"].map(|name| folder.path().join(name));
        fs::write(&source, include_str!("peer.c"))?;
        let built = Command::new("mpicc").arg("-O2").arg(&source).arg("-o").arg(&peer).status();
        let has_peer = built.is_ok_and(|status| status.success());
        if !has_peer {
            notify("there is no working mpicc, so Open MPI is left out");
        }

        let cores = thread::available_parallelism()?.get();
        let row = |(processes, calls): (usize, u32)| {
            let arguments = [calls.to_string().into(), file.clone().into_os_string()];
            let mut job = Job::new(&member[0], processes, On::Shm);
            job.arguments = [&member[1..], &arguments].concat();
            let (mut own, mut theirs) = (Vec::new(), Vec::new());
            for _ in 0..RUNS {
                job.run(&AtomicBool::new(false))?;
                own.push(nanoseconds(&file, calls)?);
                if has_peer {
                    ensure!(
                        mpirun(processes).arg(&peer).args(&arguments).status()?.success(),
                        "the peer has failed"
                    );
                    theirs.push(nanoseconds(&file, calls)?);
                }
            }
            let ([barrier_ns, sum_ns], mpi) = (medians(&own), has_peer.then(|| medians(&theirs)));
            Ok(Row {
                processes,
                barrier_ns,
                sum_ns,
                mpi_barrier_ns: mpi.map(|it| it[0]),
                mpi_sum_ns: mpi.map(|it| it[1]),
            })
        };
        let crowds = [2 * cores, 4 * cores].into_iter().filter(|&it| it <= 64).map(|it| (it, 500));
        let shm = [(2, 20_000)].into_iter().chain(crowds).map(row).collect::<Result<_>>()?;
        Ok(Self { barrier_clocks: barrier_clocks(notify)?, shm })
    }

    /// One process's part. Process 0 writes each batch's seconds to `file`.
    pub fn take_part(mut group: Group, calls: u32, file: &Path) -> Result<()> {
        let (mut times, nproc) = (String::new(), group.nproc() as i64);
        for _ in 0..BATCHES {
            let start = Instant::now();
            (0..calls).try_for_each(|_| group.wait())?;
            let middle = Instant::now();
            for call in 0..calls.into() {
                ensure!(group.reduce(Add, call)? == call * nproc, "a sum is wrong");
            }
            times +=
                &format!("{} {}\n", (middle - start).as_secs_f64(), middle.elapsed().as_secs_f64());
        }
        (group.iproc() == 0).then(|| fs::write(file, times)).transpose()?;
        Ok(group.leave()?)
    }
}

fn medians(pairs: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|at| median(pairs.iter().map(|pair| pair[at])))
}

fn nanoseconds(file: &Path, calls: u32) -> Result<[f64; 2]> {
    let text = fs::read_to_string(file)?;
    let seconds = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok(medians(seconds.as_chunks().0).map(|seconds| seconds * 1e9 / f64::from(calls)))
}

/// The slowest of many, with five stations on a wire that rises at once.
fn barrier_clocks(notify: fn(&str)) -> Result<u64> {
    let mut wiring = Wiring::default();
    wiring.rise_ns = 0;
    let cable = Cable::new(5, &wiring, &Options::notifying(notify))?;
    let mut ports = Vec::from_iter((0..5).map(|at| cable.port(at)));
    ports.iter_mut().try_for_each(|port| port.set(CONTROL, pulling(BARRIER_LINES[0], false)))?;
    let mut slowest = 0;
    for last in (0..5).cycle().take(100) {
        for at in (1..=5).map(|step| (last + step) % 5) {
            ports[at]
                .wait(STATE.address, state::BUSY.mask(), 0, 100)?
                .context("a barrier has not passed")?;
            let (start, mut now) = (cable.clocks(at), [state::BUSY.mask()]);
            ports[at].write(ORDERS.base, &[0])?;
            while at == last && state::BUSY.is_set(now[0]) {
                ports[at].transfer(&mut [Burst::Read(STATE.address, Step::Next, &mut now)])?;
                slowest = slowest.max(cable.clocks(at) - start);
                ensure!(slowest < 1000, "a barrier has not passed");
            }
        }
    }
    Ok(slowest)
}

impl fmt::Display for Afapi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let clocks = self.barrier_clocks;
        writeln!(
            f,
            "afapi: the engine's bare barrier takes {clocks} clocks on a fast wire; the original took 3 µs"
        )?;
        writeln!(f, "in shared memory, ns{:>12}{:>12}{:>8}", "Troop", "Open MPI", "ratio")?;
        for row in &self.shm {
            for (name, own, peer) in [
                ("barrier", row.barrier_ns, row.mpi_barrier_ns),
                ("64-bit sum", row.sum_ns, row.mpi_sum_ns),
            ] {
                let beside =
                    peer.map_or(String::new(), |peer| format!("{peer:12.0}{:8.2}", own / peer));
                writeln!(f, "{:<20}{own:12.0}{beside}", format!("{name} of {}", row.processes))?;
            }
        }
        Ok(())
    }
}
