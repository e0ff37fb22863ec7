//! The reader's end.

use std::{
    thread,
    time::{Duration, Instant},
};

use troop_bus::Bus;
use troop_spec::map::station::MEMORY;

use super::{Rn1Interface, cards::Entry, door, interface::Claim};
use crate::{
    Error, Result, Shape,
    link::{Inlet, Liveness},
    os::Rest,
    protocol::{Card, Done, Knock, Lost, Write, put},
    settings::End,
};

const REST: Rest = Rest::millis(50);
/// How often it asks whether a visit that takes its room has ended.
const RETRY: Duration = Duration::from_millis(2);

pub struct ReaderEnd {
    claim: Claim,
    place: u32,
}

impl ReaderEnd {
    pub fn new(
        station: &Rn1Interface,
        [own, partner]: &[End; 2],
        there: u8,
        shape: Shape,
        patience: Duration,
    ) -> Result<Self> {
        let (claim, since) = (station.claim(own)?, Instant::now());
        let wanted = Entry {
            first: 0,
            words: (shape.card_words() - Knock::AT) as u32,
            port: own.port,
            writer_station: there,
            writer_port: partner.port,
            open: 1,
        };
        let place = loop {
            let (place, visited) = station.lock().with(|| {
                let entries = station.0.close(own.port..own.port + 1)?;
                let visited = entries.iter().find(|it| it.open == 0).copied();
                troop_net::Result::Ok((station.0.open(entries, wanted), visited))
            })?;
            match (place, visited) {
                (Err(full @ troop_net::Error::NoRoom(_)), Some(entry)) => {
                    if since.elapsed() > patience {
                        let Entry { words, writer_station, writer_port, .. } = entry;
                        return Err(Error::Link(format!(
                            "{full}: {words} are kept for port {writer_port} of station \
                             {writer_station}, which has stopped in the middle of a frame"
                        )));
                    }
                    thread::sleep(RETRY);
                }
                (place, _) => break place?,
            }
        };
        let mut host = Self { claim, place };
        // The card may have been this writer's before.
        let _ = put(&mut host, Knock::AT, Knock::default());
        Ok(host)
    }

    fn address(&self, at: usize) -> u32 {
        MEMORY.at(match at.checked_sub(Knock::AT) {
            Some(offset) => self.place + offset as u32,
            None => door(self.claim.port) + at as u32,
        })
    }
}

impl Write for ReaderEnd {
    fn write(&mut self, at: usize, words: &[u32]) -> Done {
        self.claim.station.net.bus().write(self.address(at), words).map_err(|_| Lost)
    }
}

impl Card for ReaderEnd {
    fn read(&mut self, at: usize, words: &mut [u32]) -> Done {
        if words.is_empty() {
            return Ok(());
        }
        self.claim.station.net.bus().read(self.address(at), words).map_err(|_| Lost)
    }
}

impl Inlet for ReaderEnd {
    fn card(&mut self) -> &mut dyn Card {
        self
    }

    fn place(&self) -> u32 {
        self.place
    }

    fn service(&mut self, _: bool) -> (Liveness, Rest) {
        (Liveness::Unknown, REST)
    }

    fn close(&mut self) {
        // If the station has failed, its next use says so.
        let _ = self.claim.station.close(self.claim.port..self.claim.port + 1);
    }
}
