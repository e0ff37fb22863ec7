//! What is known of each process, and whether the job can go on.

use std::{
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    time::{Duration, Instant},
};

use troop_afapi::disagreement;

/// Once two processes differ, how long the rest have to call too, so that the odd one can be told.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
struct Entry {
    /// How many calls it has begun, and the code of the last.
    calls: u64,
    call: u16,
    left: bool,
    exited: bool,
}

pub struct ProcessTable {
    entries: Vec<Entry>,
    /// The count of calls at which two first differed, and when.
    dispute: Option<(u64, Instant)>,
    verdict: Option<String>,
    /// A failure that stops no other process.
    late_failure: Option<String>,
}

/// How a process has ended, after its name.
pub fn describe_exit(status: ExitStatus) -> String {
    match (status.code(), status.signal()) {
        (Some(code), _) => format!("exited with status {code}"),
        (_, signal) => {
            let (number, name) =
                (signal.unwrap_or(0), signal.and_then(signal_hook::low_level::signal_name));
            format!("was killed by signal {number} ({})", name.unwrap_or("unknown"))
        }
    }
}

impl ProcessTable {
    pub fn new(processes: usize) -> Self {
        Self {
            entries: vec![Entry::default(); processes],
            dispute: None,
            verdict: None,
            late_failure: None,
        }
    }

    pub fn processes(&self) -> usize {
        self.entries.len()
    }

    /// The first reason given is kept.
    pub fn end(&mut self, why: String) {
        self.verdict.get_or_insert(why);
    }

    /// No process can end a call before all have begun it, so the last of each is all that is needed.
    pub fn called(&mut self, process: usize, call: u16) {
        let calls = self.entries[process].calls + 1;
        self.entries[process] = Entry { calls, call, left: false, exited: false };
        if self.entries.iter().any(|other| other.calls == calls && other.call != call) {
            self.dispute.get_or_insert((calls, Instant::now()));
        }
    }

    /// Whether it is in a disputed call, and so must not reach its port.
    pub fn is_held(&self, process: usize) -> bool {
        self.dispute.is_some_and(|(calls, _)| self.entries[process].calls >= calls)
    }

    pub fn left(&mut self, process: usize) {
        self.entries[process].left = true;
    }

    pub fn exited(&mut self, process: usize, status: ExitStatus) {
        self.entries[process].exited = true;
        if !status.success() {
            let record =
                if self.entries[process].left { &mut self.late_failure } else { &mut self.verdict };
            record.get_or_insert(format!("process {process} {}", describe_exit(status)));
        }
    }

    pub fn gone(&self) -> Vec<u32> {
        self.those(|entry| entry.exited)
    }

    /// Those that have not begun the last call of `process`.
    pub fn behind(&self, process: usize) -> Vec<u32> {
        self.those(|entry| entry.calls < self.entries[process].calls)
    }

    fn those(&self, test: impl Fn(&Entry) -> bool) -> Vec<u32> {
        (0..)
            .zip(&self.entries)
            .filter(|(_, entry)| test(entry))
            .map(|(process, _)| process)
            .collect()
    }

    /// Why the job is over, if it is.
    pub fn verdict(&mut self) -> Option<&str> {
        if let Some((calls, since)) = self.dispute.filter(|_| self.verdict.is_none())
            && (since.elapsed() > GRACE || self.entries.iter().all(|it| it.calls == calls))
        {
            let callers = self.entries.iter().enumerate().filter(|(_, it)| it.calls == calls);
            self.verdict = Some(disagreement(callers.map(|(process, it)| (process, it.call))));
        }
        self.verdict.as_deref()
    }

    /// Why the job has failed, if it has.
    pub fn outcome(&mut self) -> Option<String> {
        self.verdict.clone().or(self.late_failure.take())
    }
}
