//! The clocks that a program will take behind a direct-mapped program cache, to choose between efforts.
//!
//! A word is fetched anew in each pass of a loop if another word of that loop, or of what it calls, has
//! its place in the cache. Every branch counts as taken both ways.

use std::{collections::BTreeSet, ops::Range};

use troop_spec::isa::timing::CLOCKS_PER_WORD;

use super::{
    deep,
    ir::{Block, Callee, Loop, Op, Unit},
    lower::SOME_PASSES,
};

/// A word of 144 bits crosses 32 data pins in 5 clocks, and 16 in 9.
const CLOCKS_PER_FETCH: f64 = 7.0;

/// Clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub running: f64,
    pub fetching: f64,
}

impl Estimate {
    pub fn total(self) -> f64 {
        self.running + self.fetching
    }

    fn of_words(words: usize) -> Self {
        Self { running: words as f64 * f64::from(CLOCKS_PER_WORD), fetching: 0.0 }
    }

    fn add(&mut self, other: Self, times: f64) {
        self.running += other.running * times;
        self.fetching += other.fetching * times;
    }
}

/// One run of some blocks, and the functions that they call, directly or not.
#[derive(Clone, Default)]
struct Part {
    clocks: Estimate,
    callees: BTreeSet<usize>,
}

impl Part {
    fn join(mut self, other: Self) -> Self {
        self.clocks.add(other.clocks, 1.0);
        self.callees.extend(other.callees);
        self
    }
}

struct Estimator<'u> {
    unit: &'u Unit,
    cache_words: usize,
    /// For each function, the address of each block and then of its end.
    addresses: Vec<Vec<usize>>,
    functions: Vec<Option<Part>>,
}

pub fn estimate(unit: &Unit, cache_words: u32) -> Estimate {
    let (mut addresses, mut next) = (Vec::new(), 0);
    for function in &unit.functions {
        let mut own = vec![next];
        for block in &function.blocks {
            next += block.words.rows.len();
            own.push(next);
        }
        addresses.push(own);
    }
    let (cache_words, functions) = (cache_words.max(1) as usize, vec![None; addresses.len()]);
    Estimator { unit, cache_words, addresses, functions }.function(0).clocks
}

impl Estimator<'_> {
    fn function(&mut self, number: usize) -> Part {
        if let Some(known) = &self.functions[number] {
            return known.clone();
        }
        let function = &self.unit.functions[number];
        let mut parts = Vec::from_iter(function.blocks.iter().map(|block| self.block(block)));
        // Inner loops come first. Each leaves its total with its first block, for the loop around it.
        for Loop { blocks, passes, .. } in &function.loops {
            let inside = parts[blocks.clone()].iter_mut().map(std::mem::take);
            let mut whole = inside.fold(Part::default(), Part::join);
            let [start, end] = [blocks.start, blocks.end].map(|it| self.addresses[number][it]);
            let (words, mut pass, stages) = match &function.blocks[blocks.start].words.kernel {
                Some(kernel) if blocks.len() == 1 => {
                    let words = start + kernel.rows.start..start + kernel.rows.end;
                    (words, Estimate::of_words(kernel.rows.len()), kernel.stages)
                }
                _ => (start..end, whole.clocks, 1),
            };
            pass.fetching += self.conflicts(words, &whole.callees) as f64 * CLOCKS_PER_FETCH;
            let repeats = passes.unwrap_or(SOME_PASSES).saturating_sub(stages as u64);
            whole.clocks.add(pass, repeats as f64);
            parts[blocks.start] = whole;
        }
        let mut whole = parts.into_iter().fold(Part::default(), Part::join);
        whole.callees.insert(number);
        self.functions[number].insert(whole).clone()
    }

    fn block(&mut self, block: &Block) -> Part {
        let mut part = match block.end.op {
            Op::Call(Callee::Own(callee)) => deep(|| self.function(callee)),
            _ => Part::default(),
        };
        part.clocks.add(Estimate::of_words(block.words.rows.len()), 1.0);
        part
    }

    /// How many of these words, and of those of the functions, share a place in the cache.
    fn conflicts(&self, own: Range<usize>, callees: &BTreeSet<usize>) -> usize {
        let called = callees.iter().map(|&it| &self.addresses[it]);
        let words = own.chain(called.flat_map(|it| it[0]..it[it.len() - 1]));
        let mut places = Vec::from_iter(words.map(|word| word % self.cache_words));
        places.sort_unstable();
        places.chunk_by(usize::eq).map(<[_]>::len).filter(|&sharing| sharing > 1).sum()
    }
}
