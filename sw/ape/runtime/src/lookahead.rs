//! On a board, one transfer starts the core, finds it halted and reads the line that it has written.
//!
//! The host must ask for a line's values before it knows which `write` the core has come to. So it asks
//! for those of the likeliest few, and uses them only if the core had halted, at one of those. To give the
//! core time it first reads the status several times over, about as often as it has lately needed to.

use std::collections::HashMap;

use troop_bus::{Batch, Bus};
use troop_object::{Program, Service};
use troop_spec::map::ape::*;

use crate::{
    Result,
    halt::await_halt,
    report::Snapshot,
    span::{Span, by_node},
};

/// The words on the line, either way, that the likeliest `write` may cost, and that all may if there are more.
const LIKELIEST_WORDS: usize = 2048;
const GUESSED_WORDS: usize = 128;
/// The words that ask for one node's value.
const REQUEST_WORDS: usize = 4;
const MOST_GUESSES: usize = 16;
/// The snapshots in a transfer at most: 3 ms at 3 Mbaud.
const MOST_SNAPSHOTS: usize = 16;

pub(crate) struct Lookahead {
    snapshots: usize,
    /// The code of the last trap, and the one that last followed each.
    last: Option<u32>,
    successors: HashMap<Option<u32>, u32>,
    /// The values of the `write` at which the core has just halted.
    pub values: Option<Vec<u32>>,
}

impl Lookahead {
    pub fn new() -> Self {
        Self { snapshots: 4, last: None, successors: HashMap::new(), values: None }
    }

    /// Carries out `start`, and gives the core once it has halted, which it should within `clocks`.
    pub fn run(
        &mut self,
        bus: &mut impl Bus,
        program: &Program,
        start: Batch,
        clocks: u64,
    ) -> Result<Snapshot> {
        let guesses = self.guess(program);
        let mut found = look(bus, start, self.snapshots, &guesses)?;
        self.snapshots = match found.halted_at {
            Some(at) => (at + 2).max(self.snapshots - 1),
            None => 2 * self.snapshots,
        }
        .min(MOST_SNAPSHOTS);
        if found.halted_at.is_none() {
            // A round trip has passed since.
            found = look(bus, Batch::default(), 1, &guesses)?;
        }
        if found.halted_at.is_none() {
            await_halt(bus, clocks)?;
            found = look(bus, Batch::default(), 1, &guesses)?;
        }
        self.values = found.values;
        if status::TRAPPED.is_set(found.core.get(STATUS)) {
            let code = found.core.get(TRAP_CODE);
            self.successors.insert(self.last.replace(code), code);
        }
        Ok(found.core)
    }

    /// The `write` that followed last time; and then this one again, and the next in the program.
    fn guess(&self, program: &Program) -> Vec<(u32, Vec<Span>)> {
        let (count, from) = (program.services.len(), self.last.unwrap_or(0) as usize);
        let likeliest = self.successors.get(&self.last).copied();
        let nearby = (from..from + count).map(|code| (code % count) as u32);
        let codes = likeliest.into_iter().chain(nearby.filter(|&code| Some(code) != likeliest));
        let writes = codes.filter_map(|code| match program.services.get(code as usize)? {
            Service::Write(items) => {
                Some((code, Vec::from_iter(Span::of_items(items, program.mesh))))
            }
            _ => None,
        });
        let mut spent = 0;
        let affords = |(code, spans): &(u32, Vec<Span>)| {
            let cost = |span: &Span| {
                span.total() + REQUEST_WORDS * span.nodes.as_ref().map_or(1, |it| it.len())
            };
            let total = spent + spans.iter().map(cost).sum::<usize>();
            let fits =
                total <= if Some(*code) == likeliest { LIKELIEST_WORDS } else { GUESSED_WORDS };
            spent = if fits { total } else { spent };
            fits
        };
        writes.take(MOST_GUESSES).filter(affords).collect()
    }
}

struct Findings {
    /// The first snapshot that shows the core halted.
    halted_at: Option<usize>,
    /// The last.
    core: Snapshot,
    values: Option<Vec<u32>>,
}

fn look(
    bus: &mut impl Bus,
    mut batch: Batch,
    snapshots: usize,
    guesses: &[(u32, Vec<Span>)],
) -> Result<Findings> {
    // The serial line lets the choice of a node follow unconfirmed reads only if one has gone before them.
    batch.set(NODE, 0);
    for _ in 0..snapshots {
        batch.read(STATUS.address, Snapshot::WORDS);
    }
    guesses.iter().flat_map(|(_, spans)| spans).for_each(|span| span.read(&mut batch));
    let words = batch.read(STALL_LOW.address, 2).get(STATUS).run(bus)?;

    let (shown, mut rest) = words.split_at(snapshots * Snapshot::WORDS);
    let [low, high, last_status] = *words.last_chunk().expect("they have been asked for");
    let mut cores =
        shown.as_chunks().0.iter().map(|&registers| Snapshot { registers, stalls: [low, high] });
    let halted_at = cores.clone().position(|core| status::HALTED.is_set(core.get(STATUS)));
    let core = cores.next_back().expect("there is at least one");
    // A fault may be that of a word which the line does not need.
    let is_sound = status::TRAPPED.is_set(core.get(STATUS)) && !status::FAULT.is_set(last_status);
    let mut lines = guesses.iter().map(|(code, spans)| {
        (*code, spans, rest.split_off(..spans.iter().map(Span::total).sum()).unwrap_or_default())
    });
    let values =
        lines.find(|(code, ..)| halted_at.is_some() && is_sound && *code == core.get(TRAP_CODE));
    Ok(Findings { halted_at, core, values: values.map(|(_, spans, words)| by_node(spans, words)) })
}
