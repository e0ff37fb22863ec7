//! Shares out station memory. The window reaches from word 0 to the end of the last region.

use std::ops::Range;

use troop_spec::map::{net::net_in::NI_END, station::MEMORY};

use crate::{Error, Net, Result, error::within, handle::State};

/// Words of this station's memory that others may read and write, until it is dropped.
pub struct Region {
    net: Net,
    first: u32,
    words: u32,
}

impl Net {
    /// Takes the first free run of `words` words, zeroes it, and opens it to the network.
    pub fn allot(&self, words: u32) -> Result<Region> {
        within("the words of a region", words as usize, 1, u32::MAX)?;
        let mut state = self.state();
        let first = gaps(&state, self.0.settings.reserved_words..self.0.memory_words)
            .find(|gap| gap.len() >= words as usize)
            .ok_or(Error::NoRoom(words))?
            .start;
        state.bus.write(MEMORY.at(first), &vec![0; words as usize])?;
        state.regions.insert(first, first + words);
        grant(&mut state)?;
        Ok(Region { net: self.clone(), first, words })
    }

    /// Takes all that is free among `words`, even the [reserved](crate::Settings::reserved_words) ones, and
    /// opens it to the network with what it holds.
    pub fn adopt(&self, words: Range<u32>) -> Result<Vec<Region>> {
        let mut state = self.state();
        let free = Vec::from_iter(gaps(&state, words.start..words.end.min(self.0.memory_words)));
        if !free.is_empty() {
            state.regions.extend(free.iter().map(|gap| (gap.start, gap.end)));
            grant(&mut state)?;
        }
        let region = |gap: Range<u32>| Region {
            net: self.clone(),
            first: gap.start,
            words: gap.len() as u32,
        };
        Ok(free.into_iter().map(region).collect())
    }
}

/// The runs of `words` that no region has.
fn gaps(state: &State, words: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    let starts = [0].into_iter().chain(state.regions.values().copied());
    let ends = state.regions.keys().copied().chain([u32::MAX]);
    let clipped =
        starts.zip(ends).map(move |(start, end)| start.max(words.start)..end.min(words.end));
    clipped.filter(|gap| !gap.is_empty())
}

fn grant(state: &mut State) -> troop_bus::Result<()> {
    let end = state.regions.values().next_back().copied();
    state.bus.set(NI_END, end.unwrap_or(0))
}

impl Region {
    /// The address by which other stations know its first word.
    pub fn first(&self) -> u32 {
        self.first
    }

    /// Its size.
    pub fn words(&self) -> u32 {
        self.words
    }

    /// Reads from its word `offset` on.
    pub fn read(&self, offset: u32, words: &mut [u32]) -> Result<()> {
        let address = self.address(offset, words.len())?;
        Ok(self.net.state().bus.read(address, words)?)
    }

    /// Writes from its word `offset` on.
    pub fn write(&self, offset: u32, words: &[u32]) -> Result<()> {
        let address = self.address(offset, words.len())?;
        Ok(self.net.state().bus.write(address, words)?)
    }

    fn address(&self, offset: u32, words: usize) -> Result<u32> {
        within("the end of an access to the region", offset as usize + words, 0, self.words)?;
        Ok(MEMORY.at(self.first + offset))
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        let mut state = self.net.state();
        state.regions.remove(&self.first);
        // If the bus has failed, its next use says so.
        let _ = grant(&mut state);
    }
}
