//! What a station is built with.

use crate::{Mesh, isa, map};

/// The sizes of an APE core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ApeConfig {
    /// Its nodes.
    pub mesh: Mesh,
    /// The words of memory on each node.
    pub node_words: u32,
    /// The words of the Z-CPU's program memory.
    pub program_words: u32,
    /// The words of the Z-CPU's data memory: a power of two, at which addresses wrap.
    pub data_words: u32,
}

/// The devices of a station and their sizes, as its identity block reports them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct StationConfig {
    /// Its APE core, if it has one.
    pub ape: Option<ApeConfig>,
    /// The words of station memory; 0 for none.
    pub memory_words: u32,
    /// Its clock in hertz; 0 where it has no real clock.
    pub clock_hz: u32,
}

/// A size that no station can be built with.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// A memory is too small or too large.
    #[error("{memory} must have {least} to {most} words, not {words}")]
    Size {
        /// Which memory.
        memory: &'static str,
        /// The size asked for.
        words: u32,
        /// The smallest allowed.
        least: u32,
        /// The largest allowed.
        most: u32,
    },
    /// Data memory is no power of two.
    #[error("data memory must have a power of two words, not {0}")]
    NotPowerOfTwo(u32),
    /// Net-in would have nothing to serve.
    #[error("a station on a network needs station memory")]
    NoMemory,
}

fn check_size(memory: &'static str, words: u32, least: u32, most: u32) -> Result<(), ConfigError> {
    if (least..=most).contains(&words) {
        Ok(())
    } else {
        Err(ConfigError::Size { memory, words, least, most })
    }
}

impl ApeConfig {
    /// The smallest size of each memory.
    pub const MIN_WORDS: u32 = 16;
    /// The largest node memory.
    pub const MAX_NODE_WORDS: u32 = map::ape::NODE_MEMORY.words;
    /// The largest program memory.
    pub const MAX_PROGRAM_WORDS: u32 = map::ape::PROGRAM.words / isa::LANES as u32;
    /// The largest data memory.
    pub const MAX_DATA_WORDS: u32 = map::ape::DATA.words;

    /// Checks that the hardware can be built with these sizes.
    pub fn check(&self) -> Result<(), ConfigError> {
        check_size("node memory", self.node_words, Self::MIN_WORDS, Self::MAX_NODE_WORDS)?;
        check_size("program memory", self.program_words, Self::MIN_WORDS, Self::MAX_PROGRAM_WORDS)?;
        check_size("data memory", self.data_words, Self::MIN_WORDS, Self::MAX_DATA_WORDS)?;
        if self.data_words.is_power_of_two() {
            Ok(())
        } else {
            Err(ConfigError::NotPowerOfTwo(self.data_words))
        }
    }
}

impl StationConfig {
    /// Checks that the hardware can be built with these sizes.
    pub fn check(&self) -> Result<(), ConfigError> {
        check_size("station memory", self.memory_words, 0, map::station::MEMORY.words)?;
        self.ape.as_ref().map_or(Ok(()), ApeConfig::check)
    }

    /// The same, for a station with a network interface.
    pub fn check_networked(&self) -> Result<(), ConfigError> {
        self.check()?;
        if self.memory_words == 0 { Err(ConfigError::NoMemory) } else { Ok(()) }
    }
}
