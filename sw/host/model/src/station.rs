//! The station's address map, on the [`Bus`].

use std::sync::atomic::{AtomicU64, Ordering};

use troop_bus::{Batch, Burst, Bus, Result, word_by_word};
use troop_spec::{
    StationConfig,
    isa::timing::CLOCKS_PER_WORD,
    map::{self, identity, station, wapers},
};

use crate::{
    Cable, Error, Settings,
    ape::Ape,
    ranks::{Order, Ranks, announce},
    wapers::Registers,
};

/// A model of one station. Its clock runs for a word with every access, and inside [`Bus::wait`].
pub struct Station {
    identity: [u32; identity::BLOCK.registers.len()],
    identifier: String,
    pub(crate) memory: Vec<u32>,
    ape: Option<Ape>,
    wapers: Option<Registers>,
    /// The ranks that share its mesh, and what they call it.
    ranks: Ranks,
    number: u64,
}

impl Station {
    /// A station that has just been powered up, with [the user's settings](Settings::from_env).
    pub fn new(config: &StationConfig) -> std::result::Result<Self, Error> {
        Self::with(config, Settings::from_env()?)
    }

    /// The same, with these settings.
    pub fn with(config: &StationConfig, settings: Settings) -> std::result::Result<Self, Error> {
        if config.net.is_some() {
            return Err(Error::Setting("a network interface is modelled only in a cluster".into()));
        }
        Self::on_wire(config, settings, Cable::new(1, false).port(0))
    }

    /// All of one but its network interface, with `port` for its WAPERS port if it is to have one.
    pub(crate) fn on_wire(
        config: &StationConfig,
        settings: Settings,
        port: Registers,
    ) -> std::result::Result<Self, Error> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        config.check()?;
        let (ranks, number) = (
            config.ape.map_or(Ranks::ALONE, |_| Ranks::current()),
            COUNT.fetch_add(1, Ordering::Relaxed),
        );
        let _turn = announce(ranks, number, || Order::Build(identity::values(config)));
        let mut station = Self::build(config, Ok(settings), ranks, number)?;
        port.access(wapers::SETTLE.address, Some(wapers::settle_value(config.clock_hz)));
        station.wapers = config.wapers.then_some(port);
        Ok(station)
    }

    /// It fails on every rank if it does on any.
    pub(crate) fn build(
        config: &StationConfig,
        settings: std::result::Result<Settings, Error>,
        ranks: Ranks,
        number: u64,
    ) -> std::result::Result<Self, Error> {
        let ape = config.ape.map(|ape| Ape::new(ape, settings?, ranks)).transpose();
        let failed = ranks.gather([ape.is_err().into()]).iter().position(|&it| it != [0]);
        if let (Ok(_), Some(rank)) = (&ape, failed) {
            return Err(Error::Setting(format!(
                "rank {rank} has too little memory for its share, or a wrong setting"
            )));
        }
        Ok(Self {
            ape: ape?.map(Ape::agreed),
            wapers: None,
            identity: identity::values(config),
            identifier: identity::identifier(config),
            memory: vec![0; config.memory_words as usize],
            ranks,
            number,
        })
    }

    fn halted_core(&mut self) -> Result<&mut Ape> {
        let ape = self.ape.as_mut().filter(|ape| !ape.is_running());
        ape.ok_or(troop_bus::Error::Undefined("only a halted core has a state to keep".into()))
    }

    fn burst(&mut self, burst: &mut Burst) -> Result<()> {
        if self.ape.as_mut().and_then(|ape| ape.copy(burst)).is_some() {
            return Ok(());
        }
        word_by_word(std::slice::from_mut(burst), |address, written| {
            self.advance(1)?;
            let Some(word) = written else { return Ok(self.read_word(address)) };
            self.write_word(address, word);
            Ok(word)
        })
    }

    /// Only the rank that has a node knows its words, and the others have read zeros.
    fn merge(&self, bursts: &mut [Burst]) {
        let mut all = Vec::from_iter(bursts.iter_mut().flat_map(Burst::words_read).map(|it| *it));
        self.ranks.merge(&mut all);
        let words = bursts.iter_mut().flat_map(Burst::words_read);
        words.zip(all).for_each(|(word, merged)| *word = merged);
    }

    /// Lets up to `words` words' worth of clocks pass; fewer if the core halts.
    fn advance(&mut self, words: u64) -> Result<()> {
        self.ape.as_mut().map_or(Ok(()), |ape| ape.run(words).map_err(troop_bus::Error::Undefined))
    }

    fn memory_word(&mut self, address: u32) -> Option<&mut u32> {
        self.memory.get_mut(station::MEMORY.index_of(address)? as usize)
    }

    fn read_word(&mut self, address: u32) -> u32 {
        if Registers::holds(address) {
            self.wapers.as_ref().map_or(0, |port| port.access(address, None))
        } else if address == map::sdram::STATE.address {
            // Its memories are flat, so what it claims to be SDRAM has passed at once.
            let has_sdram =
                self.identity[identity::BLOCK.number(identity::SDRAM_CHIP) as usize] != 0;
            if has_sdram { map::sdram::Outcome::Passed.code() } else { 0 }
        } else if address >= map::ape::BLOCK.base {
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
        } else if Registers::holds(address) {
            self.wapers.iter().for_each(|port| _ = port.access(address, Some(value)));
        } else if let Some(ape) = &mut self.ape {
            ape.write(address, value);
        }
    }
}

impl Drop for Station {
    fn drop(&mut self) {
        drop(announce(self.ranks, self.number, || Order::Drop));
    }
}

impl Bus for Station {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        let _turn = announce(self.ranks, self.number, || Order::Transfer(Batch::of(bursts)));
        bursts.iter_mut().try_for_each(|burst| self.burst(burst))?;
        if self.ranks.count > 1 {
            self.merge(bursts);
        }
        Ok(())
    }

    fn save(&mut self) -> Result<Vec<u8>> {
        let _turn = announce(self.ranks, self.number, || Order::Save);
        Ok(self.halted_core()?.save())
    }

    fn restore(&mut self, state: &[u8]) -> Result<()> {
        let _turn = announce(self.ranks, self.number, || Order::Restore(state));
        self.halted_core()?
            .restore(state)
            .ok_or(troop_bus::Error::Stranger("this is the state of another machine".into()))
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        let _turn =
            announce(self.ranks, self.number, || Order::Wait { address, mask, value, clocks });
        let mut left = clocks.div_ceil(CLOCKS_PER_WORD.into());
        loop {
            let mut word = self.read_word(address);
            self.ranks.merge(std::slice::from_mut(&mut word));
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
