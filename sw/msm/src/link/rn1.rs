//! The RN1 network. The card is station memory, which net-in writes with no help from the reader's process.

use std::time::{Duration, Instant};

use troop_net::{MAX_WORDS, Net, Region};
use troop_spec::net::last_station;

use super::{Hearsay, Inlet, Outlet, Station, station::Claim};
use crate::{
    Error, Result, Shape,
    os::Rest,
    protocol::{Card, DOOR, Done, Lost, Sign, Write},
    settings::End,
};

const REST: Rest = Rest::millis(50);

fn door(port: u8) -> u32 {
    u32::from(port) * DOOR as u32
}

pub struct Caller {
    claim: Claim,
    there: u32,
    door: u32,
    /// From the sign.
    place: u32,
    patience: Duration,
    /// When the other station last answered, unless it has been given up.
    heard: Option<Instant>,
    /// Words that lie together go in one message, from this address.
    first: u32,
    held: Vec<u32>,
}

impl Caller {
    pub fn new(
        station: &Station,
        [own, partner]: &[End; 2],
        there: u8,
        patience: Duration,
    ) -> Result<Self> {
        if u32::from(there) > last_station(station.0.net.settings().stages) {
            return Err(Error::NoRoute(format!("the network has no station {there}")));
        }
        let (claim, held) = (station.claim(own)?, Vec::with_capacity(MAX_WORDS));
        Ok(Self {
            claim,
            there: there.into(),
            door: door(partner.port),
            place: 0,
            patience,
            heard: None,
            first: 0,
            held,
        })
    }

    /// Reads and writes can be repeated, so it is tried for up to `wait`, if the station has answered before.
    fn insist(
        &mut self,
        wait: Duration,
        mut work: impl FnMut(&Net) -> troop_net::Result<()>,
    ) -> std::result::Result<bool, Lost> {
        let since = Instant::now();
        loop {
            match work(&self.claim.station.net) {
                Ok(()) => break self.heard = Some(Instant::now()),
                Err(troop_net::Error::Unreachable { .. })
                    if self.heard.is_some_and(|at| at.elapsed() < self.patience) => {}
                Err(_) => {
                    self.heard = None;
                    return Err(Lost);
                }
            }
            if since.elapsed() >= wait {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Write for Caller {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        let first = if at < DOOR {
            self.door + at as u32
        } else {
            self.place.wrapping_add((at - DOOR) as u32)
        };
        for (offset, &word) in (0..).zip(words) {
            let address = first.wrapping_add(offset);
            if address != self.first.wrapping_add(self.held.len() as u32)
                || self.held.len() == MAX_WORDS
            {
                self.push()?;
                self.first = address;
            }
            self.held.push(word);
        }
        Ok(())
    }
}

impl Outlet for Caller {
    fn push(&mut self) -> Done {
        let (there, first, held) = (self.there, self.first, std::mem::take(&mut self.held));
        let outcome = if held.is_empty() {
            Ok(true)
        } else {
            self.insist(Duration::MAX, |net| net.write(there, first, &held))
        };
        self.held = held;
        self.held.clear();
        outcome.map(drop)
    }

    fn look(&mut self, wait: Duration) -> std::result::Result<Option<Sign>, Lost> {
        let (there, door, mut sign) = (self.there, self.door, [Sign::default()]);
        let came =
            self.insist(wait, |net| net.read(there, door, bytemuck::cast_slice_mut(&mut sign)))?;
        self.place = if came { sign[0].place } else { self.place };
        Ok(came.then_some(sign[0]))
    }

    fn tend(&mut self) -> Rest {
        REST
    }
}

pub struct Host {
    claim: Claim,
    rest: Region,
}

impl Host {
    pub fn new(station: &Station, own: &End, shape: Shape) -> Result<Self> {
        let claim = station.claim(own)?;
        let rest = station.lock().with(|| {
            station.0.doors.write(door(own.port), &[0; DOOR])?;
            station.0.net.allot((shape.card_words() - DOOR) as u32)
        });
        Ok(Self { claim, rest: rest? })
    }

    fn find(&self, at: usize) -> (&Region, u32) {
        match at.checked_sub(DOOR) {
            Some(offset) => (&self.rest, offset as u32),
            None => (&self.claim.station.doors, door(self.claim.port) + at as u32),
        }
    }
}

impl Write for Host {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        let (region, offset) = self.find(at);
        region.write(offset, words).map_err(|_| Lost)
    }
}

impl Card for Host {
    fn read(&mut self, at: usize, words: &mut [u32]) -> Done {
        let (region, offset) = self.find(at);
        if words.is_empty() { Ok(()) } else { region.read(offset, words).map_err(|_| Lost) }
    }
}

impl Inlet for Host {
    fn card(&mut self) -> &mut dyn Card {
        self
    }

    fn place(&self) -> u32 {
        self.rest.first()
    }

    fn tend(&mut self, _: bool) -> (Hearsay, Rest) {
        (Hearsay::Unknown, REST)
    }

    /// The memory stays open to the network, for the process that still has the connection.
    fn bequeath(self: Box<Self>) {
        std::mem::forget(self.rest);
    }
}
