//! The thread that looks after a connection between its owner's calls.

use std::{
    io, mem,
    os::fd::{BorrowedFd, RawFd},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, Once,
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// How many forks lie between the first process and this one, and how many either has made.
static GENERATION: AtomicU32 = AtomicU32::new(0);
static FORKS: AtomicU32 = AtomicU32::new(0);
/// A fork waits until no worker is at work, so that the child copies nothing that is half changed.
static FORKING: AtomicU32 = AtomicU32::new(0);
static AT_WORK: AtomicU32 = AtomicU32::new(0);

/// Long enough that a panic which comes back does not flood the terminal.
const AFTER_PANIC: Rest = Rest::millis(500);

extern "C" fn before_fork() {
    FORKS.fetch_add(1, SeqCst);
    FORKING.fetch_add(1, SeqCst);
    while AT_WORK.load(SeqCst) > 0 {
        thread::yield_now();
    }
}

extern "C" fn in_parent() {
    FORKING.fetch_sub(1, SeqCst);
}

extern "C" fn in_child() {
    GENERATION.fetch_add(1, SeqCst);
    [&FORKING, &AT_WORK].into_iter().for_each(|count| count.store(0, SeqCst));
}

/// How long to leave a connection alone.
#[derive(Clone, Copy)]
pub struct Rest {
    pub time: Duration,
    /// Unless this has something to read first. It must stay open as long as the worker lives.
    pub socket: Option<RawFd>,
}

impl Rest {
    pub const fn millis(millis: u64) -> Self {
        Self { time: Duration::from_millis(millis), socket: None }
    }

    pub fn take(self) {
        let Some(socket) = self.socket else { return thread::park_timeout(self.time) };
        // SAFETY: see the field.
        let socket = unsafe { BorrowedFd::borrow_raw(socket) };
        // An interruption only shortens it.
        let _ = poll(
            &mut [PollFd::new(&socket, PollFlags::IN)],
            Timespec::try_from(self.time).ok().as_ref(),
        );
    }
}

pub trait Task: Send + Sync + 'static {
    fn service(&self) -> Rest;
}

pub struct Worker<C: Task> {
    pub task: Arc<C>,
    thread: Option<(JoinHandle<()>, Arc<AtomicBool>)>,
    generation: u32,
    forks: u32,
}

impl<C: Task> Worker<C> {
    pub fn new(task: C) -> io::Result<Self> {
        static HOOKS: Once = Once::new();
        HOOKS.call_once(|| {
            // SAFETY: the three functions touch only atomics.
            _ = unsafe { libc::pthread_atfork(Some(before_fork), Some(in_parent), Some(in_child)) }
        });
        let mut worker =
            Self { task: Arc::new(task), thread: None, generation: 0, forks: FORKS.load(SeqCst) };
        worker.start().map(|()| worker)
    }

    fn start(&mut self) -> io::Result<()> {
        let (task, stop) = (self.task.clone(), Arc::new(AtomicBool::new(false)));
        let stopped = stop.clone();
        let work = move || {
            while !stopped.load(SeqCst) {
                AT_WORK.fetch_add(1, SeqCst);
                let rest = match FORKING.load(SeqCst) {
                    // It runs the user's code too: the station's bus, and the handlers of its mail.
                    0 => catch_unwind(AssertUnwindSafe(|| task.service())).unwrap_or(AFTER_PANIC),
                    _ => Rest::millis(1),
                };
                AT_WORK.fetch_sub(1, SeqCst);
                rest.take();
            }
        };
        let thread = thread::Builder::new().name("msm".into()).spawn(work)?;
        // Any earlier thread was a parent's.
        mem::forget(self.thread.replace((thread, stop)));
        self.generation = GENERATION.load(SeqCst);
        Ok(())
    }

    /// Starts it again, if this is a child that has not yet. If it cannot, the next call tries.
    pub fn revive(&mut self) -> &C {
        if self.generation != GENERATION.load(SeqCst) {
            let _ = self.start();
        }
        &self.task
    }

    /// Ends it, and says whether no other process can have the connection.
    pub fn stop(&mut self) -> bool {
        match self.thread.take() {
            Some((thread, stop)) if self.generation == GENERATION.load(SeqCst) => {
                stop.store(true, SeqCst);
                thread.thread().unpark();
                let _ = thread.join();
            }
            inherited => mem::forget(inherited),
        }
        self.forks == FORKS.load(SeqCst)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Sender, channel};

    use super::*;

    struct PanicsOnce(AtomicU32, Sender<()>);

    impl Task for PanicsOnce {
        fn service(&self) -> Rest {
            assert!(self.0.fetch_add(1, SeqCst) > 0, "the first round panics");
            self.1.send(()).unwrap();
            Rest::millis(1000)
        }
    }

    #[test]
    fn a_panic_ends_only_its_round_and_holds_up_no_fork() {
        let (serviced, rounds) = channel();
        let mut worker = Worker::new(PanicsOnce(AtomicU32::new(0), serviced)).unwrap();
        rounds.recv_timeout(Duration::from_secs(60)).unwrap();
        worker.stop();
        // What a fork waits for.
        assert_eq!(AT_WORK.load(SeqCst), 0);
    }
}
