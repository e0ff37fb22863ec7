//! From the name of a back end to its stations.

mod boards;
mod crew;
mod name;
pub mod serve;
mod sizes;

use std::path::PathBuf;

use troop_bus::Bus;
use troop_net::{Cluster, Fault};
use troop_spec::{Mesh, StationConfig, net::Topology};

pub use crew::{Crew, crew};
pub use name::Backend;
pub use sizes::{NETWORKED, config, config_for};
pub use troop_model::{Settings, ranks};
pub use troop_sim::Wiring;

/// Verilator's build grows with the nodes, and past four Tubes outlasts anyone's patience.
const MAX_VERILATOR_NODES: u32 = 512;

/// Why a back end gives no stations.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error("the back ends are `verilator`, `model` and `serial:PATH[,PATH…]`")]
    Name,
    #[error("`serial:` needs a path for each board, as in serial:/dev/ttyUSB0")]
    NoPath,
    #[error("only the `verilator` back end can record a waveform")]
    NoWaveform,
    #[error("a network is a `cluster` board, two `link` boards, or one of each")]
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
    #[error(transparent)]
    Simulator(#[from] troop_sim::Error),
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
    /// What is wrong with the simulated network of a [`crew`].
    pub faults: Vec<Fault>,
}

impl Request {
    /// A station with these sizes, and nothing more.
    pub fn new(config: StationConfig) -> Self {
        Self { config, ..Self::default() }
    }

    fn settings(&self) -> Result<Settings, troop_model::Error> {
        self.model.map_or_else(Settings::from_env, Ok)
    }

    fn options(&self) -> troop_sim::Options {
        let mut options = troop_sim::Options::default();
        (options.waves, options.notify) = (self.vcd.is_some(), self.notify);
        options
    }
}

/// The stations of `backend`, in order: at least one, and just powered up if they are simulated.
pub fn open(backend: &Backend, request: &Request) -> Result<Vec<Box<dyn Bus>>, Error> {
    match backend {
        Backend::Verilator => Ok(vec![Box::new(verilator(request)?)]),
        _ if request.vcd.is_some() => Err(Error::NoWaveform),
        Backend::Model => {
            Ok(vec![Box::new(troop_model::Station::with(&request.config, request.settings()?)?)])
        }
        Backend::Serial(paths) => {
            Ok(boards::stations(paths)?.into_iter().map(|it| Box::new(it) as _).collect())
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
        Backend::Verilator => {
            check_nodes(request, topology.stations())?;
            let cluster = troop_sim::Cluster::new(topology, &request.config, &request.options())?;
            request.vcd.iter().try_for_each(|path| cluster.record(path))?;
            Ok(Box::new(cluster))
        }
        _ if request.vcd.is_some() => Err(Error::NoWaveform),
        Backend::Model => Ok(Box::new(troop_model::Cluster::with(
            topology,
            &request.config,
            request.settings()?,
        )?)),
        Backend::Serial(paths) => cabled(paths, Some(topology.stations())),
    }
}

/// The network of the boards on these lines, with all their stations or only the first so many. A
/// `cluster`'s four come first, whatever the order of the lines.
pub fn cabled(paths: &[PathBuf], stations: Option<u32>) -> Result<Box<dyn Cluster>, Error> {
    Ok(Box::new(boards::Network::of(boards::stations(paths)?, stations)?))
}

fn check_nodes(request: &Request, stations: u32) -> Result<(), Error> {
    match stations * request.config.ape.map_or(0, |ape| ape.mesh.nodes()) {
        ..=MAX_VERILATOR_NODES => Ok(()),
        nodes => Err(Error::TooManyNodes(nodes)),
    }
}

fn verilator(request: &Request) -> Result<troop_sim::Station, Error> {
    check_nodes(request, 1)?;
    let mut station = troop_sim::Station::new(&request.config, &request.options())?;
    if let Some(path) = &request.vcd {
        station.simulator().record(path)?;
    }
    Ok(station)
}
