//! The processes of a job.

use std::{
    io,
    os::unix::process::CommandExt,
    process::{Child, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};

use crate::Error;

/// Once a job is over, a process in a call hears so and ends by itself, with its output written. The
/// rest get these signals after these times.
const URGING: [(Duration, Signal); 2] =
    [(Duration::from_millis(500), Signal::TERM), (Duration::from_secs(3), Signal::KILL)];

/// Dropping them kills them.
pub struct Children {
    running: Vec<(usize, Child)>,
    /// When they were first urged, and the signals sent since.
    urged: Option<(Instant, usize)>,
}

impl Children {
    /// Only the first has the standard input.
    pub fn start(commands: impl Iterator<Item = Command>) -> Result<Self, Error> {
        let mut children = Self { running: Vec::new(), urged: None };
        for (process, mut command) in commands.enumerate() {
            let bind = || Ok(set_parent_process_death_signal(Some(Signal::TERM))?);
            #[allow(unsafe_code, reason = "a child must end even if the launcher is killed")]
            // SAFETY: it makes one system call, and allocates nothing.
            let command = unsafe { command.pre_exec(bind) };
            let child =
                command.stdin(if process == 0 { Stdio::inherit() } else { Stdio::null() }).spawn();
            children.running.push((
                process,
                child.map_err(|it| Error::Start(command.get_program().into(), it))?,
            ));
        }
        Ok(children)
    }

    pub fn any_run(&self) -> bool {
        !self.running.is_empty()
    }

    /// Tells `exited` of each that has.
    pub fn reap(&mut self, mut exited: impl FnMut(usize, ExitStatus)) -> io::Result<()> {
        let mut at = 0;
        while let Some((process, child)) = self.running.get_mut(at) {
            match child.try_wait()? {
                Some(status) => {
                    exited(*process, status);
                    self.running.remove(at);
                }
                None => at += 1,
            }
        }
        Ok(())
    }

    /// Asks them to end, the more firmly the longer it has been called.
    pub fn urge(&mut self) {
        let (since, sent) = self.urged.get_or_insert((Instant::now(), 0));
        if let Some(&(_, signal)) = URGING.get(*sent).filter(|(after, _)| since.elapsed() > *after)
        {
            *sent += 1;
            self.running
                .iter()
                .for_each(|(_, child)| _ = kill_process(Pid::from_child(child), signal));
        }
    }
}

impl Drop for Children {
    fn drop(&mut self) {
        self.running.iter_mut().for_each(|(_, child)| _ = child.kill().and_then(|()| child.wait()));
    }
}
