//! Software pipelining by modulo scheduling: starts a pass of a loop every *period* words (the initiation
//! interval), before the last has ended.
//!
//! One pass is list-scheduled into a reservation table of that many words, and takes a *stage* each time round.
//!
//! ```text
//! pass 0   [ stage 0 ][ stage 1 ]
//! pass 1              [ stage 0 ][ stage 1 ]
//! pass 2                         [ stage 0 ][ stage 1 ]
//!           prologue   kernel     kernel     epilogue
//! ```
//!
//! No value outlives a period, so each keeps one register and the kernel is not repeated; unrolling has
//! made the period long enough for that. If an instruction comes too early for one of an earlier pass,
//! it is held back and the pass is scheduled again. If that does not help, the period grows.

mod colour;
mod cycle;
mod unfold;

use troop_spec::isa::timing::{CLOCKS_PER_WORD, DELAY_SLOTS, STORE_TO_LOAD};

use self::cycle::Cycle;
pub use self::cycle::Step;
use super::{
    Context,
    list::{self, ReservationTable},
    row::Unit,
    urgency,
};
use crate::back::ir::{Block, Reg, Row, SLOTS, Schedule};

/// The shortest period. Whatever is under way when the loop starts is over within it.
const MIN_PERIOD: usize = 8;
/// How often one order of urgency is tried at one period.
const REPAIRS: usize = 6;
/// The registers that the pass is made to leave to its neighbours, more of them after each failure.
const SPARE: [u8; 3] = [0, 24, 48];
/// The most instructions that are placed for one loop, in all attempts.
const BUDGET: usize = 60_000;
/// Pipelining has to save one word in this many.
const LEAST_GAIN: u64 = 25;

/// A loop's words, and the machine's register for each of its own values.
pub struct Pipelined {
    pub words: Schedule,
    pub registers: Vec<(Reg, u8)>,
}

/// A pass in its table.
struct Pass {
    table: ReservationTable,
    /// The clock at which each instruction starts.
    clocks: Vec<u32>,
    registers: Vec<(Reg, u8)>,
}

impl Pass {
    fn words(&self) -> usize {
        self.clocks.iter().max().map_or(0, |last| last / CLOCKS_PER_WORD + 1) as usize
    }
}

/// Pipelines the `passes` of a block that branches to itself, if that beats taking `plain` words for each.
pub fn pipeline(
    context: Context,
    block: &Block,
    passes: Option<u64>,
    plain: usize,
    most_stages: usize,
) -> Option<Pipelined> {
    // With two stages the prologue can lead straight to the epilogue, so any number of passes will do.
    let stages = passes.map_or(2, |passes| passes.min(most_stages as u64) as usize);
    let worth = |period: usize, words: usize| {
        let passes = passes.unwrap_or(u32::MAX.into());
        ((passes - 1) * period as u64 + words as u64) * LEAST_GAIN
            <= passes * plain as u64 * (LEAST_GAIN - 1)
    };
    let least = least_period(block);
    if stages < 2 || !worth(least, plain) {
        return None;
    }
    let cycle = Cycle::new(context, block, stages)?;
    let orders = urgency::orders(&cycle.block, &cycle.within);
    let mut search = Search { context, cycle: &cycle, stages, budget: BUDGET };
    let mut period = least.max(plain / stages);
    while search.budget > 0 && worth(period, plain) {
        let found = orders.iter().filter_map(|due| search.attempt(period, due));
        if let Some(pass) = found.min_by_key(Pass::words).filter(|it| worth(period, it.words())) {
            let words = unfold::unfold(&cycle, &pass, passes.is_some());
            return Some(Pipelined { words, registers: pass.registers });
        }
        period += 1 + (period - least) / 4 + period / 128;
    }
    None
}

/// The words that the busiest unit needs. The branch shuts out its word's transfers.
fn least_period(block: &Block) -> usize {
    let count = |unit| block.instrs().filter(|instr| Unit::of(instr) == unit).count();
    let [operations, transfers] =
        [Unit::Operation, Unit::Transfer].map(|it| count(it).div_ceil(SLOTS));
    MIN_PERIOD.max(operations).max(transfers + 1).max(count(Unit::Control))
}

struct Search<'a> {
    context: Context<'a>,
    cycle: &'a Cycle,
    stages: usize,
    budget: usize,
}

impl Search<'_> {
    fn attempt(&mut self, period: usize, due: &[u32]) -> Option<Pass> {
        let Cycle { block, within, across, .. } = self.cycle;
        let length = period as u32 * CLOCKS_PER_WORD;
        let (mut earliest, mut spares) = (vec![0; due.len()], SPARE.iter());
        let mut spare = *spares.next()?;
        for _ in 0..REPAIRS {
            self.budget = self.budget.saturating_sub(due.len());
            let mut table = self.table(period, spare)?;
            let clocks =
                list::pack_modulo(self.context, block, within, due, earliest.clone(), &mut table)?;
            let end = clocks.iter().max()? + STORE_TO_LOAD;
            if end > self.stages as u32 * length || !self.cycle.steps_in_time(&clocks, &table) {
                return None;
            }
            let mut is_sound = true;
            for edge in across {
                let needed =
                    (clocks[edge.leader] + edge.clocks).saturating_sub(edge.passes * length);
                if clocks[edge.follower] < needed {
                    earliest[edge.follower] = earliest[edge.follower].max(needed);
                    is_sound = false;
                }
            }
            if is_sound {
                match colour::colour(self.context.function, block, &clocks, length) {
                    Some(registers) => return Some(Pass { table, clocks, registers }),
                    None => spare = *spares.next()?,
                }
            }
        }
        None
    }

    /// An empty table, but for the branch and the steps of the addresses at its end.
    fn table(&self, period: usize, spare: u8) -> Option<ReservationTable> {
        let mut rows = vec![Row::default(); period];
        let branch = period - 1 - DELAY_SLOTS as usize;
        rows[branch].control = Some(self.cycle.block.end);
        let mut free = (0..period).rev().filter(|&row| row != branch);
        let mut steps = Vec::new();
        for step in &self.cycle.steps {
            let row = free.next()?;
            rows[row].control = Some(step.instr);
            steps.push((*step, row));
        }
        Some(ReservationTable { rows, steps, branch, stages: self.stages, spare })
    }
}
