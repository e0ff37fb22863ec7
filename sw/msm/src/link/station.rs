//! A station as an interface. Its memory begins with the doors of its eight ports, so that a writer knows
//! where to look; the rest of each card lies wherever there was room.

use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicU8, Ordering},
};

use troop_net::{Net, Region};

use crate::{Error, PORTS, Result, os::Lock, protocol::DOOR, settings::End};

/// A station on the RN1 network, as one interface. Its clones are the same.
#[derive(Clone)]
pub struct Station(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub net: Net,
    pub doors: Region,
    lock: Lock,
    /// A bit for each port that is in use.
    ports: AtomicU8,
}

/// A port, until it is dropped.
pub(super) struct Claim {
    pub station: Arc<Inner>,
    pub port: u8,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.station.ports.fetch_and(!(1 << self.port), Ordering::SeqCst);
    }
}

impl Station {
    /// Takes the first words of its memory, which must still be free.
    pub fn new(net: Net) -> Result<Self> {
        let doors = net.allot_lowest(u32::from(PORTS) * DOOR as u32)?;
        if doors.first() != 0 {
            return Err(Error::Link(
                "MSM must be the first to take a region of station memory".into(),
            ));
        }
        Ok(Self(Arc::new(Inner { net, doors, lock: Lock::new()?, ports: AtomicU8::new(0) })))
    }

    /// The one that `troop launch` has given this process, if any.
    pub(crate) fn launched() -> Result<Option<Self>> {
        static OWN: Mutex<Option<Station>> = Mutex::new(None);
        let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        if own.is_none() {
            *own = Net::launched()?.map(Self::new).transpose()?;
        }
        Ok(own.clone())
    }

    pub(crate) fn number(&self) -> u8 {
        self.0.net.settings().number as u8
    }

    /// Its connections take turns under this, also across a fork.
    pub(super) fn lock(&self) -> Lock {
        self.0.lock.clone()
    }

    pub(super) fn claim(&self, end: &End) -> Result<Claim> {
        match self.0.ports.fetch_or(1 << end.port, Ordering::SeqCst) >> end.port & 1 {
            0 => Ok(Claim { station: self.0.clone(), port: end.port }),
            _ => Err(end.in_use()),
        }
    }
}
