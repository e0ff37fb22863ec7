//! The one handle of a station.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
    thread::ThreadId,
    time::Instant,
};

use parking_lot::{FairMutex, FairMutexGuard, Mutex};
use troop_bus::{Burst, Bus};
use troop_spec::{
    Field, StationConfig,
    map::net::{
        fifo::{FIFO_CONTROL, control},
        net_in::*,
        net_out::*,
    },
    net::{Function, MAX_STAGES, Status, Topology, last_station},
};

use crate::{Error, Result, error::within, service::Handler};

/// The status words that a handle keeps until they are taken.
const KEPT_STATUSES: usize = 4096;

/// The most clocks for which a wait keeps other threads from the station.
pub(crate) const SLICE: u64 = 1024;

/// How a station is to use the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// Its number, which must be that of the place where it is wired in.
    pub number: u32,
    /// The stages of the network.
    pub stages: u32,
    /// The idle clocks after each byte that it sends, up to 255.
    pub dummy_cycles: u32,
    /// How often a failed attempt is tried again, up to 255.
    pub retries: u32,
    /// Two to this power is the clocks for which a dialogue waits on a host, from 10 to 31.
    pub patience: u32,
    /// Whether to fetch the status word of every attempt (NETOPSTAT), or only of the last (NETOP).
    pub every_status: bool,
    /// The wiring, by which an error names a router. [`Net::open`] asks the station for it.
    pub topology: Option<Topology>,
    /// The words at the start of station memory that only [`Net::adopt`] takes.
    pub reserved_words: u32,
}

impl Settings {
    /// The hardware's own defaults, for this station of this network.
    pub fn new(number: u32, stages: u32) -> Self {
        let [dummy_cycles, retries, patience] =
            [config::DUMMY_CYCLES, config::RETRIES, config::PATIENCE]
                .map(|it| it.get(CONFIG_VALUE));
        let topology = Topology::of_stages(stages).ok();
        Self {
            number,
            stages,
            dummy_cycles,
            retries,
            patience,
            every_status: true,
            topology,
            reserved_words: 0,
        }
    }

    /// The same, for a network that its stages alone may not tell.
    pub fn on(topology: Topology, number: u32) -> Self {
        Self { topology: Some(topology), ..Self::new(number, topology.stages()) }
    }

    pub(crate) fn last_station(&self) -> u32 {
        last_station(self.stages)
    }

    fn word(&self) -> Result<u32> {
        let field = |field: Field, value: u32, least, most: u32| {
            within(field.name, value as usize, least, most.min(field.get(!0)))
                .map(|it| field.put(it))
        };
        Ok(field(config::STAGES, self.stages, 0, MAX_STAGES)?
            | field(config::DUMMY_CYCLES, self.dummy_cycles, 0, !0)?
            | field(config::RETRIES, self.retries, 0, !0)?
            | field(config::PATIENCE, self.patience, MIN_PATIENCE, !0)?)
    }
}

/// A station on the network. Its clones are the same station, and may go to other threads.
#[derive(Clone)]
pub struct Net(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub settings: Settings,
    pub memory_words: u32,
    clock_hz: u32,
    state: FairMutex<State>,
    /// Held by whoever is serving the mail; it keeps the tag of the dialogue in hand.
    pub desk: Mutex<u32>,
}

pub(crate) struct State {
    pub bus: Box<dyn Bus>,
    /// The thread that has taken net-out.
    pub owner: Option<ThreadId>,
    /// The stations that are known to have heard our last sequence number.
    pub in_step: [bool; 256],
    pub statuses: VecDeque<Status>,
    /// The end of each region, by its first word.
    pub regions: BTreeMap<u32, u32>,
    pub handlers: HashMap<u32, Handler>,
}

impl State {
    pub fn note(&mut self, statuses: impl IntoIterator<Item = u32>) {
        self.statuses.extend(statuses.into_iter().map(Status));
        self.statuses.drain(..self.statuses.len().saturating_sub(KEPT_STATUSES));
    }
}

impl Net {
    /// Takes the station over: drops whatever it was doing, closes its window and sets it up.
    pub fn open(mut bus: Box<dyn Bus>, mut settings: Settings) -> Result<Self> {
        let config = settings.word()?;
        within("the station's number", settings.number as usize, 0, settings.last_station())?;
        let StationConfig { net, memory_words, clock_hz, .. } = troop_bus::identify(&mut bus)?;
        let topology = net.ok_or(Error::NoInterface)?;
        if topology.stages() == settings.stages {
            settings.topology = Some(topology);
        }
        crate::leg::abort(&mut bus)?;
        bus.set(FIFO_CONTROL, control::RESET.mask())?;
        bus.write(NI_FIRST.address, &[0, 0])?;
        bus.set(NI_COMMAND, Function::Abort.code())?;
        bus.write(NO_CONFIG.address, &[config, settings.number])?;
        bus.get(NO_STATION)?;

        let state = FairMutex::new(State {
            bus,
            owner: None,
            in_step: [false; 256],
            statuses: VecDeque::new(),
            regions: BTreeMap::new(),
            handlers: HashMap::new(),
        });
        Ok(Self(Arc::new(Shared { settings, memory_words, clock_hz, state, desk: Mutex::new(0) })))
    }

    /// The status words fetched since the last call, oldest first; at most the last 4,096.
    pub fn take_statuses(&self) -> Vec<Status> {
        self.state().statuses.drain(..).collect()
    }

    /// What it was opened with.
    pub fn settings(&self) -> Settings {
        self.0.settings
    }

    /// The words of station memory.
    pub fn memory_words(&self) -> u32 {
        self.0.memory_words
    }

    /// How many resets other stations have sent, modulo 256.
    pub fn resets(&self) -> Result<u32> {
        Ok(self.state().bus.get(NI_RESETS)?)
    }

    /// The bus, for the station's other devices. Each call on it takes its turn with the network's.
    pub fn bus(&self) -> impl Bus + use<> {
        Lent(self.clone())
    }

    /// [`Bus::wait`], in slices between which other threads have their turns.
    pub(crate) fn wait(
        &self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        let (since, mut spent) = (Instant::now(), 0);
        loop {
            // A board's clock runs on between the slices, and during their round trips.
            spent = spent.max((since.elapsed().as_secs_f64() * f64::from(self.0.clock_hz)) as u64);
            let slice = clocks.saturating_sub(spent).min(SLICE);
            let found = self.state().bus.wait(address, mask, value, slice)?;
            spent += slice;
            if found.is_some() || spent >= clocks {
                return Ok(found);
            }
        }
    }

    pub(crate) fn state(&self) -> FairMutexGuard<'_, State> {
        self.0.state.lock()
    }
}

struct Lent(Net);

impl Bus for Lent {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> troop_bus::Result<()> {
        self.0.state().bus.transfer(bursts)
    }

    fn wait(
        &mut self,
        address: u32,
        mask: u32,
        value: u32,
        clocks: u64,
    ) -> troop_bus::Result<Option<u32>> {
        self.0.wait(address, mask, value, clocks)
    }
}
