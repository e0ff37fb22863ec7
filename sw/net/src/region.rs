//! Shares out station memory. The window reaches from word 0 to the end of the last region.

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
        self.allot_from(self.0.settings.reserved_words, words)
    }

    /// The same, but it may take the [reserved words](crate::Settings::reserved_words).
    pub fn allot_lowest(&self, words: u32) -> Result<Region> {
        self.allot_from(0, words)
    }

    fn allot_from(&self, least: u32, words: u32) -> Result<Region> {
        within("the words of a region", words as usize, 1, u32::MAX)?;
        let (mut state, last) = (self.state(), self.0.memory_words);
        let starts =
            [0].into_iter().chain(state.regions.values().copied()).map(|start| start.max(least));
        let mut gaps = starts.zip(state.regions.keys().copied().chain([last]));
        let (first, _) = gaps
            .find(|(start, end)| end.saturating_sub(*start) >= words)
            .ok_or(Error::NoRoom(words))?;
        drop(gaps);
        state.bus.write(MEMORY.at(first), &vec![0; words as usize])?;
        state.regions.insert(first, first + words);
        grant(&mut state)?;
        Ok(Region { net: self.clone(), first, words })
    }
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
