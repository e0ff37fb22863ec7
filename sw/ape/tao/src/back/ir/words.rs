//! Instructions that have been packed into words.

use std::ops::Range;

use troop_spec::isa::timing::CLOCKS_PER_WORD;

use super::Instr;

pub const SLOTS: usize = CLOCKS_PER_WORD as usize;

/// The instructions of one word.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub control: Option<Instr>,
    pub operations: [Option<Instr>; SLOTS],
    pub transfers: [Option<Instr>; SLOTS],
}

/// The instructions of some rows, each with the clock at which it starts.
pub fn timed<'r>(
    rows: impl IntoIterator<Item = &'r Row>,
) -> impl Iterator<Item = (u32, &'r Instr)> {
    (0..).step_by(SLOTS).zip(rows).flat_map(|(start, row)| {
        let mad = [&row.operations, &row.transfers]
            .into_iter()
            .flat_map(move |slots| (start..).zip(slots));
        mad.chain([(start, &row.control)])
            .filter_map(|(clock, instr)| Some((clock, instr.as_ref()?)))
    })
}

/// The words of one block.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    pub rows: Vec<Row>,
    /// If the block is a loop whose passes overlap: the part that repeats.
    pub kernel: Option<Kernel>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub rows: Range<usize>,
    /// How many passes are under way in it.
    pub stages: usize,
}
