//! The WAPERS port on Verilator and as a model, and AFAPI's ways to a port that need no launcher.

mod mistakes;
mod orders;
mod pc;
mod port;

use std::thread;

/// Runs `work` for each of `nproc` processes, a thread each.
fn together<T: Send>(nproc: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    thread::scope(|threads| {
        let work = &work;
        let running = Vec::from_iter((0..nproc).map(|iproc| threads.spawn(move || work(iproc))));
        running.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
