//! The analyser: when each line runs, and what each loop achieves and is held back by.

use std::collections::BTreeMap;

use troop_object::Location;
use troop_spec::isa::{MadWord, Word, timing::CLOCKS_PER_WORD};

use super::ir::{Block, Function, Loop, Op, Row, Unit, timed};

/// The share of its clocks above which a unit is what limits a loop.
const BUSY: f64 = 0.85;

/// What the schedule says of a program's speed.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// By file and line: its first and last cycle, counted through the program as it lies in memory.
    pub lines: BTreeMap<(u32, u32), (u32, u32)>,
    /// The loops that were not unrolled away, outer ones first.
    pub loops: Vec<LoopReport>,
    pub(crate) memory: super::MemoryUse,
}

/// One run of a loop, from its first pass to its last.
#[derive(Clone, Debug)]
pub struct LoopReport {
    /// Where it is written.
    pub at: Location,
    /// How often it goes round. If that is not known, the other figures are for one pass.
    pub passes: Option<u64>,
    /// The passes of the source's loop in each of those.
    pub copies: u64,
    /// How many of them are under way at once.
    pub stages: usize,
    /// The MAD clocks that it takes.
    pub clocks: f64,
    /// The floating-point operations of one node.
    pub flops: f64,
    /// Whether those are sure. If not, all that may run counts once, and calls count for nothing.
    pub is_exact: bool,
    /// What holds it back.
    pub bound: Bound,
}

/// What limits a loop's speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// The MAD starts an operation on nearly every clock.
    Arithmetic,
    /// Nearly every word has transfers.
    Memory,
    /// The Z-CPU is busy in nearly every word.
    Integers,
    /// Instructions wait for each other's results.
    Latency,
}

impl LoopReport {
    /// Its share of the peak, which is two operations a clock.
    pub fn efficiency(&self) -> f64 {
        self.flops / (2.0 * self.clocks)
    }
}

/// Clocks: in all, and those for which each of the first three [`Bound`]s is busy. Then flops.
#[derive(Clone, Copy, Default)]
struct Tally([f64; 5]);

impl Tally {
    fn of(rows: &[Row], words: &[Word]) -> Self {
        let mut tally = Self::default();
        for (row, word) in rows.iter().zip(words) {
            let whole = |busy: bool| u32::from(busy) * CLOCKS_PER_WORD;
            let operations = row.operations.iter().flatten().count() as u32;
            let flops = word.mad.iter().map(MadWord::flops).sum();
            let counts = [
                whole(true),
                operations,
                whole(word.transfers()),
                whole(row.control.is_some()),
                flops,
            ];
            tally.add(Self(counts.map(f64::from)), 1.0);
        }
        tally
    }

    fn add(&mut self, other: Self, times: f64) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, part)| *sum += part * times);
    }

    fn bound(self) -> Bound {
        let units =
            [Bound::Arithmetic, Bound::Memory, Bound::Integers].into_iter().zip(&self.0[1..]);
        let busiest = units.rev().max_by(|a, b| a.1.total_cmp(b.1));
        busiest.filter(|(_, busy)| **busy >= BUSY * self.0[0]).map_or(Bound::Latency, |it| it.0)
    }
}

/// `words` are those of the unit's rows.
pub fn report(unit: &Unit, mut words: &[Word]) -> Report {
    let mut report = Report::default();
    let rows = unit.functions.iter().flat_map(|it| &it.blocks).flat_map(|block| &block.words.rows);
    for (cycle, instr) in timed(rows) {
        let (first, last) =
            report.lines.entry((instr.at.file, instr.at.line)).or_insert((cycle, cycle));
        (*first, *last) = (cycle.min(*first), cycle.max(*last));
    }
    for function in &unit.functions {
        let own = |block: &Block| words.split_off(..block.words.rows.len()).unwrap_or_default();
        let words: Vec<_> = function.blocks.iter().map(own).collect();
        report.loops.extend(loops(function, &words).into_iter().rev());
    }
    report
}

/// Inner loops come first. Each leaves its total with its first block, for the loop around it.
fn loops(function: &Function, words: &[&[Word]]) -> Vec<LoopReport> {
    let blocks = function.blocks.iter().zip(words);
    let mut tallies: Vec<_> =
        blocks.map(|(block, words)| Tally::of(&block.words.rows, words)).collect();
    let mut sure: Vec<_> = function.blocks.iter().map(|block| block.end.op == Op::Fall).collect();
    let mut reports = Vec::new();
    for &Loop { ref blocks, at, passes, copies, .. } in &function.loops {
        let (first, mut all) = (&function.blocks[blocks.start].words, Tally::default());
        blocks.clone().for_each(|block| all.add(std::mem::take(&mut tallies[block]), 1.0));
        let pass = first.kernel.as_ref().filter(|_| blocks.len() == 1).map(|kernel| {
            let rows = kernel.rows.clone();
            (Tally::of(&first.rows[rows.clone()], &words[blocks.start][rows]), kernel.stages)
        });
        let (pass, stages) = pass.unwrap_or((all, 1));
        match passes {
            Some(passes) => all.add(pass, passes as f64 - stages as f64),
            None => all = pass,
        }
        sure[blocks.end - 1] = passes.is_some();
        tallies[blocks.start] = all;
        let (Tally([clocks, .., flops]), is_exact) =
            (all, !sure[blocks.start..blocks.end - 1].contains(&false));
        if clocks > 0.0 {
            reports.push(LoopReport {
                at,
                passes,
                copies,
                stages,
                clocks,
                flops,
                is_exact,
                bound: pass.bound(),
            });
        }
    }
    reports
}
