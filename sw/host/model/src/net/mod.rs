//! A cluster in plain Rust, a transaction at a time.
//!
//! An attempt takes about as many clocks as in hardware, and then happens all at once. Circuits never
//! meet, so none is blocked in a router; planted faults and a busy mailbox do fail attempts.

mod journey;
mod log;
mod net_in;
mod net_out;

use std::{sync::Arc, thread, time::Duration};

use parking_lot::FairMutex;
use troop_bus::{Burst, Bus, Result, word_by_word};
use troop_net::Faults;
use troop_spec::{
    ClusterConfig,
    map::net::{self, EVENTS, MAP_HASH, events},
    net::Topology,
};

use self::{journey::Network, net_in::NetIn, net_out::NetOut};
use crate::{Cable, Error, Settings, Station};

/// What an access takes on the hardware's bus.
const ACCESS_CLOCKS: u64 = 4;
/// A wait on another host lets this many clocks pass in [`NAP`], so that its thread has time to act.
const IDLE_CLOCKS: u64 = 256;
const NAP: Duration = Duration::from_micros(20);

/// Models of stations on a network and a WAPERS wire.
pub struct Cluster {
    topology: Topology,
    world: Arc<FairMutex<World>>,
    cable: Cable,
}

struct World {
    network: Network,
    members: Vec<Member>,
    now: u64,
}

/// A station, with its network interface.
struct Member {
    station: Station,
    net_out: NetOut,
    net_in: NetIn,
}

impl Cluster {
    /// A cluster that has just been powered up. With `five_wires` its WAPERS buses are not joined.
    pub fn new(
        config: &ClusterConfig,
        five_wires: bool,
        settings: Settings,
    ) -> std::result::Result<Self, Error> {
        config.check()?;
        let (station, count) = (config.station, config.stations as usize);
        let topology = station.net.filter(|_| !config.cable).ok_or_else(|| {
            Error::Setting(
                "a modelled cluster needs a network, and only a board has a cable".into(),
            )
        })?;
        let cable = Cable::new(count, five_wires);
        let member = |at| {
            let (net_out, net_in) = (NetOut::new(), NetIn::new(station.memory_words));
            let station = Station::on_wire(&station, settings, cable.port(at));
            station.map(|station| Member { station, net_out, net_in })
        };
        let members = (0..count).map(member).collect::<std::result::Result<_, _>>()?;
        let world = World { network: Network::new(topology, Faults::default()), members, now: 0 };
        Ok(Self { topology, world: Arc::new(FairMutex::new(world)), cable })
    }
}

impl World {
    fn run(&mut self, clocks: u64) {
        let end = self.now + clocks;
        loop {
            self.network.answer(&mut self.members, self.now);
            let due = self.members.iter().enumerate().filter_map(|(place, member)| {
                Some((member.net_out.due().filter(|&due| due <= end)?, place))
            });
            let Some((due, place)) = due.min() else { break };
            self.now = self.now.max(due);
            self.network.step(&mut self.members, place, self.now);
        }
        self.now = end;
    }

    /// Lets an access's clocks pass, and gives the member if `address` is in its interface.
    fn reach(&mut self, place: usize, address: u32) -> Option<&mut Member> {
        self.run(ACCESS_CLOCKS);
        let member = &mut self.members[place];
        member.net_in.expire(self.now);
        (address.wrapping_sub(net::BLOCK.base) / 4 < net::WORDS).then_some(member)
    }

    fn read(&mut self, place: usize, address: u32) -> Result<u32> {
        let now = self.now + ACCESS_CLOCKS;
        let Some(Member { net_out, net_in, .. }) = self.reach(place, address) else {
            let mut word = [0];
            return self.members[place].station.read(address, &mut word).map(|()| word[0]);
        };
        let (ready, mail) = (u32::from(!net_out.is_busy()), u32::from(net_in.has_mail()));
        Ok(match address {
            _ if address == MAP_HASH.address => troop_spec::map::hash(),
            _ if address == EVENTS.address => {
                events::READY.put(ready) | events::MAIL.put(mail) | events::EITHER.put(ready | mail)
            }
            _ => net_out.read(address) | net_in.read(address) | net_out.log.read(address, now),
        })
    }

    fn write(&mut self, place: usize, address: u32, word: u32) -> Result<()> {
        let now = self.now + ACCESS_CLOCKS;
        let Some(Member { net_out, net_in, .. }) = self.reach(place, address) else {
            return self.members[place].station.write(address, &[word]);
        };
        net_in.write(address, word, now + net_out.patience());
        let (caller, forsaken) = (net_out.number, net_out.write(address, word, now));
        if let Some(other) = forsaken.and_then(|other| self.members.get_mut(other as usize)) {
            other.net_in.forsake(caller);
        }
        Ok(())
    }
}

impl troop_net::Cluster for Cluster {
    fn topology(&self) -> Topology {
        self.topology
    }

    fn stations(&self) -> u32 {
        self.world.lock().members.len() as u32
    }

    fn station(&self, number: u32) -> Box<dyn Bus> {
        assert!(number < self.stations(), "the cluster has no station {number}");
        Box::new(StationBus(self.world.clone(), number as usize))
    }

    fn inject(&self, faults: Faults) {
        self.world.lock().network = Network::new(self.topology, faults);
    }

    fn take_clashes(&self) -> Vec<String> {
        vec!["two drivers disagreed".into(); self.cable.take_clashes() as usize]
    }

    fn clocks(&self) -> u64 {
        self.world.lock().now
    }

    fn run(&self, clocks: u64) {
        self.world.lock().run(clocks);
    }
}

struct StationBus(Arc<FairMutex<World>>, usize);

impl Bus for StationBus {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        let mut world = self.0.lock();
        word_by_word(bursts, |address, written| match written {
            Some(word) => world.write(self.1, address, word).map(|()| word),
            None => world.read(self.1, address),
        })
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        mut clocks: u64,
    ) -> Result<Option<u32>> {
        // An APE core keeps its own time, and the WAPERS wire takes none.
        if (troop_spec::map::ape::BLOCK.base..net::BLOCK.base).contains(&address) {
            return self.0.lock().members[self.1].station.wait(address, mask, value, clocks);
        }
        loop {
            let mut world = self.0.lock();
            let word = world.read(self.1, address)?;
            if word & mask == value || clocks <= ACCESS_CLOCKS {
                return Ok(Some(word).filter(|word| word & mask == value));
            }
            let own = &world.members[self.1].net_out;
            let sending = own.due().filter(|_| own.is_sending());
            let pause = sending.map_or(IDLE_CLOCKS, |due| due.saturating_sub(world.now));
            world.run(pause.min(clocks - ACCESS_CLOCKS));
            clocks = clocks.saturating_sub(pause + ACCESS_CLOCKS);
            drop(world);
            if sending.is_none() {
                thread::sleep(NAP);
            }
        }
    }
}
