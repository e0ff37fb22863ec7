//! Waiting for other processes: ever more lazily, and not for one that has gone.

use std::{
    io::{self, Write},
    thread,
    time::{Duration, Instant},
};

use troop_bus::launcher::{Launcher, Request};

use crate::{
    Error, Result,
    call::{Call, Function, processes},
    variable,
};

/// A wait gives its core away but stays awake for this long, and then sleeps for up to [`LONGEST_NAP`].
const WAKEFUL: Duration = Duration::from_millis(1);
const LONGEST_NAP: Duration = Duration::from_millis(2);
/// How often it asks after the others.
const ROUND: Duration = Duration::from_millis(100);
/// The time-out of a [blind](Watch::is_blind) wait, unless one is given; and when a blind start says whom it awaits.
const BLIND_TIMEOUT: Duration = Duration::from_secs(600);
const REMINDER: Duration = Duration::from_secs(5);

/// What can end a wait, other than the processes that it is for.
pub struct Watch {
    pub launcher: Option<Launcher>,
    pub timeout: Option<Duration>,
    /// Nothing tells a slow process from one that has died, or was never started.
    pub is_blind: bool,
}

/// One wait. Look, and [`pause`](Self::pause), in turn.
pub struct Waiter {
    call: Call,
    since: Instant,
    /// When to ask after the others next.
    round: Duration,
    /// The processes that had exited before the last look. They will never come.
    exited: Vec<u32>,
    has_reminded: bool,
}

fn named(numbers: &[u32]) -> String {
    processes(numbers.iter().map(|&process| process as usize))
}

impl Waiter {
    pub fn new(call: Call) -> Self {
        Self { call, since: Instant::now(), round: ROUND, exited: Vec::new(), has_reminded: false }
    }

    /// `missing` says whom it waits for, as far as the caller knows. True if it is time for the caller to
    /// see whether they live, since no launcher does.
    pub fn pause(&mut self, watch: &mut Watch, missing: impl Fn() -> String) -> Result<bool> {
        let (call, waited) = (self.call, self.since.elapsed());
        if !self.exited.is_empty() {
            let who = named(&self.exited);
            return Err(Error::Fault(format!("{who} exited while others waited in {call}")));
        }
        let timeout = watch.timeout.or(watch.is_blind.then_some(BLIND_TIMEOUT));
        if let Some(seconds) = timeout.filter(|&it| waited > it).map(|it| it.as_secs_f64()) {
            let late = watch.ask(&Request::Late)?;
            let who = if late.is_empty() { missing() } else { named(&late) };
            let hint = match watch.timeout {
                Some(_) => String::new(),
                None => format!("; {} can allow more", variable::TIMEOUT),
            };
            return Err(Error::Timeout(format!("{call} has waited {seconds} s for {who}{hint}")));
        }
        if watch.is_blind
            && call == Call::new(Function::Init)
            && waited > REMINDER
            && !self.has_reminded
        {
            self.has_reminded = true;
            let line = format!("afapi: {call} is waiting for {}\n", missing());
            let _ = io::stderr().write_all(line.as_bytes());
        }
        let is_due = waited > self.round;
        if is_due {
            (self.exited, self.round) = (watch.ask(&Request::Exited)?, waited + ROUND);
        }
        if waited < WAKEFUL {
            thread::yield_now()
        } else {
            thread::sleep((waited / 16).min(LONGEST_NAP))
        }
        Ok(is_due && watch.launcher.is_none())
    }
}

impl Watch {
    /// No words if there is no launcher.
    pub fn ask(&mut self, request: &Request) -> Result<Vec<u32>> {
        Ok(self.launcher.as_mut().map_or(Ok(Vec::new()), |launcher| launcher.ask(request))?)
    }

    /// Tells any launcher of a call, with the next request.
    pub fn announce(&mut self, call: Call) -> Result<()> {
        self.launcher.iter_mut().try_for_each(|launcher| Ok(launcher.announce(call.0)?))
    }

    /// Has the launcher end the job, so that the user hears of the cause once and not of its victims.
    pub fn report(&mut self, error: Error) -> Error {
        match &error {
            Error::Fault(why) | Error::Timeout(why) => {
                self.ask(&Request::Fault(why.clone())).err().unwrap_or(error)
            }
            _ => error,
        }
    }

    pub fn leave(&mut self) -> Result<()> {
        self.ask(&Request::Left).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_blind_wait_has_a_time_out_of_its_own() {
        let after = |minutes: u64, timeout, is_blind| {
            let since = Instant::now() - Duration::from_secs(60 * minutes);
            let mut waiter = Waiter { since, ..Waiter::new(Call::new(Function::Wait)) };
            let mut watch = Watch { launcher: None, timeout, is_blind };
            waiter.pause(&mut watch, || processes([1])).err().map(|it| it.to_string())
        };
        let said = "p_wait has waited 600 s for process 1; TROOP_TIMEOUT can allow more";
        assert_eq!(after(11, None, true).as_deref(), Some(said));
        assert_eq!(after(9, None, true), None);
        assert_eq!(after(11, None, false), None);
        assert_eq!(after(11, Some(Duration::from_secs(3600)), true), None);
    }
}
