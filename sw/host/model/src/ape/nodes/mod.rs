//! All the MADs at once. Every node runs the same instruction, so the nodes lie along vector lanes.
//!
//! ```text
//! Z-CPU → Recorder ─ Trace → segment by segment: ghosts, then each tile on some thread, then the outboxes
//! ```

mod access;
mod cells;
mod dispatch;
mod lanes;
mod marks;
pub mod normal;
mod probe;
mod recorder;
mod rounding;
mod routes;
mod tile;
mod trace;

use std::{io, ops::Range};

use serde::{Deserialize, Serialize};
use troop_spec::{
    Mesh,
    isa::{Flags, MadReg},
    map::ape::Fault,
};

#[cfg(test)]
pub use self::recorder::{ADDRESSES, LONE_ADDRESSES, STEPS};
use self::{
    cells::{Cells, Layout, planes},
    dispatch::{Interpreter, Work},
    routes::Routes,
    tile::Care,
};
pub use self::{
    cells::{DISABLED, FLAGS, MEMORY, VOTED, View},
    dispatch::WIDTHS,
    recorder::Recorder,
    rounding::Rounding,
    routes::{SHUFFLED, WHOLE},
    trace::{Span, Step, Trace},
};
use super::{translator::Natives, workers::Workers};
use crate::{Settings, ranks::Ranks};

/// The outcome of a `test`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Votes {
    pub any: bool,
    pub all: bool,
}

/// What the Z-CPU has to hear of a trace.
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

    fn renumbered(self, first_step: u32, node: impl Fn(u32) -> u32) -> Self {
        Self { faults: self.faults.map(|it| it.map(|(s, n)| (first_step + s, node(n)))), ..self }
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
    /// The first rows of each tile, to go back to.
    copy: Vec<u32>,
    routes: Routes,
    interpreter: Interpreter,
    grain: usize,
    ranks: Ranks,
}

impl Nodes {
    /// About the bytes that a rank's share takes, if every word of memory is used.
    pub fn bytes(mesh: Mesh, words: u32, settings: Settings, ranks: Ranks) -> u64 {
        let nodes = (mesh.nodes() as usize).div_ceil(ranks.count);
        let lanes = settings.lanes(nodes, words, ranks);
        4 * nodes.next_multiple_of(lanes) as u64 * u64::from(MEMORY + words)
    }

    pub fn new(mesh: Mesh, words: u32, settings: Settings, ranks: Ranks) -> io::Result<Self> {
        let own = ranks.share(mesh);
        let layout = Layout::new(own.len(), settings.lanes(own.len(), words, ranks), words);
        let routes = Routes::new(mesh, layout, ranks);
        let mut nodes = Self {
            trap_flags: Flags::NONE,
            mesh,
            words,
            own,
            cells: Cells::new(layout, routes.ghosts)?,
            copy: Vec::new(),
            routes,
            interpreter: Interpreter::new(settings.vectors, layout.lanes),
            grain: settings.grain,
            ranks,
        };
        nodes.fill(0, MadReg::ONE.0.into(), &[1f32.to_bits()]);
        Ok(nodes)
    }

    /// The only maker of the traces that these nodes may run.
    pub fn recorder(&self) -> Recorder {
        Recorder::new(self.mesh, self.words, self.tiles(), self.ranks)
    }

    pub fn tiles(&self) -> usize {
        self.cells.layout.tiles
    }

    pub fn lanes(&self) -> usize {
        self.cells.layout.lanes
    }

    pub fn run(
        &mut self,
        trace: &Trace,
        natives: &Natives,
        is_damaged: bool,
        workers: &Workers,
    ) -> Outcome {
        let Self { cells, routes, .. } = self;
        let (care, mut outcome) =
            (Care { trap_flags: self.trap_flags, is_damaged }, Outcome::default());
        for (start, end) in trace.segments() {
            for &plane in planes(is_damaged) {
                routes.exchange(
                    &trace.fetches[start.fetches..end.fetches],
                    plane,
                    cells,
                    self.ranks,
                );
            }
            let entries = &trace.entries[start.entries..end.entries];
            let (interpreter, lanes) = (self.interpreter, cells.layout.lanes);
            let work = Work { trace, entries, natives, interpreter, lanes, care };
            let is_shared = (end.work - start.work) * cells.layout.tiles >= self.grain;
            outcome = outcome.beside(work.run(cells, routes, is_shared.then_some(workers)));
            for &plane in planes(is_damaged) {
                routes.deliver(&trace.posts[start.posts..end.posts], plane, cells, self.ranks);
            }
        }
        let votes = trace.has_test.then(|| self.votes());
        Outcome { votes, ..outcome.renumbered(0, |place| self.own.start + place) }
    }

    fn votes(&self) -> Votes {
        let [any, against] = VOTED.map(|row| {
            let cells = |tile| {
                &self.cells.words()[self.cells.layout.column(tile) + self.cells.offset(0, row)..]
            };
            (0..self.tiles()).any(|tile| cells(tile)[..self.lanes()].iter().any(|&vote| vote != 0))
        });
        Votes { any, all: !against }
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
