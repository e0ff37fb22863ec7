//! Waiting for other processes: ever more lazily, and not for one that has gone.

use std::{
    thread,
    time::{Duration, Instant},
};

use troop_bus::launcher::{Launcher, Request};

use crate::{
    Error, Result,
    call::{Call, processes},
};

/// A wait gives its core away but stays awake for this long, and then sleeps for up to [`LONGEST_NAP`].
const WAKEFUL: Duration = Duration::from_millis(1);
const LONGEST_NAP: Duration = Duration::from_millis(2);
/// How often it asks the launcher about the others.
const ROUND: Duration = Duration::from_millis(100);

/// What can end a wait, other than the processes that it is for.
pub struct Watch {
    pub launcher: Option<Launcher>,
    pub timeout: Option<Duration>,
}

/// One wait. Look, and [`pause`](Self::pause), in turn.
pub struct Vigil {
    call: Call,
    since: Instant,
    /// When to ask the launcher next.
    round: Duration,
    /// The processes that had exited before the last look. They will never come.
    exited: Vec<u32>,
}

impl Vigil {
    pub fn new(call: Call) -> Self {
        Self { call, since: Instant::now(), round: ROUND, exited: Vec::new() }
    }

    /// `missing` says whom it waits for, as far as that is known.
    pub fn pause(&mut self, watch: &mut Watch, missing: impl FnOnce() -> String) -> Result<()> {
        let (call, waited) = (self.call, self.since.elapsed());
        if !self.exited.is_empty() {
            let who = processes(self.exited.iter().map(|&process| process as usize));
            return Err(Error::Fault(format!("{who} exited while others waited in {call}")));
        }
        if let Some(timeout) = watch.timeout.filter(|&timeout| waited > timeout) {
            let (seconds, who) = (timeout.as_secs_f64(), missing());
            return Err(Error::Timeout(format!("{call} has waited {seconds} s for {who}")));
        }
        if let Some(launcher) = watch.launcher.as_mut().filter(|_| waited > self.round) {
            (self.exited, self.round) = (launcher.ask(&Request::Exited)?, waited + ROUND);
        }
        if waited < WAKEFUL {
            thread::yield_now()
        } else {
            thread::sleep((waited / 16).min(LONGEST_NAP))
        }
        Ok(())
    }
}

impl Watch {
    /// Has the launcher end the job for a fault, so that the user hears of it once.
    pub fn report(&mut self, error: Error) -> Error {
        match (&mut self.launcher, &error) {
            (Some(launcher), Error::Fault(why)) => {
                launcher.ask(&Request::Fault(why.clone())).map_or_else(Error::Bus, |_| error)
            }
            _ => error,
        }
    }

    pub fn leave(&mut self) -> Result<()> {
        self.launcher
            .iter_mut()
            .try_for_each(|launcher| Ok(launcher.ask(&Request::Left).map(drop)?))
    }
}
