//! The launcher's end of each process's line. Each line has a thread, so that one wait holds up no other.

use std::{io, sync::Arc, thread};

use parking_lot::{Mutex, MutexGuard};
use troop_bus::{
    Burst, Bus,
    launcher::{Part, Reply, Request, VERSION},
    local::Channel,
};
use troop_net::Settings;
use troop_spec::map::wapers::{CONTROL, pulling};

use crate::{Error, TICK, ledger::Ledger};

/// The words that one transfer may read: more than all of a station's memory.
const MOST_WORDS: u64 = 1 << 25;

pub struct Server {
    ledger: Mutex<Ledger>,
    stations: Vec<Mutex<Box<dyn Bus>>>,
    network: Vec<Settings>,
}

impl Server {
    /// It quietens every port, since an earlier job may have died holding a line.
    pub fn new(
        processes: usize,
        mut stations: Vec<Box<dyn Bus>>,
        network: Vec<Settings>,
    ) -> Result<Arc<Self>, Error> {
        let quietened =
            stations.iter_mut().try_for_each(|station| station.set(CONTROL, pulling(0, false)));
        quietened.map_err(troop_backend::Error::from)?;
        let stations = stations.into_iter().map(Mutex::new).collect();
        Ok(Arc::new(Self { ledger: Mutex::new(Ledger::new(processes)), stations, network }))
    }

    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock()
    }

    /// Serves a line until it closes.
    pub fn attend(self: &Arc<Self>, mut channel: Channel) -> io::Result<()> {
        let server = self.clone();
        thread::Builder::new().spawn(move || server.converse(&mut channel)).map(drop)
    }

    fn converse(&self, channel: &mut Channel) -> io::Result<()> {
        let process = match channel.receive()? {
            Request::Hello { version: VERSION, process }
                if (process as usize) < self.ledger().processes() =>
            {
                process as usize
            }
            Request::Hello { version: VERSION, process } => {
                return channel.send(&Reply::Failed(format!("the job has no process {process}")));
            }
            _ => {
                return channel.send(&Reply::Failed(
                    "`troop launch` is of another version than this program's library".into(),
                ));
            }
        };
        channel.send(&Reply::Words(Vec::new()))?;
        loop {
            match channel.receive()? {
                Request::Call(call) => self.ledger().called(process, call),
                request => channel.send(&self.answer(process, request))?,
            }
        }
    }

    fn answer(&self, process: usize, request: Request) -> Reply {
        let mut ledger = self.ledger();
        match &request {
            Request::Fault(why) => ledger.end(why.clone()),
            Request::Left => ledger.left(process),
            _ => {}
        }
        while ledger.verdict().is_none() && ledger.is_held(process) {
            MutexGuard::unlocked(&mut ledger, || thread::sleep(TICK));
        }
        if let Some(why) = ledger.verdict() {
            return Reply::Ended(why.into());
        }
        match request {
            Request::Exited => return Reply::Words(ledger.gone()),
            Request::Late => return Reply::Words(ledger.behind(process)),
            Request::Size => return Reply::Words(vec![ledger.processes() as u32]),
            _ => drop(ledger),
        }
        let station = || {
            self.stations
                .get(process)
                .map(Mutex::lock)
                .ok_or_else(|| link("the job has no stations"))
        };
        let words = match request {
            Request::Transfer(parts) => station().and_then(|mut it| transfer(&mut *it, &parts)),
            Request::Wait { address, mask, value, clocks } => station()
                .and_then(|mut it| it.wait(address, mask, value, clocks))
                .map(Vec::from_iter),
            Request::Network if !self.stations.is_empty() => {
                let found = self.network.get(process).map(|it| vec![it.stages, it.dummy_cycles]);
                found.ok_or_else(|| {
                    link(&format!("{} in that order", troop_backend::Error::NoNetwork))
                })
            }
            _ => Ok(Vec::new()),
        };
        words.map_or_else(|cause| Reply::Failed(cause.to_string()), Reply::Words)
    }
}

fn link(why: &str) -> troop_bus::Error {
    troop_bus::Error::Link(why.into())
}

fn transfer(bus: &mut impl Bus, parts: &[Part]) -> troop_bus::Result<Vec<u32>> {
    let reads = parts
        .iter()
        .map(|part| if let Part::Read(_, _, count) = part { u64::from(*count) } else { 0 });
    let total = Some(reads.sum::<u64>())
        .filter(|&total| total <= MOST_WORDS)
        .ok_or_else(|| link("the transfer is too long"))?;
    let mut words = vec![0; total as usize];
    let mut rest = &mut words[..];
    let bursts = parts.iter().map(|part| match part {
        Part::Read(address, step, count) => {
            Burst::Read(*address, *step, rest.split_off_mut(..*count as usize).unwrap_or_default())
        }
        Part::Write(address, step, written) => Burst::Write(*address, *step, written),
    });
    bus.transfer(&mut Vec::from_iter(bursts)).map(|()| words)
}
