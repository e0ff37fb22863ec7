//! Starts the processes of a job, serves them their stations, and ends them all if one goes wrong.
//!
//! Faults are found beside the wire, which can only wait. A death is seen in the exit status. A wrong
//! call is seen because each process names its call before it touches its port.

mod children;
mod ledger;
mod mpi;
mod on;
mod server;

use std::{
    ffi::OsString,
    io,
    process::{self, Command},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, SystemTime},
};

use troop_afapi::{MAX_PROCESSES, variable};
use troop_backend::{NETWORKED, Request, Wired};
use troop_bus::{launcher, local::Listener};
use troop_net::{Fault, RESERVED_WORDS};
use troop_spec::{Mesh, StationConfig, map::station::MEMORY};

use self::{children::Children, server::Server};
pub use self::{mpi::mpirun, on::On};

/// How often the launcher looks at its children and its socket.
const TICK: Duration = Duration::from_millis(2);

/// The memory of a simulated station.
const STATION_WORDS: u32 = 1 << 16;

/// Why a job has failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It has no stations.
    #[error(transparent)]
    Backend(#[from] troop_backend::Error),
    /// A program could not be started.
    #[error("cannot start {}: {}", .0.display(), .1)]
    Start(OsString, io::Error),
    /// The launcher itself has failed.
    #[error("cannot watch the processes: {0}")]
    Watch(#[from] io::Error),
    /// The text names the process to blame.
    #[error("{0}")]
    Job(String),
}

/// What to start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The program.
    pub program: OsString,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// How many processes run it, up to 64.
    pub processes: usize,
    /// What joins them.
    pub on: On,
    /// A simulated wire has no bus.
    pub five_wires: bool,
    /// The nanoseconds that its lines take to rise under Verilator, if not the usual few.
    pub rise_ns: Option<u32>,
    /// The nodes of each simulated station, if it is to have any.
    pub mesh: Option<Mesh>,
    /// What is wrong with a simulated network.
    pub faults: Vec<Fault>,
    /// The processes that toggle their ports' lines instead of using the engine.
    pub toggling: Vec<usize>,
    /// Is given a line for the user before anything that will take a while.
    pub notify: Option<fn(&str)>,
}

impl Job {
    /// `processes` of `program`, with no arguments.
    pub fn new(program: impl Into<OsString>, processes: usize, on: On) -> Self {
        Self {
            program: program.into(),
            arguments: Vec::new(),
            processes,
            on,
            five_wires: false,
            rise_ns: None,
            mesh: None,
            faults: Vec::new(),
            toggling: Vec::new(),
            notify: None,
        }
    }

    /// Runs it to its end, or until `stop` is set. No process outlives the call.
    pub fn run(&self, stop: &AtomicBool) -> Result<(), Error> {
        if !(1..=MAX_PROCESSES).contains(&self.processes) {
            return Err(Error::Job(format!("a job has 1 to {MAX_PROCESSES} processes")));
        }
        let name = format!(
            "launch-{}-{}",
            process::id(),
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos()
        );
        match &self.on {
            On::Mpi => mpi::run(self, stop),
            On::Shm => self.supervise(
                &name,
                &format!("shm:{name}"),
                &Server::new(self.processes, Vec::new(), Vec::new())?,
                stop,
            ),
            On::Stations(backend) => {
                let like = self.mesh.map_or(NETWORKED, troop_backend::config);
                let mut request =
                    Request::new(StationConfig { memory_words: STATION_WORDS, ..like });
                (request.notify, request.faults) = (self.notify, self.faults.clone());
                (request.five_wires, request.rise_ns) = (self.five_wires, self.rise_ns);
                let mut wired = Wired::new(backend, self.processes as u32, &request)?;
                if !backend.is_simulated() && wired.cluster.is_some() {
                    // An earlier job may have died while MSM kept memory for one of its writers.
                    let blank = [0; RESERVED_WORDS as usize];
                    let cleared =
                        wired.stations.iter_mut().try_for_each(|it| it.write(MEMORY.base, &blank));
                    cleared.map_err(troop_backend::Error::from)?;
                }
                let network = wired.settings(self.processes as u32);
                let server = Server::new(self.processes, wired.stations, network)?;
                self.supervise(&name, &backend.to_string(), &server, stop)?;
                match Vec::from_iter(wired.cluster.iter().flat_map(|it| it.take_clashes())) {
                    clashes if clashes.is_empty() => Ok(()),
                    clashes => Err(Error::Job(clashes.join("\n"))),
                }
            }
        }
    }

    fn supervise(
        &self,
        name: &str,
        on: &str,
        server: &Arc<Server>,
        stop: &AtomicBool,
    ) -> Result<(), Error> {
        let listener = Listener::bind(name)?;
        let mut children = Children::start((0..self.processes).map(|process| {
            let mut command = Command::new(&self.program);
            command.args(&self.arguments).env(launcher::VARIABLE, name).env(variable::ON, on);
            command
                .env(variable::IPROC, process.to_string())
                .env(variable::NPROC, self.processes.to_string());
            command.envs(self.toggling.contains(&process).then_some((variable::TOGGLE, "1")));
            command
        }))?;
        while children.any_run() {
            thread::sleep(TICK);
            while let Some(channel) = listener.accept()? {
                server.attend(channel)?;
            }
            let mut ledger = server.ledger();
            // First, since the same Ctrl-C may have ended the children.
            if stop.load(Ordering::Relaxed) {
                ledger.end("interrupted".into());
            }
            children.reap(|process, status| ledger.exited(process, status))?;
            if ledger.verdict().is_some() {
                children.urge();
            }
        }
        server.ledger().outcome().map_or(Ok(()), |why| Err(Error::Job(why)))
    }
}
