//! From the name of a back end to its stations.
//!
//! Without the feature `verilator` there are only the model and boards, and rust-hdl is not built.

mod boards;
mod name;
#[cfg(feature = "verilator")]
pub mod serve;
mod sizes;
#[cfg_attr(not(feature = "verilator"), path = "no_verilator.rs")]
mod verilator;
mod wired;

use std::{io, path::PathBuf};

use troop_bus::Bus;
use troop_net::{Cluster, Fault};
use troop_spec::{ClusterConfig, Mesh, StationConfig, net::Topology};

pub use name::Backend;
pub use sizes::{NETWORKED, config, config_for};
pub use troop_model::{Settings, Translation, ranks};
pub use wired::Wired;

/// Verilator's build grows with the nodes, and past four Tubes takes too long.
const MAX_VERILATOR_NODES: u32 = 512;

/// Why a back end gives no stations.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error("the back ends are `verilator`, `verilator:BOARD`, `model` and `serial:PATH[,PATH…]`")]
    Name,
    #[error("`serial:` needs a path for each board, as in serial:/dev/ttyUSB0")]
    NoPath,
    #[error("`verilator:BOARD` is one station for one program; use `verilator`, or `troop serve`")]
    OneStation,
    #[error("only the `verilator` back end can record a waveform")]
    NoWaveform,
    #[error("a network is a `cluster` or `full` board, two `link` boards, or one of each kind")]
    NoNetwork,
    #[error("there can be {least} to {most} stations here, not {wanted}")]
    Stations { wanted: u32, least: u32, most: u32 },
    #[error(
        "Verilator is given at most {MAX_VERILATOR_NODES} nodes, and this takes {0}; use --on model"
    )]
    TooManyNodes(u32),
    #[error(
        "the program needs {needed} words of memory on each node, and under Verilator a {mesh} mesh has \
         at most {most}; use --on model"
    )]
    TooBig { mesh: Mesh, needed: u32, most: u32 },
    #[error(transparent)]
    Model(#[from] troop_model::Error),
    #[error("this program was built without Verilator: give troop-job the feature `verilator`")]
    NoVerilator,
    #[cfg(feature = "verilator")]
    #[error(transparent)]
    Simulator(#[from] troop_sim::Error),
    #[cfg(feature = "verilator")]
    #[error(transparent)]
    Board(#[from] troop_boards::Error),
    #[error("cannot make the link {}: {}", .0.display(), .1)]
    Link(PathBuf, io::Error),
    #[error("cannot go on serving: {0}")]
    Serving(io::Error),
    #[error("two drivers have disagreed, {0} times")]
    Clashes(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Bus(#[from] troop_bus::Error),
    #[error(transparent)]
    Net(#[from] troop_net::Error),
}

/// What is wanted of a back end.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// What a simulated station is built with. A board is what it is: ask [`troop_bus::identify`].
    pub config: StationConfig,
    /// Where to record a waveform, which is complete once the station is dropped.
    pub vcd: Option<PathBuf>,
    /// Is given a line for the user before anything that will take a while.
    pub notify: Option<fn(&str)>,
    /// How the model is to use the host, if not as the environment says.
    pub model: Option<Settings>,
    /// What is wrong with the simulated network of [`Wired`] stations.
    pub faults: Vec<Fault>,
    /// Their WAPERS wire has no bus.
    pub five_wires: bool,
    /// The nanoseconds that its lines take to rise under Verilator, if not the usual few.
    pub rise_ns: Option<u32>,
}

impl Request {
    /// A station with these sizes, and nothing more.
    pub fn new(config: StationConfig) -> Self {
        Self { config, ..Self::default() }
    }

    fn settings(&self) -> Result<Settings, troop_model::Error> {
        let mut settings = self.model.map_or_else(Settings::from_env, Ok)?;
        settings.notify = self.notify;
        Ok(settings)
    }
}

/// The stations of `backend`, in order: at least one, and just powered up if they are simulated.
pub fn open(backend: &Backend, request: &Request) -> Result<Vec<Box<dyn Bus>>, Error> {
    match backend {
        Backend::Verilator => Ok(vec![verilator::station(&request.config, request)?]),
        Backend::VerilatorBoard(board) => {
            Ok(vec![verilator::station(&verilator::board_config(board)?, request)?])
        }
        _ if request.vcd.is_some() => Err(Error::NoWaveform),
        Backend::Model => {
            Ok(vec![Box::new(troop_model::Station::with(&request.config, request.settings()?)?)])
        }
        Backend::Serial(paths) => {
            Ok(boards::boards(paths)?.into_iter().flatten().map(|it| Box::new(it) as _).collect())
        }
    }
}

/// A whole network of the stations of `request`, just powered up; or as many stations of boards.
pub fn cluster(
    backend: &Backend,
    topology: Topology,
    request: &Request,
) -> Result<Box<dyn Cluster>, Error> {
    match backend {
        Backend::Serial(paths) if request.vcd.is_none() => cabled(paths, Some(topology.stations())),
        _ => simulate(backend, &ClusterConfig::filling(topology, request.config), request),
    }
}

/// The network of the boards on these lines, with all their stations or only the first so many. A
/// board of several comes first, whatever the order of the lines.
pub fn cabled(paths: &[PathBuf], stations: Option<u32>) -> Result<Box<dyn Cluster>, Error> {
    let mut boards = boards::boards(paths)?;
    boards.sort_by_key(|stations| std::cmp::Reverse(stations.len()));
    Ok(Box::new(boards::Network::of(boards.concat(), stations)?))
}

fn simulate(
    on: &Backend,
    config: &ClusterConfig,
    request: &Request,
) -> Result<Box<dyn Cluster>, Error> {
    match on {
        Backend::Verilator => verilator::cluster(config, request),
        Backend::VerilatorBoard(_) => Err(Error::OneStation),
        _ if request.vcd.is_some() => Err(Error::NoWaveform),
        _ => {
            let settings = request.settings()?;
            Ok(Box::new(troop_model::Cluster::new(config, request.five_wires, settings)?))
        }
    }
}
