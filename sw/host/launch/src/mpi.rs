//! A job under `mpirun`, which places the processes and names one that dies.

use std::{
    process::Command,
    sync::atomic::{AtomicBool, Ordering},
    thread,
};

use troop_afapi::variable;
use troop_bus::launcher;

use crate::{Error, Job, TICK, children::Children, processes::describe_exit};

/// Open MPI's `mpirun`, still without its program. Like the other back ends, it takes more processes
/// than there are cores, and runs as root, which is who most containers have.
pub fn mpirun(processes: usize) -> Command {
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "-n", &processes.to_string()]);
    command
}

pub fn run(job: &Job, stop: &AtomicBool) -> Result<(), Error> {
    let mut command = mpirun(job.processes);
    command.env(variable::ON, "mpi").env_remove(launcher::VARIABLE).args(["-x", variable::ON]);
    command.env_remove(variable::IPROC).env_remove(variable::NPROC);
    command.arg(&job.program).args(&job.arguments);
    let (mut children, mut failure) = (Children::start([command].into_iter())?, None);
    while children.any_run() {
        thread::sleep(TICK);
        children.reap(|_, status| failure = Some(status).filter(|it| !it.success()))?;
        if stop.load(Ordering::Relaxed) {
            children.urge();
        }
    }
    failure.map_or(Ok(()), |status| Err(Error::Job(format!("mpirun {}", describe_exit(status)))))
}
