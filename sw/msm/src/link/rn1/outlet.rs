//! The writer's end.

use std::time::{Duration, Instant};

use troop_net::{MAX_WORDS, Net};
use troop_spec::net::last_station;

use super::{Door, Rn1Interface, VISITED, VISITING, door, interface::Claim, note};
use crate::{
    Error, Result,
    link::Outlet,
    os::Rest,
    protocol::{Done, Knock, Lost, Sign, Write},
    settings::End,
};

const REST: Rest = Rest::millis(50);

pub struct WriterEnd {
    claim: Claim,
    name: u32,
    there: u32,
    door: u32,
    note: u32,
    is_visiting: bool,
    /// From the sign, once this visit has found it to be for this writer.
    place: Option<u32>,
    patience: Duration,
    /// When the other station last answered, unless it has been given up.
    heard: Option<Instant>,
    /// Words that lie together go in one message, from this address.
    first: u32,
    held: Vec<u32>,
}

impl WriterEnd {
    pub fn new(
        station: &Rn1Interface,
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
            name: own.name(),
            there: there.into(),
            door: door(partner.port),
            note: note(there, partner.port),
            is_visiting: false,
            place: None,
            patience,
            heard: None,
            first: 0,
            held,
        })
    }

    fn show(&self, note: u32) -> Done {
        let Claim { station, port } = &self.claim;
        station.front.write(door(*port) + VISITING, &[note]).map_err(|_| Lost)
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

impl Write for WriterEnd {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        let first = self.place.ok_or(Lost)?.wrapping_add((at - Knock::AT) as u32);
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

impl Outlet for WriterEnd {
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
        if !self.is_visiting {
            self.show(self.note)?;
            self.is_visiting = true;
        }
        let (there, door, mut found) = (self.there, self.door, [Door::default()]);
        self.place = None;
        while self
            .insist(wait, |net| net.read(there, door, bytemuck::cast_slice_mut(&mut found)))?
        {
            let [Door { sign, visited, .. }] = found;
            let is_own = sign.is_for(self.name);
            if !is_own || visited != 0 {
                self.place = is_own.then_some(sign.place);
                return Ok(Some(sign));
            }
            // The reader may leave before this comes, so the sign is read again.
            if !self.insist(wait, |net| net.write(there, door + VISITED, &[1]))? {
                break;
            }
        }
        Ok(None)
    }

    fn leave(&mut self) {
        if self.is_visiting {
            (self.is_visiting, self.place) = (false, None);
            self.held.clear();
            // If the station has failed, its next use says so.
            let _ = self.show(0);
        }
    }

    fn service(&mut self) -> Rest {
        REST
    }
}
