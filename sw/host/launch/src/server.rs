//! The launcher's end of each process's line. Each line has a thread, so that one wait holds up no other.

use std::{io, sync::Arc, thread};

use parking_lot::{Mutex, MutexGuard};
use troop_bus::{
    Bus,
    launcher::{Reply, Request, VERSION},
    local::Channel,
};
use troop_net::Settings;
use troop_spec::map::wapers::{CONTROL, pulling};

use crate::{Error, TICK, processes::ProcessTable};

/// The words that one transfer may read: more than all of a station's memory.
const MOST_WORDS: u64 = 1 << 25;

pub struct Server {
    table: Mutex<ProcessTable>,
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
        Ok(Arc::new(Self { table: Mutex::new(ProcessTable::new(processes)), stations, network }))
    }

    pub fn table(&self) -> MutexGuard<'_, ProcessTable> {
        self.table.lock()
    }

    /// Serves a line until it closes.
    pub fn attend(self: &Arc<Self>, mut channel: Channel) -> io::Result<()> {
        let server = self.clone();
        thread::Builder::new().spawn(move || server.converse(&mut channel)).map(drop)
    }

    fn converse(&self, channel: &mut Channel) -> io::Result<()> {
        let process = match channel.receive()? {
            Request::Hello { version: VERSION, process }
                if (process as usize) < self.table().processes() =>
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
                Request::Call(call) => self.table().called(process, call),
                request => channel.send(&self.answer(process, request))?,
            }
        }
    }

    fn answer(&self, process: usize, request: Request) -> Reply {
        let mut table = self.table();
        match &request {
            Request::Fault(why) => table.end(why.clone()),
            Request::Left => table.left(process),
            _ => {}
        }
        while table.verdict().is_none() && table.is_held(process) {
            MutexGuard::unlocked(&mut table, || thread::sleep(TICK));
        }
        if let Some(why) = table.verdict() {
            return Reply::Ended(why.into());
        }
        match request {
            Request::Exited => return Reply::Words(table.gone()),
            Request::Late => return Reply::Words(table.behind(process)),
            Request::Size => return Reply::Words(vec![table.processes() as u32]),
            _ => drop(table),
        }
        let station = || {
            self.stations
                .get(process)
                .map(Mutex::lock)
                .ok_or_else(|| link("the job has no stations"))
        };
        let words = match request {
            Request::Transfer(batch) => station().and_then(|mut it| match batch.words_read() {
                ..=MOST_WORDS => batch.run(&mut *it),
                _ => Err(link("the transfer is too long")),
            }),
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
