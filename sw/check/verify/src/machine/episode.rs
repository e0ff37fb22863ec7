//! Runs paths on both machines, and stops them in every way there is.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use troop_bus::Bus;
use troop_spec::{
    StationConfig,
    isa::{LANES, Word, timing::CLOCKS_PER_WORD},
    map::ape::*,
};

use super::{
    Coverage,
    path::{Lasting, Path},
    traffic::{self, Moment},
    twins::{Twins, await_halt},
};
use crate::{Dice, pick};

const HALT: &str = "a halt on the way";
const STEP: &str = "a start and a halt together";
const REFUSAL: &str = "a refused access";
const CORRECTION: &str = "a corrected word";
const DELAY_SLOT: &str = "a stop in a delay slot";
#[cfg(test)]
pub const EVENTS: [&str; 5] = [HALT, STEP, REFUSAL, CORRECTION, DELAY_SLOT];

/// A core that will run this many words is still running after two accesses, however slow.
const LONG_RUN: u32 = 40;

pub struct Case {
    twins: Twins,
    dice: Dice,
    lasting: Lasting,
    /// The case is cut short after this many words, and is the same up to there.
    limit: usize,
    pub words_run: usize,
    /// The words of all paths, each with its place.
    pub history: Vec<(u32, Word)>,
    pub coverage: Coverage,
}

impl Case {
    pub fn new(config: &StationConfig, dice: Dice, limit: usize) -> Result<Self> {
        let (lasting, history, coverage) = Default::default();
        let twins = Twins::new(config, dice.clone().random())?;
        Ok(Self { twins, dice, lasting, limit, words_run: 0, history, coverage })
    }

    pub fn episode(&mut self) -> Result<()> {
        if self.words_run == self.limit && self.limit > 0 {
            return Ok(());
        }
        self.prepare()?;
        let Self { twins, dice, lasting, coverage, .. } = self;
        let path = Path::lay(twins, Dice::from_rng(dice), lasting, coverage)?;
        for &(pc, word) in &path {
            for (lane, bits) in (pc * LANES as u32..).zip(word.encode()?) {
                twins.write(PROGRAM.at(lane), bits)?;
            }
        }
        self.history.extend(path);

        let restlessness = pick(&mut self.dice, &[0.0, 0.3, 0.9]);
        let trap_flags = pick(&mut self.dice, &[0, 0, 0, 0x01, 0x02, 0x04, 0x08, 0x1f]);
        while self.words_run < self.history.len().min(self.limit) {
            self.twins.set(TRAP_FLAGS, trap_flags)?;
            let restless = self.dice.random_bool(restlessness);
            self.stretch(restless)?;
            self.inspect()?;
        }
        self.twins.compare_all()
    }

    fn prepare(&mut self) -> Result<()> {
        let Self { twins, dice, .. } = self;
        twins.compare_core()?;
        (0..100).try_for_each(|_| traffic::access(twins, dice, Moment::Idle))?;
        traffic::fill(twins, dice)?;
        (0..4).try_for_each(|_| traffic::fill_run(twins, dice))?;
        let worst = pick(dice, &[0, 1, 2, 3]);
        for bits in (1..=worst).flat_map(|bits| vec![bits; 6 / bits as usize]) {
            traffic::damage(twins, dice, bits)?;
        }
        if dice.random_bool(0.4) {
            self.lasting.depth = 0;
            twins.set(CONTROL, control::RESET.mask())
        } else {
            twins.set(PC, dice.random_range(0..twins.core.program_words / 2))
        }
    }

    /// Runs from one stop to the next.
    fn stretch(&mut self, restless: bool) -> Result<()> {
        let Self { twins, dice, coverage, .. } = self;
        let left = (self.history.len() - self.words_run) as u32;
        let way = if restless { dice.random_range(1..6) } else { 0 };
        let budget = match way {
            1 => dice.random_range(0..3),
            2 => dice.random_range(1..60),
            _ => left,
        };
        let allowed = left.min((self.limit - self.words_run).try_into().unwrap_or(u32::MAX));
        let budget = budget.min(allowed);
        let before = twins.get(CYCLES_LOW)?;
        let words_since = |cycles: u32| (cycles - before) / CLOCKS_PER_WORD;
        let start = control::START.mask() | pick(dice, &[0, 0, control::CLEAR_FLAGS.mask()]);
        twins.set(BUDGET, budget)?;

        match way {
            3 => {
                twins.set(CONTROL, start | control::HALT.mask())?;
                coverage.insert(STEP);
            }
            // The hardware alone knows where the halt finds it; the model is then led to that word.
            4 | 5 => {
                twins.hardware.set(CONTROL, start)?;
                twins.hardware.simulator().tick(dice.random_range(0..80));
                twins.hardware.set(CONTROL, control::HALT.mask())?;
                await_halt(&mut twins.hardware)?;
                let words = words_since(twins.hardware.get(CYCLES_LOW)?).min(budget);
                twins.model.set(BUDGET, words)?;
                twins.model.set(CONTROL, start)?;
                await_halt(&mut twins.model)?;
                twins.model.set(BUDGET, budget - words)?;
                coverage.extend((words < budget).then_some(HALT));
            }
            _ => {
                let mut scout = twins.scout()?;
                scout.set(CONTROL, start)?;
                await_halt(&mut scout)?;
                twins.set(CONTROL, start)?;
                if words_since(scout.get(CYCLES_LOW)?) >= LONG_RUN {
                    traffic::access(twins, dice, Moment::Running)?;
                }
            }
        }
        twins.await_halt()?;
        self.words_run += words_since(twins.model.get(CYCLES_LOW)?) as usize;
        Ok(())
    }

    fn inspect(&mut self) -> Result<()> {
        let Self { twins, dice, coverage, .. } = self;
        coverage.extend(twins.compare_core()?.map(Fault::name));
        twins.glance(dice)?;
        let mut get = |register| twins.model.get(register);
        let events = [
            (REFUSAL, status::REFUSED.is_set(get(STATUS)?)),
            (CORRECTION, node_status::CORRECTED.is_set(get(NODE_STATUS)?)),
            (DELAY_SLOT, get(NEXT_PC)? != get(PC)? + 1),
        ];
        coverage.extend(events.into_iter().filter_map(|(event, met)| met.then_some(event)));
        (0..dice.random_range(0..4)).try_for_each(|_| traffic::access(twins, dice, Moment::Halted))
    }
}
