//! Results that are still under way when a block ends.
//!
//! A later block is told of them and waits as it must. A loop's first block is already fixed when
//! its last is scheduled, so there the last block waits; so does one that calls or returns.

use rustc_hash::FxHashMap;
use troop_spec::isa::timing::*;

use super::row::{Unit, latency};
use crate::back::{
    ir::{Area, Function, Instr, Op, Reg, Row, Schedule},
    memory::{Access, Family},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Awaited {
    Register(Reg),
    Store(Family),
    /// The Z-CPU may not write a register ahead of a slow instruction, whatever value that was for.
    Turn,
}

/// The clock at which each thing is ready, or needed.
type Clocks = FxHashMap<Awaited, u32>;

pub struct InFlight<'a> {
    function: &'a Function,
    areas: &'a [Area],
    /// What is under way at the start of each block.
    entries: Vec<Clocks>,
}

fn clocks(words: usize) -> u32 {
    words as u32 * CLOCKS_PER_WORD
}

fn timed(rows: &[Row]) -> impl Iterator<Item = (u32, &Instr)> {
    let starts = (0..).step_by(CLOCKS_PER_WORD as usize);
    starts.zip(rows).flat_map(|(start, row)| row.instrs().map(move |(slot, it)| (start + slot, it)))
}

fn writes_z(instr: &Instr) -> bool {
    instr.d != Reg::ZERO && Unit::of(instr) == Unit::Control
}

impl<'a> InFlight<'a> {
    pub fn new(function: &'a Function, areas: &'a [Area]) -> Self {
        let mut entries = vec![Clocks::default(); function.blocks.len()];
        let link = SLOW.saturating_sub(1 + DELAY_SLOTS) * CLOCKS_PER_WORD;
        entries[0].insert(Awaited::Register(Reg::LINK), link);
        Self { function, areas, entries }
    }

    fn needs(&self, instr: &Instr) -> impl Iterator<Item = Awaited> + use<> {
        let load = Access::of(instr, self.areas).filter(|_| instr.stored().is_none());
        let registers = instr.args.into_iter().map(Awaited::Register);
        registers
            .chain(load.map(|it| Awaited::Store(it.family)))
            .chain(writes_z(instr).then_some(Awaited::Turn))
    }

    /// The first clock of `block` at which `instr` has all that it needs from other blocks.
    pub fn earliest(&self, block: usize, instr: &Instr) -> u32 {
        self.needs(instr)
            .filter_map(|need| self.entries[block].get(&need))
            .fold(0, |a, &b| a.max(b))
    }

    /// A schedule that was made without regard to other blocks, after the idle words that those need.
    pub fn delayed(&self, block: usize, mut words: Schedule) -> Schedule {
        let early =
            timed(&words.rows).map(|(clock, it)| self.earliest(block, it).saturating_sub(clock));
        let idle = early.max().unwrap_or(0).div_ceil(CLOCKS_PER_WORD) as usize;
        words.rows.splice(..0, vec![Row::default(); idle]);
        if let Some(kernel) = &mut words.kernel {
            kernel.rows = kernel.rows.start + idle..kernel.rows.end + idle;
        }
        words
    }

    /// What is not ready at the end of `rows`, and when it will be.
    fn unfinished(&self, block: usize, rows: &[Row]) -> Clocks {
        let end = clocks(rows.len());
        let mut ready = self.entries[block].clone();
        ready.retain(|_, clock| *clock > end);
        let mut note = |what, clock: u32| {
            if clock > end {
                ready.entry(what).and_modify(|it| *it = clock.max(*it)).or_insert(clock);
            }
        };
        for (clock, instr) in timed(rows) {
            if instr.d != Reg::ZERO {
                note(Awaited::Register(instr.d), clock + latency(instr));
            }
            if writes_z(instr) {
                note(Awaited::Turn, clock + latency(instr) - FAST * CLOCKS_PER_WORD);
            }
            if let Some(store) =
                instr.stored().and(Access::of(instr, self.areas)).filter(Access::on_nodes)
            {
                note(Awaited::Store(store.family), clock + STORE_TO_LOAD);
            }
        }
        ready
    }

    /// How long `block`, whose body is `rows`, has to be for what comes next.
    pub fn least_words(&self, block: usize, rows: &[Row], earlier: &[Schedule]) -> usize {
        let next = match self.function.blocks[block].end.op {
            Op::Call(_) | Op::Return => &[],
            Op::Jump(target) | Op::Branch(.., target) if target <= block => {
                earlier.get(target).map_or(rows, |it| &it.rows)
            }
            _ => return 0,
        };
        let mut needed = Clocks::default();
        for (clock, instr) in timed(next) {
            for need in self.needs(instr) {
                needed.entry(need).and_modify(|it| *it = clock.min(*it)).or_insert(clock);
            }
        }
        let ends = self.unfinished(block, rows).into_iter().map(|(what, ready)| {
            ready.saturating_sub(needed.get(&what).copied().unwrap_or(clocks(next.len())))
        });
        ends.max().unwrap_or(0).div_ceil(CLOCKS_PER_WORD) as usize
    }

    /// Tells the blocks that follow what `block` leaves unfinished.
    pub fn leave(&mut self, block: usize, rows: &[Row]) {
        if matches!(self.function.blocks[block].end.op, Op::Trap(_)) {
            return;
        }
        for (what, ready) in self.unfinished(block, rows) {
            for next in self.function.successors(block).filter(|&next| next > block) {
                let entry = self.entries[next].entry(what).or_default();
                *entry = (*entry).max(ready - clocks(rows.len()));
            }
        }
    }
}
