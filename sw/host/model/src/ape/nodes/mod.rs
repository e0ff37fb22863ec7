//! All the MADs at once. Every node runs the same instruction, so the nodes lie along vector lanes.
//!
//! ```text
//! Z-CPU ─ MAD words → Recorder → Optimiser ─ Trace → segment by segment: halo, then each tile on some thread
//! ```
//!
//! The lanes that the last tile has to spare are copies of the last node, and need no special care.

mod access;
mod bounds;
mod cells;
mod dispatch;
mod lanes;
mod normal;
mod optimiser;
mod pairs;
mod routes;
mod step;
mod sums;
#[cfg(test)]
mod tests;
mod tile;
mod trace;

use std::{io, ops::Range};

use serde::{Deserialize, Serialize};
use troop_spec::{
    Mesh,
    isa::{Flags, MadReg},
    map::ape::Fault,
};

use self::{
    cells::Cells,
    routes::Routes,
    step::{MEMORY, TEMPORARIES},
    tile::Work,
};
pub use self::{
    dispatch::WIDTHS,
    trace::{Recorder, Trace},
};
use crate::{Settings, ranks::Ranks};

/// The outcome of a `test`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Votes {
    pub any: bool,
    pub all: bool,
}

/// What the Z-CPU has to hear of some steps.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// Those of the last `test`.
    pub votes: Option<Votes>,
    /// For [`FAULTS`] in turn: the first step that raises it, and the lowest node that does there.
    pub faults: [Option<(u32, u32)>; 2],
}

pub const FAULTS: [Fault; 2] = [Fault::Memory, Fault::Exception];

impl Outcome {
    #[inline(always)]
    fn note(&mut self, step: usize, fault: Fault, lane: Option<usize>) {
        if let Some(lane) = lane {
            self.faults[usize::from(fault == FAULTS[1])].get_or_insert((step as u32, lane as u32));
        }
    }

    fn counted_from(self, step: u32, node: u32) -> Self {
        Self { faults: self.faults.map(|first| first.map(|(s, n)| (step + s, node + n))), ..self }
    }

    /// The outcome of two sets of nodes together.
    fn beside(self, other: Self) -> Self {
        let both = |a: Votes, b: Votes| Votes { any: a.any || b.any, all: a.all && b.all };
        Self {
            votes: self.votes.into_iter().chain(other.votes).reduce(both),
            faults: [0, 1]
                .map(|kind| self.faults[kind].into_iter().chain(other.faults[kind]).min()),
        }
    }
}

/// The nodes of one rank.
pub struct Nodes {
    pub trap_flags: Flags,
    mesh: Mesh,
    words: u32,
    own: Range<u32>,
    cells: Cells,
    /// What is known of each row of each tile.
    magnitudes: Vec<u8>,
    routes: Routes,
    settings: Settings,
    ranks: Ranks,
}

impl Nodes {
    /// About the bytes that a rank's share takes, if every word of memory is used.
    pub fn bytes(mesh: Mesh, words: u32, settings: Settings, ranks: Ranks) -> u64 {
        let nodes = (mesh.nodes() as usize).div_ceil(ranks.count);
        4 * nodes.next_multiple_of(settings.lanes(nodes)) as u64
            * u64::from(3 * TEMPORARIES + words)
    }

    pub fn new(mesh: Mesh, words: u32, settings: Settings, ranks: Ranks) -> io::Result<Self> {
        let own = ranks.share(mesh);
        let lanes = settings.lanes(own.len());
        let cells = Cells::new(lanes, (MEMORY + 2 * words) as usize, own.len().div_ceil(lanes))?;
        let routes = Routes::new(mesh, &cells, ranks);
        let magnitudes = vec![0; cells.rows * cells.tiles];
        let mut nodes = Self {
            trap_flags: Flags::NONE,
            mesh,
            words,
            own,
            cells,
            magnitudes,
            routes,
            settings,
            ranks,
        };
        nodes.fill(MadReg::ONE.0.into(), 1f32.to_bits());
        Ok(nodes)
    }

    /// The only maker of the traces that these nodes may run.
    pub fn recorder(&self) -> Recorder {
        let optimiser = self.settings.optimising(self.own.len()).map(optimiser::Optimiser::new);
        Recorder::new(self.mesh, self.words, self.routes.crosses, optimiser)
    }

    pub fn tiles(&self) -> usize {
        self.cells.tiles
    }

    /// Runs a trace, on the threads of the pool that it is called in if it `has_pool`.
    pub fn run(&mut self, trace: &Trace, has_pool: bool) -> Outcome {
        let (mut outcome, terms, routes, trap_flags) =
            (Outcome::default(), &trace.terms, &self.routes, self.trap_flags);
        for (start, steps) in trace.segments() {
            let halo = &routes.exchange(steps, &self.cells, self.ranks);
            let is_shared = has_pool && steps.len() * self.cells.tiles >= self.settings.grain;
            let next = dispatch::run(
                &mut self.cells,
                &mut self.magnitudes,
                Work { steps, terms, fresh: &trace.fresh[start.fresh..], routes, halo, trap_flags },
                self.settings.vectors,
                is_shared,
            );
            let votes = next.votes.or(outcome.votes);
            outcome = Outcome {
                votes,
                ..outcome.beside(next.counted_from(start.step as u32, self.own.start))
            };
        }
        outcome
    }

    /// The outcome of all ranks together.
    pub fn agree(&self, own: Outcome) -> Outcome {
        const NONE: u32 = u32::MAX;
        if self.ranks.count == 1 {
            return own;
        }
        let votes = own.votes.map_or(NONE, |it| u32::from(it.any) | u32::from(it.all) << 1);
        let [(a, b), (c, d)] = own.faults.map(|first| first.unwrap_or((NONE, NONE)));
        let each =
            self.ranks.gather([votes, a, b, c, d]).into_iter().map(|[votes, a, b, c, d]| Outcome {
                votes: (votes != NONE)
                    .then_some(Votes { any: votes & 1 != 0, all: votes & 2 != 0 }),
                faults: [(a, b), (c, d)].map(|first| (first.0 != NONE).then_some(first)),
            });
        each.fold(Outcome::default(), Outcome::beside)
    }
}
