//! The ways into a group.

use std::{env, path::Path, str::FromStr, time::Duration};

use troop_bus::{
    Bus,
    launcher::{Launcher, Request},
    serial::Serial,
};

use crate::{
    Error, Group, MAX_PROCESSES, Result,
    call::{Call, Function},
    pc::{self, DevPort, Io},
    shm::Shm,
    wait::Watch,
    wire::{Reach, Wire},
};

/// The variables that [`Group::join`] reads.
pub mod variable {
    /// `shm`, `shm:NAME`, `mpi`, `serial:PATH[,PATH…]` or `port:ADDRESS`; `shm` if it is not set.
    pub const ON: &str = "TROOP_ON";
    /// [`Settings::iproc`](crate::Settings::iproc); 0 if it is not set.
    pub const IPROC: &str = troop_bus::launcher::PROCESS;
    /// [`Settings::nproc`](crate::Settings::nproc); 1 if it is not set.
    pub const NPROC: &str = "TROOP_NPROC";
    /// [`Settings::timeout`](crate::Settings::timeout), in seconds.
    pub const TIMEOUT: &str = "TROOP_TIMEOUT";
    /// 1 sets [`Settings::toggles`](crate::Settings::toggles).
    pub const TOGGLE: &str = "TROOP_TOGGLE";
}

/// A process's place in its group, and its habits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Its number, from 0.
    pub iproc: usize,
    /// How many there are.
    pub nproc: usize,
    /// How long it waits for the others before it gives up. With none it waits for as long as it can tell
    /// that they live, and otherwise for ten minutes.
    pub timeout: Option<Duration>,
    /// On a station, it toggles the lines itself as on a PC's port, and leaves the engine idle.
    pub toggles: bool,
}

impl Settings {
    /// Process `iproc` of `nproc`, with no time-out of its own.
    pub fn new(iproc: usize, nproc: usize) -> Self {
        Self { iproc, nproc, timeout: None, toggles: false }
    }

    fn from_environment() -> Result<Self> {
        let seconds = |it: f64| Duration::try_from_secs_f64(it).ok().filter(|it| !it.is_zero());
        let count = |name| read(name, "a whole number", Some);
        let (iproc, nproc) = match (count(variable::IPROC)?, count(variable::NPROC)?) {
            (Some(iproc), Some(nproc)) => (iproc, nproc),
            (None | Some(0), None) | (None, Some(1)) => (0, 1),
            _ => {
                return Err(Error::Setup(format!(
                    "set both {} and {}",
                    variable::IPROC,
                    variable::NPROC
                )));
            }
        };
        Ok(Self {
            timeout: read(variable::TIMEOUT, "a number of seconds above 0", seconds)?,
            toggles: read(variable::TOGGLE, "0 or 1", |it: u8| (it < 2).then_some(it == 1))?
                == Some(true),
            ..Self::new(iproc, nproc)
        })
    }

    fn watch(&self, launcher: Option<Launcher>) -> Result<Watch> {
        let Self { iproc, nproc, timeout, .. } = *self;
        let mut watch = Watch { is_blind: launcher.is_none(), launcher, timeout };
        watch.announce(Call::new(Function::Init))?;
        if let [size] = watch.ask(&Request::Size)?[..]
            && size as usize != nproc
        {
            let why =
                format!("process {iproc} had {}={nproc}, but the job has {size}", variable::NPROC);
            return Err(watch.report(Error::Fault(why)));
        }
        if !(1..=MAX_PROCESSES).contains(&nproc) {
            return Err(Error::Setup(format!(
                "a group has 1 to {MAX_PROCESSES} processes, not {nproc}"
            )));
        }
        if iproc >= nproc {
            return Err(Error::Setup(format!(
                "the last of {nproc} processes is {}, not {iproc}",
                nproc - 1
            )));
        }
        Ok(watch)
    }
}

/// A variable's value, unless it is unset or blank.
fn read<T: FromStr, U>(
    name: &str,
    what: &str,
    check: impl Fn(T) -> Option<U>,
) -> Result<Option<U>> {
    let text = env::var_os(name).unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(None),
        text => match text.parse().ok().and_then(check) {
            None => Err(Error::Setup(format!("{name} must be {what}, not `{text}`"))),
            value => Ok(value),
        },
    }
}

impl Group {
    /// Joins the group that `troop launch` or the [variables](variable) describe, once all have come.
    pub fn join() -> Result<Self> {
        let settings = Settings::from_environment()?;
        let on: String = read(variable::ON, "text", Some)?.unwrap_or_else(|| "shm".into());
        let (kind, rest) = on.split_once(':').unwrap_or((&on, ""));
        let launcher = Launcher::find(settings.iproc as u32)?;
        match (kind.to_lowercase().as_str(), rest) {
            ("shm", name) => Self::in_memory_with(name, &settings, launcher),
            #[cfg(feature = "mpi")]
            ("mpi", "") => {
                let is_given = read(variable::NPROC, "a whole number", Some::<usize>)?.is_some();
                crate::mpi::join(
                    is_given.then_some((settings.iproc, settings.nproc)),
                    settings.timeout,
                )
            }
            #[cfg(not(feature = "mpi"))]
            ("mpi", "") => Err(Error::Setup("Troop was built without its feature `mpi`".into())),
            ("verilator" | "model" | "serial", _) if launcher.is_some() => {
                Wire::join(Reach::Launcher, &settings, settings.watch(launcher)?)
            }
            ("verilator" | "model", "") => Err(Error::Setup(format!(
                "{on} is shared by `troop launch`: start the program with it"
            ))),
            ("serial", paths) if !paths.is_empty() => {
                Self::on_station(own_board(paths, &settings)?, &settings)
            }
            ("port", address) => {
                let port = DevPort::open(pc::address(address)?)?;
                eprintln!("afapi: {}", pc::CAUTION);
                Self::on_pc_port(port, &settings)
            }
            _ => Err(Error::Setup(format!(
                "{} must be shm, mpi, serial:PATH or port:ADDRESS, not `{on}`",
                variable::ON
            ))),
        }
    }

    /// Joins through a station's WAPERS port.
    pub fn on_station(bus: impl Bus + 'static, settings: &Settings) -> Result<Self> {
        Wire::join(Reach::Station(Box::new(bus)), settings, settings.watch(None)?)
    }

    /// Joins through a PC's parallel port. Heed [`pc::CAUTION`].
    pub fn on_pc_port(io: impl Io + 'static, settings: &Settings) -> Result<Self> {
        let watch = settings.watch(None)?;
        Wire::join(pc::reach(io)?, settings, watch)
    }

    /// Joins, in shared memory, the processes or threads of this user that give the same `name`.
    pub fn in_memory(name: &str, settings: &Settings) -> Result<Self> {
        Self::in_memory_with(name, settings, None)
    }

    fn in_memory_with(name: &str, settings: &Settings, launcher: Option<Launcher>) -> Result<Self> {
        let medium = Shm::join(name, settings, settings.watch(launcher)?)?;
        Ok(Self::new(medium, settings.iproc, settings.nproc))
    }
}

/// The only board, or the one in this process's place among several.
fn own_board(paths: &str, settings: &Settings) -> Result<Serial> {
    match &Vec::from_iter(paths.split(','))[..] {
        [only] => Ok(Serial::open(Path::new(only))?),
        all if all.len() == settings.nproc && settings.iproc < all.len() => {
            Ok(Serial::open(Path::new(all[settings.iproc]))?)
        }
        _ => Err(Error::Setup(
            "give one board, or one for each process; `troop launch` can share them".into(),
        )),
    }
}
