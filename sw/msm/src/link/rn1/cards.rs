//! Shares out the memory for cards. Their list lies in station memory, behind the doors, so that it holds for
//! a forked process too, and for the next to have the station.

use std::{mem::offset_of, ops::Range, sync::PoisonError};

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice, cast_slice_mut};
use troop_net::{Error, RESERVED_WORDS, Region, Result};

use super::{Door, VISITING, door, interface::Inner, note};
use crate::{PORTS, protocol::at};

/// One for each port, and some that writers still visit.
const MOST_CARDS: usize = 15;

/// A card's memory, and the ports whose card it is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub first: u32,
    /// 0 in an entry that is not in use.
    pub words: u32,
    pub port: u8,
    pub writer_station: u8,
    pub writer_port: u8,
    /// 1 until its reader leaves.
    pub open: u8,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct List {
    /// Of the entries, since memory may hold any bits at power-up.
    crc: u32,
    entries: [Entry; MOST_CARDS],
}

/// The start of station memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Front {
    doors: [Door; PORTS as usize],
    list: List,
}

const _: () = assert!(size_of::<Front>() <= 4 * RESERVED_WORDS as usize);

impl Entry {
    fn span(&self) -> Range<u32> {
        self.first..self.first + self.words
    }

    fn ends(&self) -> [u8; 3] {
        [self.port, self.writer_station, self.writer_port]
    }
}

/// All of this needs the station's lock.
impl Inner {
    /// Ends any connection that reads at these ports, frees each card that can be, and gives the rest.
    pub fn close(&self, ports: Range<u8>) -> Result<Vec<Entry>> {
        for port in ports.clone() {
            self.front.write(door(port) + at!(Sign.session) as u32, &[0])?;
        }
        let mut front = [Front::zeroed()];
        self.front.read(0, cast_slice_mut(&mut front))?;
        let [Front { doors, list }] = front;
        let is_intact = list.crc == crc32fast::hash(bytes_of(&list.entries));
        let mut kept =
            Vec::from_iter(list.entries.into_iter().filter(|it| is_intact && it.words > 0));
        kept.retain_mut(|entry| {
            if entry.open == 1 && ports.contains(&entry.port) {
                entry.open = 0;
                if doors[usize::from(entry.port)].visited == 0 {
                    return false;
                }
            }
            entry.open == 1 || self.may_be_visited(entry)
        });
        self.keep(&kept).map(|()| kept)
    }

    fn may_be_visited(&self, entry: &Entry) -> bool {
        let (address, mut found) = (door(entry.writer_port) + VISITING, [0]);
        match self.net.read(entry.writer_station.into(), address, &mut found) {
            Ok(()) => found == [note(self.number(), entry.port)],
            // That station has no doors, and so no writer.
            Err(Error::Refused { .. }) => false,
            Err(_) => true,
        }
    }

    /// Finds memory for `wanted`, beside the `entries` that [`close`](Self::close) gave, and blanks the door.
    /// Gives the card's first word.
    pub fn open(&self, mut entries: Vec<Entry>, wanted: Entry) -> Result<u32> {
        let mut regions = self.cards.lock().unwrap_or_else(PoisonError::into_inner);
        let is_whole = |entry: &Entry| regions.iter().any(|it| span(it) == entry.span());
        // A writer ends one visit before the next, so it cannot spoil its own card.
        let own = entries
            .iter()
            .position(|it| it.ends() == wanted.ends() && it.words >= wanted.words && is_whole(it));
        let entry = match own {
            Some(at) => Entry { open: 1, ..entries.remove(at) },
            None if entries.len() == MOST_CARDS => return Err(Error::NoRoom(wanted.words)),
            None => {
                let region = self.net.allot(wanted.words)?;
                let first = region.first();
                regions.push(region);
                Entry { first, open: 1, ..wanted }
            }
        };
        drop(regions);
        let blank = Door { visited: own.is_some().into(), ..Door::default() };
        self.front.write(door(entry.port), cast_slice(&[blank]))?;
        entries.push(entry);
        self.keep(&entries).map(|()| entry.first)
    }

    /// Makes this the list, and holds just its memory.
    fn keep(&self, entries: &[Entry]) -> Result<()> {
        let mut list = List::zeroed();
        list.entries[..entries.len()].copy_from_slice(entries);
        list.crc = crc32fast::hash(bytes_of(&list.entries));
        self.front.write(offset_of!(Front, list) as u32 / 4, cast_slice(&[list]))?;

        let mut regions = self.cards.lock().unwrap_or_else(PoisonError::into_inner);
        let is_within =
            |part: Range<u32>, all: Range<u32>| all.start <= part.start && part.end <= all.end;
        regions.retain(|region| entries.iter().any(|it| is_within(span(region), it.span())));
        for entry in entries {
            regions.extend(self.net.adopt(entry.span())?);
        }
        Ok(())
    }
}

fn span(region: &Region) -> Range<u32> {
    region.first()..region.first() + region.words()
}
