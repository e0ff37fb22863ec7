//! A station as an interface.

use std::sync::{
    Arc, Mutex, PoisonError,
    atomic::{AtomicU8, Ordering},
};

use troop_net::{Net, RESERVED_WORDS, Region};

use super::{VISITING, door};
use crate::{Error, PORTS, Result, os::Lock, settings::End};

/// A station on the RN1 network, as one interface. Its clones are the same.
#[derive(Clone)]
pub struct Rn1Interface(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub net: Net,
    /// The doors, and the list of cards.
    pub front: Region,
    /// The memory of those cards.
    pub cards: Mutex<Vec<Region>>,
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

impl Inner {
    pub fn number(&self) -> u8 {
        self.net.settings().number as u8
    }
}

impl Rn1Interface {
    /// Takes the first words of its memory, which must still be free.
    pub fn new(net: Net) -> Result<Self> {
        let Some(front) =
            net.adopt(0..RESERVED_WORDS)?.pop().filter(|it| it.words() == RESERVED_WORDS)
        else {
            return Err(Error::Link(format!(
                "MSM needs the first {RESERVED_WORDS} words of station memory, and must be the first to take a region"
            )));
        };
        let (cards, ports) = Default::default();
        let inner = Inner { net, front, cards, lock: Lock::new()?, ports };
        // The last process to have the station may have died at any moment.
        (0..PORTS).try_for_each(|port| inner.front.write(door(port) + VISITING, &[0]))?;
        inner.close(0..PORTS)?;
        Ok(Self(Arc::new(inner)))
    }

    /// The one that `troop launch` has given this process, if any.
    pub(crate) fn launched() -> Result<Option<Self>> {
        static OWN: Mutex<Option<Rn1Interface>> = Mutex::new(None);
        let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        if own.is_none() {
            *own = Net::launched()?.map(Self::new).transpose()?;
        }
        Ok(own.clone())
    }

    pub(crate) fn number(&self) -> u8 {
        self.0.number()
    }

    /// Its connections take turns under this, also across a fork.
    pub(in crate::link) fn lock(&self) -> Lock {
        self.0.lock.clone()
    }

    pub(super) fn claim(&self, end: &End) -> Result<Claim> {
        match self.0.ports.fetch_or(1 << end.port, Ordering::SeqCst) >> end.port & 1 {
            0 => Ok(Claim { station: self.0.clone(), port: end.port }),
            _ => Err(end.in_use()),
        }
    }
}
