//! Experiments on a chip that has failed: single bursts, under any mode and at any phase.

use anyhow::{Context, Result};
use troop_bus::Bus;
use troop_spec::{
    map::sdram::{ADDRESS, DATA, STATE, experiment, state},
    sdram::{Chip, Place},
};

use crate::probe::{FAILED, scramble};

/// Far more clocks than an experiment takes.
const PATIENCE: u64 = 1 << 24;

pub(super) struct Lab<'a> {
    bus: &'a mut dyn Bus,
    pub chip: Chip,
    phases: u32,
    pub mode: u32,
    phase: u32,
    delay: u32,
    /// Counts the patterns, so that no experiment is passed by what an earlier one left.
    patterns: u32,
}

impl<'a> Lab<'a> {
    pub fn new(bus: &'a mut dyn Bus, chip: Chip, phases: u32) -> Self {
        Self { bus, chip, phases, mode: 0, phase: phases / 2, delay: 0, patterns: 0 }
    }

    pub fn pattern(&mut self) -> u32 {
        self.patterns += 1;
        scramble(scramble(self.patterns)) & self.chip.data_mask()
    }

    fn run(&mut self, place: Place, data: u32, order: u32) -> Result<()> {
        let order = order | experiment::PHASE.put(self.phase) | experiment::MODE.put(self.mode);
        self.bus.write(ADDRESS.address, &[self.chip.address(place), data, order])?;
        let idle = self.bus.wait(STATE.address, state::BUSY.mask(), 0, PATIENCE)?;
        idle.map(drop).with_context(|| format!("{FAILED}: an experiment on the SDRAM does not end"))
    }

    /// Writes `beat`, and after it a second that is the first shifted up.
    pub fn write(&mut self, place: Place, beat: u32) -> Result<()> {
        self.run(place, beat, experiment::WRITE.mask())
    }

    /// What is on the data lines `later` clocks after the first beat of a READ is due.
    pub fn read(&mut self, place: Place, later: u32) -> Result<u32> {
        self.run(place, 0, experiment::DELAY.put(self.delay + later))?;
        Ok(self.bus.get(DATA)?)
    }

    /// Whether a beat comes back from `place`.
    pub fn holds(&mut self, place: Place) -> Result<bool> {
        let beat = self.pattern();
        self.write(place, beat)?;
        Ok(self.read(place, 0)? == beat)
    }

    /// Whether two places are one.
    pub fn aliases(&mut self, first: Place, second: Place) -> Result<bool> {
        let beat = self.pattern();
        self.write(first, !beat)?;
        self.write(second, beat)?;
        Ok(self.read(first, 0)? == beat)
    }

    /// Takes up `mode`, and the phase and delay at which most data lines work with it, if three
    /// quarters of them do at any. The phases are those at which commands are surely understood.
    pub fn tune(&mut self, mode: u32) -> Result<bool> {
        let phases = [3, 1, 2].map(|quarters| quarters * self.phases / 4);
        let settings = phases.into_iter().flat_map(|phase| (0..=4).map(move |it| (phase, it, 0)));
        let mut settings: Vec<(u32, u32, u32)> = settings.collect();
        self.mode = mode;
        let patterns = [self.pattern(), self.pattern()];
        for beat in patterns.into_iter().flat_map(|it| [it, !it]) {
            self.write(Place::default(), beat)?;
            for (phase, delay, wrong) in &mut settings {
                (self.phase, self.delay) = (*phase, *delay);
                *wrong |= (self.read(Place::default(), 0)? ^ beat) & self.chip.data_mask();
            }
            settings.retain(|(.., wrong)| wrong.count_ones() <= self.chip.data_bits / 4);
        }
        // Lines that nothing drives keep their last level, so a beat may also pass for a later one.
        let best =
            settings.into_iter().min_by_key(|&(_, delay, wrong)| (wrong.count_ones(), delay));
        best.inspect(|&(phase, delay, _)| (self.phase, self.delay) = (phase, delay));
        Ok(best.is_some())
    }
}
