//! Runs paths on both machines, and stops them in every way there is.

use anyhow::{Result, ensure};
use rand::{Rng, SeedableRng};
use troop_bus::Bus;
use troop_spec::{
    StationConfig,
    isa::{LANES, Operand, Word, ZInstruction, ZOp, ZReg, timing::CLOCKS_PER_WORD},
    map::ape::*,
};

use super::{
    Coverage, caches,
    lockstep::{Lockstep, await_halt},
    path::Path,
    traffic::{self, Moment},
};
use crate::{SeededRng, pick};

const HALT: &str = "a halt on the way";
const STEP: &str = "a start and a halt together";
const REFUSAL: &str = "a refused access";
const CORRECTION: &str = "a corrected word";
const DELAY_SLOT: &str = "a stop in a delay slot";
const BREAKPOINT: &str = "a breakpoint";
#[cfg(test)]
pub const EVENTS: [&str; 6] = [HALT, STEP, REFUSAL, CORRECTION, DELAY_SLOT, BREAKPOINT];

/// A core that will run this many words is still running after two accesses, however slow.
const LONG_RUN: u32 = 40;

pub struct Case {
    lockstep: Lockstep,
    rng: SeededRng,
    where_depth: u32,
    /// The case is cut short after this many words, and is the same up to there.
    limit: usize,
    pub words_run: usize,
    /// The words of all paths, each with its place.
    pub history: Vec<(u32, Word)>,
    pub coverage: Coverage,
}

impl Case {
    pub fn new(
        config: &StationConfig,
        has_failed: bool,
        settings: troop_model::Settings,
        rng: SeededRng,
        limit: usize,
    ) -> Result<Self> {
        let (where_depth, history, coverage) = Default::default();
        let lockstep = Lockstep::new(config, has_failed, settings)?;
        Ok(Self { lockstep, rng, where_depth, limit, words_run: 0, history, coverage })
    }

    pub fn episode(&mut self) -> Result<()> {
        if self.words_run == self.limit && self.limit > 0 {
            return Ok(());
        }
        self.prepare()?;
        let Self { lockstep, rng, where_depth, coverage, .. } = self;
        let path = Path::lay(lockstep, SeededRng::from_rng(rng), where_depth, coverage)?;
        path.iter().try_for_each(|&(pc, word)| write_word(lockstep, pc, word))?;
        self.history.extend(path);

        let restlessness = pick(&mut self.rng, &[0.0, 0.3, 0.9]);
        let trap_flags = pick(&mut self.rng, &[0, 0, 0, 0x01, 0x02, 0x04, 0x08, 0x1f]);
        while self.words_run < self.history.len().min(self.limit) {
            self.lockstep.set(TRAP_FLAGS, trap_flags)?;
            let restless = self.rng.random_bool(restlessness);
            if restless && self.rng.random_bool(0.2) {
                self.stretch_to_breakpoint()?;
            } else {
                self.stretch(restless)?;
            }
            self.inspect()?;
        }
        self.lockstep.compare_all()
    }

    fn prepare(&mut self) -> Result<()> {
        let Self { lockstep, rng, .. } = self;
        lockstep.compare_core()?;
        (0..100).try_for_each(|_| traffic::access(lockstep, rng, Moment::Idle))?;
        traffic::fill(lockstep, rng)?;
        (0..4).try_for_each(|_| traffic::fill_run(lockstep, rng))?;
        caches::damage_sdram(lockstep, rng)?;
        let worst = pick(rng, &[0, 1, 2, 3]);
        for bits in (1..=worst).flat_map(|bits| vec![bits; 6 / bits as usize]) {
            traffic::damage(lockstep, rng, bits)?;
        }
        if rng.random_bool(0.4) {
            self.where_depth = 0;
            lockstep.set(CONTROL, control::RESET.mask())
        } else {
            lockstep.set(PC, rng.random_range(0..lockstep.core.program_words / 2))
        }
    }

    /// Does as the debugger does: a trap stands in for a word ahead, and is taken back once it has run.
    fn stretch_to_breakpoint(&mut self) -> Result<()> {
        let at = self.rng.random_range(self.words_run..self.history.len().min(self.words_run + 60));
        let branches = |(_, word): &(u32, Word)| word.z.op.is_branch() || word.z.op == ZOp::Jump;
        if self.history[..at].last().is_some_and(branches) {
            return Ok(());
        }
        let (pc, word) = self.history[at];
        let z = ZInstruction::new(ZOp::Trap, ZReg::ZERO, ZReg::ZERO, Operand::Immediate(-1));
        write_word(&mut self.lockstep, pc, Word { z, ..Word::NOP })?;
        self.stretch(false)?;
        self.coverage.extend(self.lockstep.compare_core()?.map(Fault::name));
        if self.words_run > at {
            self.words_run = at;
            self.coverage.insert(BREAKPOINT);
            self.lockstep.set(PC, pc)?;
        }
        write_word(&mut self.lockstep, pc, word)
    }

    /// Runs from one stop to the next.
    fn stretch(&mut self, restless: bool) -> Result<()> {
        let Self { lockstep, rng, coverage, .. } = self;
        let left = (self.history.len() - self.words_run) as u32;
        let way = if restless { rng.random_range(1..6) } else { 0 };
        let budget = match way {
            1 => rng.random_range(0..3),
            2 => rng.random_range(1..60),
            _ => left,
        };
        let allowed = left.min((self.limit - self.words_run).try_into().unwrap_or(u32::MAX));
        let budget = budget.min(allowed);
        let before = lockstep.get(CYCLES_LOW)?;
        let words_since = |cycles: u32| (cycles - before) / CLOCKS_PER_WORD;
        let start = control::START.mask() | pick(rng, &[0, 0, control::CLEAR_FLAGS.mask()]);
        lockstep.set(BUDGET, budget)?;

        match way {
            3 => {
                lockstep.set(CONTROL, start | control::HALT.mask())?;
                coverage.insert(STEP);
            }
            // The hardware alone knows where the halt finds it; the model is then led to that word.
            4 | 5 => {
                let longest = if lockstep.sdram.is_some() { pick(rng, &[80, 4000]) } else { 80 };
                lockstep.hardware.set(CONTROL, start)?;
                lockstep.hardware.simulator().tick(rng.random_range(0..longest));
                lockstep.hardware.set(CONTROL, control::HALT.mask())?;
                await_halt(&mut lockstep.hardware)?;
                let words = words_since(lockstep.hardware.get(CYCLES_LOW)?).min(budget);
                caches::follow(lockstep, start, words, budget, coverage)?;
                coverage.extend((words < budget).then_some(HALT));
            }
            _ => {
                let mut lookahead = lockstep.lookahead()?;
                lookahead.set(CONTROL, start)?;
                await_halt(&mut lookahead)?;
                if lockstep.sdram.is_some() && caches::has_lost_word(&mut lookahead)? {
                    lockstep.hardware.set(CONTROL, start)?;
                    await_halt(&mut lockstep.hardware)?;
                    let words = words_since(lockstep.hardware.get(CYCLES_LOW)?).min(budget);
                    ensure!(
                        caches::follow(lockstep, start, words, budget, coverage)?,
                        "the hardware halts after {words} words, before the model's fault"
                    );
                } else {
                    lockstep.set(CONTROL, start)?;
                    if words_since(lookahead.get(CYCLES_LOW)?) >= LONG_RUN {
                        traffic::access(lockstep, rng, Moment::Running)?;
                    }
                }
            }
        }
        lockstep.await_halt()?;
        self.words_run += words_since(lockstep.model.get(CYCLES_LOW)?) as usize;
        Ok(())
    }

    fn inspect(&mut self) -> Result<()> {
        let Self { lockstep, rng, coverage, .. } = self;
        coverage.extend(lockstep.compare_core()?.map(Fault::name));
        lockstep.glance(rng)?;
        let mut get = |register| lockstep.model.get(register);
        let events = [
            (REFUSAL, status::REFUSED.is_set(get(STATUS)?)),
            (CORRECTION, node_status::CORRECTED.is_set(get(NODE_STATUS)?)),
            (DELAY_SLOT, get(NEXT_PC)? != get(PC)? + 1),
        ];
        coverage.extend(events.into_iter().filter_map(|(event, met)| met.then_some(event)));
        (0..rng.random_range(0..4)).try_for_each(|_| traffic::access(lockstep, rng, Moment::Halted))
    }
}

fn write_word(lockstep: &mut Lockstep, pc: u32, word: Word) -> Result<()> {
    let mut lanes = (pc * LANES as u32..).zip(word.encode()?);
    lanes.try_for_each(|(lane, bits)| lockstep.write(PROGRAM.at(lane), bits))
}
