//! Scheduling: packs each block's instructions into words, so that no result is read too early.
//!
//! Times are MAD clocks from the start of the block, and every latency comes from `troop_spec`.

mod graph;
mod in_flight;
mod list;
mod modulo;
mod pressure;
mod row;
mod urgency;

use rustc_hash::FxHashMap;
use troop_spec::isa::timing::{CLOCKS_PER_WORD, DELAY_SLOTS, FAULT_DELAY};

use self::{graph::Graph, in_flight::InFlight};
use super::{
    Care, Effort,
    ir::{Area, Function, Instr, Op, Row, Schedule},
    layout::Layout,
};

/// What a block is scheduled within.
#[derive(Clone, Copy)]
struct Context<'a> {
    function: &'a Function,
    /// How often it reads each register.
    uses: &'a [u32],
    areas: &'a [Area],
    layout: &'a Layout,
    care: Care,
}

/// Gives each block its words, and the values of each pipelined loop their registers. If it is
/// `precise`, an exception arrives before the next block begins.
pub fn schedule(
    mut function: Function,
    areas: &[Area],
    layout: &Layout,
    care: Care,
    effort: Effort,
) -> Function {
    let context =
        Context { function: &function, uses: &function.use_counts(), areas, layout, care };
    let hot: FxHashMap<_, _> =
        function.pipelined().map(|it| (it.blocks.start, it.passes)).collect();
    let (mut in_flight, mut blocks, mut registers) =
        (InFlight::new(&function, areas), Vec::new(), Vec::new());
    for (number, block) in function.blocks.iter().enumerate() {
        let mut words =
            Schedule { rows: plain(context, number, &in_flight, &blocks), kernel: None };
        let passes = hot.get(&number);
        if let Some(better) = passes
            .and_then(|&it| modulo::pipeline(context, block, it, words.rows.len(), effort.stages))
        {
            words = in_flight.delayed(number, better.words);
            registers.extend(better.registers);
        }
        let signals = |row: &Row| row.operations.iter().flatten().any(Instr::signals);
        if let Some(last) = words
            .rows
            .iter()
            .rposition(signals)
            .filter(|_| effort.precise && block.end.op == Op::Fall)
        {
            words
                .rows
                .resize(words.rows.len().max(last + 1 + FAULT_DELAY as usize), Row::default());
        }
        // A breakpoint needs a word of its own.
        if block.stop.is_some() && words.rows.is_empty() {
            words.rows.push(Row::default());
        }
        in_flight.leave(number, &words.rows);
        blocks.push(words);
    }
    function.blocks.iter_mut().zip(blocks).for_each(|(block, words)| block.words = words);
    function.homes.extend(registers);
    function
}

/// The words of a block that runs by itself.
fn plain(context: Context, number: usize, in_flight: &InFlight, earlier: &[Schedule]) -> Vec<Row> {
    let block = &context.function.blocks[number];
    let graph = Graph::new(block, context.areas, context.care);
    let earliest: Vec<_> = block.instrs().map(|instr| in_flight.earliest(number, instr)).collect();
    let attempts = urgency::orders(block, &graph).into_iter().map(|due| {
        let (rows, ready) = list::pack(context, block, &graph, &due, earliest.clone());
        let least = in_flight.least_words(number, &rows, earlier);
        finish(rows, block.end, ready.div_ceil(CLOCKS_PER_WORD) as usize, least, context.layout)
    });
    attempts.min_by_key(Vec::len).unwrap_or_default()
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
