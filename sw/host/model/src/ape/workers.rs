//! The threads that help a core's own.
//!
//! Work comes in bursts of some microseconds, so a thread that has none spins for a while before it sleeps. Each
//! starts on the same tiles every time, which are then in its caches, and goes on to what the others have left. Nobody
//! ever waits for a thread that has yet to start, so a busy host costs only the help.

#![allow(unsafe_code)]

use std::{
    any::Any,
    hint, io,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    ptr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, Ordering::*},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use super::nodes::Rounding;

/// How long a thread waits before it sleeps.
const AWAKE: Duration = Duration::from_micros(300);

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// The items that are left of a thread's share, with the first in the low half.
#[derive(Default)]
#[repr(align(128))]
struct Share(AtomicU64);

impl Share {
    fn items(bits: u64) -> Range<u64> {
        bits & u64::from(u32::MAX)..bits >> 32
    }

    /// Its owner takes from the front, and the others from the back.
    fn take(&self, is_own: bool) -> Option<usize> {
        let rest = |bits| {
            (!Self::items(bits).is_empty())
                .then(|| if is_own { bits + 1 } else { bits - (1 << 32) })
        };
        let items = Self::items(self.0.fetch_update(Acquire, Relaxed, rest).ok()?);
        Some(if is_own { items.start } else { items.end - 1 } as usize)
    }
}

/// A task, and the items that it is yet to be called with.
struct Job {
    shares: Vec<Share>,
    /// It points to a [`Task`] while any item is unfinished.
    task: AtomicPtr<()>,
    unfinished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job {
    fn new(shares: usize) -> Self {
        let (task, unfinished, panic) = Default::default();
        Self {
            shares: Vec::from_iter((0..shares).map(|_| Share::default())),
            task,
            unfinished,
            panic,
        }
    }

    fn has_items(&self) -> bool {
        self.shares.iter().any(|it| !Share::items(it.0.load(Relaxed)).is_empty())
    }

    /// Does what is left, and gives whether that has finished the job.
    fn work(&self, thread: usize) -> bool {
        let mut done = 0;
        for step in 0..self.shares.len() {
            while let Some(item) = self.shares[(thread + step) % self.shares.len()].take(step == 0)
            {
                // SAFETY: `Board::post` does not return while this item is unfinished.
                let task = unsafe { *self.task.load(Relaxed).cast::<Task>() };
                if let Err(panic) = panic::catch_unwind(AssertUnwindSafe(|| task(item))) {
                    *self.panic.lock() = Some(panic);
                }
                done += 1;
            }
        }
        done > 0 && self.unfinished.fetch_sub(done, Release) == done
    }
}

/// What threads wait on.
#[derive(Default)]
struct Bell(Mutex<()>, Condvar);

impl Bell {
    fn ring(&self) {
        drop(self.0.lock());
        self.1.notify_all();
    }

    /// It calls `idle` between looks, until it sleeps.
    fn wait(&self, idle: fn(), is_ready: impl Fn() -> bool) {
        let mut since = None;
        while !is_ready() {
            if since.get_or_insert_with(Instant::now).elapsed() < AWAKE {
                idle();
            } else if let mut guard = self.0.lock()
                && !is_ready()
            {
                // If it wakes too late for one burst, it stays up for the next.
                self.1.wait(&mut guard);
                since = None;
            }
        }
    }
}

struct Board {
    /// One item beside the core's own thread, and those that all threads share.
    aside: Job,
    shared: Job,
    is_closed: AtomicBool,
    posted: Bell,
    finished: Bell,
}

impl Board {
    /// Offers `count` items, does `own`, and then sees the items done. A job has one poster at a time.
    fn post<T>(&self, job: &Job, count: usize, task: Task, own: impl FnOnce() -> T) -> T {
        job.unfinished.compare_exchange(0, count, Acquire, Relaxed).expect("the job is free");
        job.task.store(ptr::from_ref(&task).cast_mut().cast(), Relaxed);
        for (at, share) in job.shares.iter().enumerate() {
            let [start, end] =
                [at, at + 1].map(|it| (it * count).div_ceil(job.shares.len()) as u64);
            share.0.store(start | end << 32, Release);
        }
        self.posted.ring();
        let result = panic::catch_unwind(AssertUnwindSafe(own));
        job.work(0);
        // To give way here would hold up the run for the whole turn of another process.
        self.finished.wait(hint::spin_loop, || job.unfinished.load(Acquire) == 0);
        job.panic.lock().take().map_or(result, Err).unwrap_or_else(|it| panic::resume_unwind(it))
    }

    fn serve(&self, thread: usize) {
        let (_rounding, jobs) = (Rounding::standard(), [&self.aside, &self.shared]);
        while !self.is_closed.load(Relaxed) {
            jobs.iter().filter(|job| job.work(thread)).for_each(|_| self.finished.ring());
            self.posted.wait(thread::yield_now, || {
                jobs.iter().any(|it| it.has_items()) || self.is_closed.load(Relaxed)
            });
        }
    }
}

pub struct Workers(Arc<Board>);

impl Workers {
    /// `threads` counts the caller's.
    pub fn new(threads: usize) -> io::Result<Self> {
        let (is_closed, posted, finished) = Default::default();
        let board =
            Board { aside: Job::new(1), shared: Job::new(threads), is_closed, posted, finished };
        let workers = Self(Arc::new(board));
        for thread in 1..threads {
            let board = workers.0.clone();
            thread::Builder::new().spawn(move || board.serve(thread))?;
        }
        Ok(workers)
    }

    /// Calls `task` with each number below `count`.
    pub fn for_each(&self, count: usize, task: impl Fn(usize) + Sync) {
        match self.0.shared.shares.len().min(count) {
            0 | 1 => (0..count).for_each(task),
            _ => self.0.post(&self.0.shared, count, &task, || ()),
        }
    }

    /// Does `own` on this thread, and `other` beside it or after it.
    pub fn join<A, B: Send>(
        &self,
        own: impl FnOnce() -> A,
        other: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let (other, result) = (Mutex::new(Some(other)), Mutex::new(None));
        let task = |_| *result.lock() = other.lock().take().map(|it| it());
        let own = self.0.post(&self.0.aside, 1, &task, own);
        (own, result.into_inner().expect("the item has been done"))
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.0.is_closed.store(true, Relaxed);
        self.0.posted.ring();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_done_once_whether_threads_are_awake_or_asleep() {
        for threads in [1, 2, 5] {
            let workers = Workers::new(threads).unwrap();
            for count in (0..12).chain([1000]).cycle().take(300) {
                let calls = Vec::from_iter((0..count).map(|_| AtomicUsize::new(0)));
                let all = || workers.for_each(count, |it| _ = calls[it].fetch_add(1, Relaxed));
                assert_eq!(workers.join(all, || count), ((), count));
                assert!(calls.iter().all(|it| it.load(Relaxed) == 1));
                thread::sleep(AWAKE * 2 * u32::from(count == 7));
            }
        }
    }

    #[test]
    fn a_thread_that_sleeps_is_woken_to_help_and_when_the_help_is_done() {
        let (workers, meeting) = (Workers::new(2).unwrap(), std::sync::Barrier::new(2));
        thread::sleep(10 * AWAKE);
        let other = || (meeting.wait(), thread::sleep(10 * AWAKE), thread::current().id()).2;
        assert_ne!(workers.join(|| meeting.wait(), other).1, thread::current().id());
    }

    #[test]
    fn a_panic_reaches_the_caller() {
        let workers = Workers::new(3).unwrap();
        let all = || workers.for_each(9, |item| assert_ne!(item, 8));
        assert!(panic::catch_unwind(AssertUnwindSafe(all)).is_err());
        assert_eq!(workers.join(|| 1, || 2), (1, 2));
    }
}
