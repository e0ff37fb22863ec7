//! A station's registers in plain Rust: the same bits, flags, counters and faults as the hardware.
//!
//! The model has no pipelines. It runs one word after another, and refuses with
//! [`Error::Undefined`] whatever a pipeline would make differ, such as a result read too early.

mod ape;
mod net;
mod wapers;

use troop_bus::{Burst, Bus, Error, Result, word_by_word};
use troop_spec::{
    ConfigError, StationConfig,
    isa::timing::CLOCKS_PER_WORD,
    map::{self, identity, station},
};

use ape::Ape;
pub use net::Cluster;
pub use wapers::Cable;

/// A model of one station. Its clock runs for a word with every access, and inside [`Bus::wait`].
#[derive(Clone)]
pub struct Station {
    identity: [u32; identity::BLOCK.registers.len()],
    identifier: String,
    memory: Vec<u32>,
    ape: Option<Ape>,
}

impl Station {
    /// A station that has just been powered up.
    pub fn new(config: &StationConfig) -> std::result::Result<Self, ConfigError> {
        config.check()?;
        Ok(Self {
            identity: identity::values(config),
            identifier: identity::identifier(config),
            memory: vec![0; config.memory_words as usize],
            ape: config.ape.map(Ape::new),
        })
    }

    /// Lets up to `words` words' worth of clocks pass; fewer if the core halts.
    fn advance(&mut self, words: u64) -> Result<()> {
        self.ape.as_mut().map_or(Ok(()), |ape| ape.run(words).map_err(Error::Undefined))
    }

    fn memory_word(&mut self, address: u32) -> Option<&mut u32> {
        self.memory.get_mut(station::MEMORY.index_of(address)? as usize)
    }

    fn read_word(&mut self, address: u32) -> u32 {
        if address >= map::ape::BLOCK.base {
            self.ape.as_mut().map_or(0, |ape| ape.read(address))
        } else if let Some(index) = identity::IDENTIFIER.index_of(address) {
            self.identifier.as_bytes().get(index as usize).map_or(0, |&letter| letter.into())
        } else if let Some(word) = self.memory_word(address) {
            *word
        } else {
            let index = (address - identity::BLOCK.base) as usize / 4;
            self.identity.get(index).copied().unwrap_or(0)
        }
    }

    fn write_word(&mut self, address: u32, value: u32) {
        if address == identity::SCRATCH.address {
            self.identity[(address - identity::BLOCK.base) as usize / 4] = value;
        } else if let Some(word) = self.memory_word(address) {
            *word = value;
        } else if let Some(ape) = &mut self.ape {
            ape.write(address, value);
        }
    }
}

impl Bus for Station {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        word_by_word(bursts, |address, written| {
            self.advance(1)?;
            let Some(word) = written else { return Ok(self.read_word(address)) };
            self.write_word(address, word);
            Ok(word)
        })
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        let mut left = clocks.div_ceil(CLOCKS_PER_WORD.into());
        loop {
            let word = self.read_word(address);
            if word & mask == value {
                return Ok(Some(word));
            }
            if left == 0 || !self.ape.as_ref().is_some_and(Ape::is_running) {
                return Ok(None);
            }
            // The status changes only when the core halts; a counter changes with every word.
            let words = if address == map::ape::STATUS.address { left } else { 1 };
            self.advance(words)?;
            left -= words;
        }
    }
}
