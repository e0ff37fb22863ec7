//! The WAPERS port on Verilator and as a model, and AFAPI's ways to a port that need no launcher.

mod mistakes;
mod orders;
mod pc;
mod port;

use std::thread;

use troop_afapi::{Group, Result};

type Call = fn(&mut Group) -> Result<()>;

/// Why a process could not join.
fn refusal(joined: Result<Group>) -> String {
    joined.err().expect("an error").to_string()
}

/// Runs `work` for each of `nproc` processes, a thread each.
fn together<T: Send>(nproc: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|threads| {
        let work = &work;
        let running = Vec::from_iter((0..nproc).map(|iproc| threads.spawn(move || work(iproc))));
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
