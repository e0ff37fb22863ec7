//! Scheduling: packs each block's instructions into words, so that no result is read too early.
//!
//! Times are MAD clocks from the start of the block, and every latency comes from `troop_spec`.

mod graph;
mod list;
mod pressure;
mod row;
mod seams;
mod urgency;

use troop_spec::isa::timing::{CLOCKS_PER_WORD, DELAY_SLOTS};

pub use self::row::Row;
use self::{graph::Graph, seams::Seams};
use super::{
    Care,
    ir::{Area, Function, Instr, Op},
    layout::Layout,
};

/// The words of each block.
pub fn schedule(function: &Function, areas: &[Area], layout: &Layout, care: Care) -> Vec<Vec<Row>> {
    let mut seams = Seams::new(function, areas);
    let mut blocks = Vec::new();
    for (number, block) in function.blocks.iter().enumerate() {
        let graph = Graph::new(block, areas, care);
        let earliest: Vec<_> = block.instrs().map(|instr| seams.earliest(number, instr)).collect();
        let attempts = urgency::orders(block, &graph).into_iter().map(|due| {
            let (rows, ready) = list::pack(function, block, &graph, layout, &due, earliest.clone());
            let least = seams.least_words(number, &rows, &blocks);
            finish(rows, block.end, ready.div_ceil(CLOCKS_PER_WORD) as usize, least, layout)
        });
        let rows = attempts.min_by_key(Vec::len).unwrap_or_default();
        seams.leave(number, &rows);
        blocks.push(rows);
    }
    blocks
}

/// Adds the block's `end`, no sooner than word `ready`, and makes it at least `least` words long.
fn finish(mut rows: Vec<Row>, end: Instr, ready: usize, least: usize, layout: &Layout) -> Vec<Row> {
    let after = match end.op {
        Op::Fall => return rows,
        Op::Trap(_) | Op::Stop(_) => 0,
        _ => DELAY_SLOTS as usize,
    };
    let length = rows.len();
    let first = ready.max(length.max(least).saturating_sub(after + 1));
    let free = (first..length).find(|&word| rows[word].fits(&end, layout));
    let word = match free {
        Some(word) => word,
        // An idle word harms nothing, so the last words can become the delay slots.
        None if least <= length && ready + after <= length => {
            rows.insert(length - after, Row::default());
            length - after
        }
        None => first.max(length),
    };
    rows.resize(word + after + 1, Row::default());
    rows[word].control = Some(end);
    rows
}
