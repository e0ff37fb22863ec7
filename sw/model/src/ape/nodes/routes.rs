//! Where each lane of each tile finds its neighbours: in the rank's own cells, or in the *halo*, which holds
//! what other ranks have sent for a segment.

use std::ops::Range;

use troop_spec::{Direction, Mesh};

use super::{
    cells::{Cells, Row, View},
    step::Step,
};
use crate::ranks::Ranks;

/// A row of more runs than this is fetched a lane at a time.
const MAX_RUNS: usize = 4;

enum Route {
    /// The column of a whole row.
    Row(usize),
    /// Lanes, each run of them with its first column.
    Runs(Vec<(Range<usize>, usize)>),
    Lanes(Vec<usize>),
}

/// The routes in one direction.
struct Way {
    /// For each tile: its route, and the lanes that then take a word of the halo instead.
    tiles: Vec<(Route, Vec<(usize, usize)>)>,
    /// For each rank: how many of the halo's words come from it, and the columns that go to its halo.
    wanted: Vec<usize>,
    offered: Vec<Vec<usize>>,
    halo_words: usize,
}

pub struct Routes {
    ways: [Way; 6],
    /// For each axis, whether a neighbour along it may be in another tile. All ranks agree on that.
    pub crosses: [bool; 3],
}

fn index(way: Direction) -> usize {
    (way.code() - Direction::ALL[0].code()) as usize
}

impl Route {
    fn new(columns: Vec<usize>) -> Self {
        let mut runs = Vec::<(Range<usize>, usize)>::new();
        for run in columns.chunk_by(|a, b| a + 1 == *b) {
            let start = runs.last().map_or(0, |last| last.0.end);
            runs.push((start..start + run.len(), run[0]));
        }
        match runs.len() {
            1 => Self::Row(columns[0]),
            2..=MAX_RUNS if columns.len() > 4 * MAX_RUNS => Self::Runs(runs),
            _ => Self::Lanes(columns),
        }
    }
}

impl Way {
    fn new(mesh: Mesh, way: Direction, cells: &Cells, ranks: Ranks) -> Self {
        let (own, owner) = (ranks.share(mesh), |node| ranks.owner(mesh, node));
        let column = |node: u32| cells.column((node - own.start) as usize);
        let mut foreign: Vec<_> = own
            .clone()
            .map(|node| mesh.neighbour(node, way))
            .filter(|it| !own.contains(it))
            .collect();
        foreign.sort_unstable();

        let (mut wanted, mut offered) = (vec![0; ranks.count], vec![Vec::new(); ranks.count]);
        foreign.iter().for_each(|&node| wanted[owner(node)] += 1);
        for (node, reader) in own.clone().map(|node| (node, mesh.neighbour(node, way.opposite()))) {
            offered[owner(reader)].extend((!own.contains(&reader)).then(|| column(node)));
        }

        let tile = |first: u32| {
            let (mut columns, mut ghosts) = (Vec::new(), Vec::new());
            for (lane, node) in
                (first..).take(cells.lanes).map(|node| node.min(own.end - 1)).enumerate()
            {
                let source = mesh.neighbour(node, way);
                ghosts.extend(foreign.binary_search(&source).map(|word| (lane, word)));
                columns.push(column(if own.contains(&source) { source } else { node }));
            }
            (Route::new(columns), ghosts)
        };
        Self {
            tiles: own.clone().step_by(cells.lanes).map(tile).collect(),
            wanted,
            offered,
            halo_words: foreign.len(),
        }
    }
}

impl Routes {
    pub fn new(mesh: Mesh, cells: &Cells, ranks: Ranks) -> Self {
        let tile = |node: u32| node as usize / cells.lanes;
        let leaves = |way| {
            ranks.count > 1
                || (0..mesh.nodes()).any(|node| tile(node) != tile(mesh.neighbour(node, way)))
        };
        Self {
            ways: std::array::from_fn(|at| Way::new(mesh, Direction::ALL[at], cells, ranks)),
            crosses: [Direction::Right, Direction::Up, Direction::Front].map(leaves),
        }
    }

    /// Fills `to` with the neighbours' `row`, and takes this fetch's words from the front of `halo`.
    #[inline(always)]
    pub fn fetch<const L: usize>(
        &self,
        tile: usize,
        way: Direction,
        cells: &View<L>,
        row: u32,
        halo: &mut &[u32],
        to: &mut Row<L>,
    ) {
        let Way { tiles, halo_words, .. } = &self.ways[index(way)];
        let (route, ghosts) = &tiles[tile];
        match route {
            Route::Row(column) => to.copy_from_slice(cells.fetch(*column, row, L)),
            Route::Runs(runs) => {
                for (lanes, column) in runs {
                    to[lanes.clone()].copy_from_slice(cells.fetch(*column, row, lanes.len()));
                }
            }
            Route::Lanes(columns) => {
                for (to, &column) in to.iter_mut().zip(columns) {
                    *to = cells.fetch(column, row, 1)[0];
                }
            }
        }
        for &(lane, word) in ghosts {
            to[lane] = halo[word];
        }
        *halo = &halo[*halo_words..];
    }

    /// The halo for a segment. Every rank calls it for the same one.
    pub fn exchange(&self, steps: &[Step], cells: &Cells, ranks: Ranks) -> Vec<u32> {
        let fetches = || {
            steps.iter().filter_map(|step| match *step {
                Step::Fetch { way, row, .. } => {
                    Some((&self.ways[index(way)], row as usize * cells.lanes))
                }
                _ => None,
            })
        };
        if ranks.count == 1 || fetches().next().is_none() {
            return Vec::new();
        }
        let (mut sent, mut expected) = (vec![Vec::new(); ranks.count], vec![0; ranks.count]);
        for (way, row) in fetches() {
            for rank in 0..ranks.count {
                sent[rank]
                    .extend(way.offered[rank].iter().map(|column| cells.words()[column + row]));
                expected[rank] += way.wanted[rank];
            }
        }
        let mut received: Vec<_> =
            ranks.swap(&sent, &expected).into_iter().map(Vec::into_iter).collect();
        let mut halo = Vec::with_capacity(expected.iter().sum());
        for (way, _) in fetches() {
            received
                .iter_mut()
                .zip(&way.wanted)
                .for_each(|(words, &count)| halo.extend(words.take(count)));
        }
        halo
    }
}
