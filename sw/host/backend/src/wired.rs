//! Stations on one WAPERS wire, for as many processes.

use troop_bus::Bus;
use troop_net::{Cluster, Faults, Settings};
use troop_spec::{ClusterConfig, StationConfig, net::Topology, wapers::MAX_STATIONS};

use crate::{Backend, Error, Request, boards, simulate};

/// Simulated stations come by fours, so that jobs of several sizes share a build.
const GRAIN: u32 = 4;

/// The stations of a job.
#[non_exhaustive]
pub struct Wired {
    /// In order. There may be more than were asked for.
    pub stations: Vec<Box<dyn Bus>>,
    /// Their network, unless they are boards that make none in this order.
    pub cluster: Option<Box<dyn Cluster>>,
}

impl Wired {
    /// At least `wanted` stations of `backend`. Simulated ones are like `request`'s, with a network
    /// interface and a WAPERS port.
    pub fn new(backend: &Backend, wanted: u32, request: &Request) -> Result<Self, Error> {
        let within = |most| match wanted {
            1.. if wanted <= most => Ok(()),
            _ => Err(Error::Stations { wanted, least: 1, most }),
        };
        within(MAX_STATIONS)?;
        if let Backend::Serial(paths) = backend {
            let found = boards::boards(paths)?.concat();
            within(found.len() as u32)?;
            // A station's number is its process's, so the boards must come in the network's order.
            let cluster = match boards::Network::of(found.clone(), Some(wanted.max(2))) {
                Err(Error::NoNetwork) => None,
                network => Some(Box::new(network?) as _),
            };
            return Ok(Self {
                stations: found.into_iter().map(|it| Box::new(it) as _).collect(),
                cluster,
            });
        }

        let topology =
            match Topology::holding(wanted).expect("the largest has room for a whole wire") {
                // One router has no way round itself.
                single if single.stages() == 1 && !request.faults.is_empty() => Topology::BOARD,
                topology => topology,
            };
        let faults = Faults::new(topology, &request.faults, 0)?;
        let whole =
            ClusterConfig::filling(topology, StationConfig { wapers: true, ..request.config });
        let config = ClusterConfig { stations: wanted.next_multiple_of(GRAIN), ..whole };
        let cluster = simulate(backend, &config, request)?;
        cluster.inject(faults);
        let stations = (0..wanted).map(|number| cluster.station(number)).collect();
        Ok(Self { stations, cluster: Some(cluster) })
    }

    /// What suits the first `count` of them on their network, if they have one.
    pub fn settings(&self, count: u32) -> Vec<Settings> {
        self.cluster.iter().flat_map(|it| (0..count).map(|number| it.settings(number))).collect()
    }
}
