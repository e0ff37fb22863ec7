//! Stations on one WAPERS wire, for as many processes.
//!
//! A simulated station's port and its network interface meet only at its bus. So the ports run by
//! themselves, each on its own clock, and the far larger network is not built until it is first used.

use std::sync::{Arc, LazyLock};

use troop_bus::{Burst, Bus};
use troop_net::{Cluster, Faults, Settings};
use troop_sim::Wiring;
use troop_spec::{
    map::{
        header::STATIONS,
        wapers::{BLOCK, WORDS},
    },
    net::Topology,
    wapers::MAX_STATIONS,
};

use crate::{Backend, Error, Request, boards, cluster};

type Network = Result<Box<dyn Cluster>, String>;
type Later = LazyLock<Network, Box<dyn FnOnce() -> Network + Send>>;

/// The stations of a job.
#[non_exhaustive]
pub struct Crew {
    /// In order. Boards may bring more than were asked for.
    pub stations: Vec<Box<dyn Bus>>,
    /// What suits each on its network; none if boards in this order make no network.
    pub network: Vec<Settings>,
    /// Tells of the moments at which two simulated drivers have disagreed, since it was last called.
    pub clashes: Box<dyn Fn() -> Vec<String>>,
}

/// At least `wanted` stations of `backend`. Simulated ones are like `request`'s, on this `wiring`.
pub fn crew(
    backend: &Backend,
    wanted: u32,
    wiring: &Wiring,
    request: &Request,
) -> Result<Crew, Error> {
    let within = |most| match wanted {
        1.. if wanted <= most => Ok(wanted as usize),
        _ => Err(Error::Stations { wanted, least: 1, most }),
    };
    let count = within(MAX_STATIONS)?;
    let (kind, like) = (backend.clone(), request.clone());
    let topology = match Topology::holding(wanted).expect("the largest has room for a whole wire") {
        // One router has no way round itself.
        single if single.stages() == 1 && !request.faults.is_empty() => Topology::BOARD,
        topology => topology,
    };
    let faults = Faults::new(topology, &request.faults, 0)?;
    let simulated = (0..wanted).map(|number| Settings::on(topology, number)).collect();
    let network = Arc::new(Later::new(Box::new(move || {
        cluster(&kind, topology, &like)
            .inspect(|it| it.inject(faults))
            .map_err(|cause| cause.to_string())
    })));
    let station = |number: usize, port: Box<dyn Bus>| -> Box<dyn Bus> {
        Box::new(Station { number: number as u32, port, network: network.clone() })
    };
    Ok(match backend {
        Backend::Verilator => {
            let cable = troop_sim::Cable::new(count, wiring, &request.options())?;
            let stations = (0..count).map(|at| station(at, Box::new(cable.port(at)))).collect();
            let clashes = move || cable.take_clashes().iter().map(ToString::to_string).collect();
            Crew { stations, network: simulated, clashes: Box::new(clashes) }
        }
        Backend::Model => {
            let cable = troop_model::Cable::new(count, wiring.five_wires);
            let stations = (0..count).map(|at| station(at, Box::new(cable.port(at)))).collect();
            let clashes =
                move || vec!["two drivers disagreed".into(); cable.take_clashes() as usize];
            Crew { stations, network: simulated, clashes: Box::new(clashes) }
        }
        Backend::Serial(paths) => {
            let found = boards::stations(paths)?;
            within(found.len() as u32)?;
            // A station's number is its process's, so a `link` must not come before a `cluster`.
            let is_in_order = found.len() == 2 || found[0].clone().get(STATIONS)? > 1;
            let cabled = match boards::Network::of(found.clone(), Some(wanted.max(2))) {
                Err(Error::NoNetwork) => None,
                network => Some(network?).filter(|_| is_in_order),
            };
            Crew {
                network: cabled
                    .iter()
                    .flat_map(|it| (0..wanted).map(|number| it.settings(number)))
                    .collect(),
                stations: found.into_iter().map(|it| Box::new(it) as _).collect(),
                clashes: Box::new(Vec::new),
            }
        }
    })
}

struct Station {
    number: u32,
    port: Box<dyn Bus>,
    network: Arc<Later>,
}

impl Station {
    fn reach<T>(
        &mut self,
        address: u32,
        work: impl FnOnce(&mut dyn Bus) -> troop_bus::Result<T>,
    ) -> troop_bus::Result<T> {
        if address.wrapping_sub(BLOCK.base) / 4 < WORDS {
            return work(&mut self.port);
        }
        let network = LazyLock::force(&self.network)
            .as_ref()
            .map_err(|why| troop_bus::Error::Link(why.clone()));
        work(&mut network?.station(self.number))
    }
}

impl Bus for Station {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        bursts.iter_mut().try_for_each(|burst| {
            let (Burst::Read(address, ..) | Burst::Write(address, ..)) = *burst;
            self.reach(address, |bus| bus.transfer(std::slice::from_mut(burst)))
        })
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        self.reach(address, |bus| bus.wait(address, mask, value, clocks))
    }
}
