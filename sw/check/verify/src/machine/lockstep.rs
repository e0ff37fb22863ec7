//! The hardware and its model, side by side on one bus.

use anyhow::{Result, ensure};
use rand::Rng;
use troop_bus::Bus;
use troop_spec::{
    ApeConfig, SdramConfig, StationConfig,
    isa::{LANES, MadReg, ZReg},
    map::{self, Register, Window, ape::*, identity},
};

use crate::SeededRng;

/// The clocks within which the bus promises to answer, without SDRAM and with it.
const ANSWER: [u64; 2] = [32, 4096];
/// Far more clocks than any path takes.
const TIMEOUT_CLOCKS: u64 = 1_000_000;

pub struct Lockstep {
    pub hardware: troop_sim::Wishbone,
    pub model: troop_model::Station,
    pub core: ApeConfig,
    pub sdram: Option<SdramConfig>,
    pub has_failed: bool,
}

impl Lockstep {
    /// If its SDRAM `has_failed`, the model is as small as the caches.
    pub fn new(
        config: &StationConfig,
        has_failed: bool,
        settings: troop_model::Settings,
    ) -> Result<Self> {
        let mut hardware = troop_sim::Wishbone::station(config, &troop_sim::Options::default())?;
        if has_failed {
            hardware.simulator().sdrams()[0].plant("absent".parse()?)?;
        }
        let found = troop_bus::identify(&mut hardware)?;
        let mut core = config.ape.expect("a station with a core");
        if let Some(sdram) = config.sdram.filter(|_| has_failed) {
            core = sdram.caches.on_chip(&core);
        }
        let expected = StationConfig { ape: Some(core), ..*config };
        ensure!(found == expected, "the hardware says that it is {found:?}");
        let model = troop_model::Station::with(&expected, settings)?;
        Ok(Self { hardware, model, core, sdram: config.sdram, has_failed })
    }

    /// A copy of the halted model, to look ahead on.
    pub fn lookahead(&mut self) -> Result<troop_model::Station> {
        let mut lookahead = troop_model::Station::new(&StationConfig {
            ape: Some(self.core),
            ..StationConfig::default()
        })?;
        let mut program = vec![0; self.core.program_words as usize * LANES];
        self.model.read(PROGRAM.base, &mut program)?;
        lookahead.write(PROGRAM.base, &program)?;
        lookahead.set(BUDGET, self.model.get(BUDGET)?)?;
        lookahead.restore(&self.model.save()?)?;
        Ok(lookahead)
    }

    fn promptly(
        &mut self,
        address: u32,
        access: impl FnOnce(&mut troop_sim::Wishbone) -> troop_bus::Result<()>,
    ) -> Result<()> {
        let start = self.hardware.simulator().clocks();
        access(&mut self.hardware)?;
        let clocks = self.hardware.simulator().clocks() - start;
        let promised = ANSWER[usize::from(self.sdram.is_some())];
        ensure!(clocks <= promised, "{} answers after {clocks} clocks", name(address));
        Ok(())
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<()> {
        self.promptly(address, |hardware| hardware.write(address, &[value]))?;
        Ok(self.model.write(address, &[value])?)
    }

    /// The word that both give.
    pub fn read(&mut self, address: u32) -> Result<u32> {
        let (mut found, mut expected) = ([0], [0]);
        self.promptly(address, |hardware| hardware.read(address, &mut found))?;
        self.model.read(address, &mut expected)?;
        let ([found], [expected]) = (found, expected);
        ensure!(
            found == expected || self.may_differ(address),
            "{} is {found:#010x} in the hardware and {expected:#010x} in the model (node {})",
            name(address),
            self.model.get(NODE)?
        );
        Ok(found)
    }

    fn may_differ(&self, address: u32) -> bool {
        let is = |registers: &[Register]| registers.iter().any(|it| it.address == address);
        let sizes = [identity::NODE_WORDS, identity::PROGRAM_WORDS, identity::DATA_WORDS];
        self.sdram.is_some() && is(&[STALL_LOW]) || self.has_failed && is(&sizes)
    }

    pub fn set(&mut self, register: Register, value: u32) -> Result<()> {
        self.write(register.address, value)
    }

    pub fn get(&mut self, register: Register) -> Result<u32> {
        self.read(register.address)
    }

    pub fn await_halt(&mut self) -> Result<()> {
        await_halt(&mut self.hardware)?;
        await_halt(&mut self.model)
    }

    /// Compares the core's registers, but for those that the standing fault leaves undefined.
    pub fn compare_core(&mut self) -> Result<Option<Fault>> {
        let fault = Fault::from_code(status::FAULT.get(self.get(STATUS)?));
        let defined = |register: &&Register| match **register {
            FAULT_PC => fault.is_some(),
            FAULT_VALUE => fault.is_some_and(|fault| fault != Fault::Exception),
            FAULT_NODE => matches!(fault, Some(Fault::Memory | Fault::Exception)),
            _ => true,
        };
        BLOCK.registers.iter().filter(defined).try_for_each(|&it| self.get(it).map(drop))?;
        Ok(fault)
    }

    /// Compares the flags of all nodes, which the host may be about to clear, and a few registers.
    pub fn glance(&mut self, rng: &mut SeededRng) -> Result<()> {
        for node in 0..self.core.mesh.nodes() {
            self.set(NODE, node)?;
            self.get(NODE_STATUS)?;
            self.read(MAD_REGISTERS.at(rng.random_range(0..MAD_REGISTERS.words)))?;
        }
        Ok(())
    }

    /// Compares all that a program can change.
    pub fn compare_all(&mut self) -> Result<()> {
        self.compare(Z_REGISTERS, ZReg::COUNT as u32)?;
        self.compare(DATA, self.core.data_words)?;
        for node in 0..self.core.mesh.nodes() {
            self.set(NODE, node)?;
            self.compare(MAD_REGISTERS, MadReg::COUNT as u32)?;
            self.compare(NODE_MEMORY, self.core.node_words)?;
            self.get(NODE_STATUS)?;
        }
        self.compare_core().map(drop)
    }

    fn compare(&mut self, window: Window, words: u32) -> Result<()> {
        (0..words).try_for_each(|index| self.read(window.at(index)).map(drop))
    }
}

pub fn await_halt(bus: &mut impl Bus) -> Result<()> {
    let halted = status::HALTED.mask();
    ensure!(
        bus.wait(STATUS.address, halted, halted, TIMEOUT_CLOCKS)?.is_some(),
        "the core runs on"
    );
    Ok(())
}

fn name(address: u32) -> String {
    let mut registers = map::BLOCKS.iter().flat_map(|block| block.registers);
    let mut windows = map::BLOCKS.iter().flat_map(|block| block.windows);
    (registers.find(|it| it.address == address).map(|it| it.name.into()))
        .or_else(|| windows.find_map(|it| Some(format!("{}[{}]", it.name, it.index_of(address)?))))
        .unwrap_or_else(|| format!("the word at {address:#010x}"))
}
