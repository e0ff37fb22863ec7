//! Where each lane of each tile finds its neighbours: in the rank's own cells, or in the *halo*, which holds
//! what other ranks have sent for a segment.

use std::{cmp::Reverse, ops::Range};

use troop_spec::{Direction, Mesh};

use super::{
    cells::{Cells, View},
    step::Step,
};
use crate::ranks::Ranks;

/// The fewest lanes that are worth a copy of their own.
const MIN_RUN: usize = 8;

/// How one tile fetches a row.
#[derive(Default)]
struct Route {
    /// Lanes that are copied together, with the column of the first. Some of them may then be wrong.
    runs: Vec<(Range<usize>, usize)>,
    /// The lanes that are left or wrong, with their columns, or with their words of the halo.
    patches: Vec<(usize, usize)>,
    ghosts: Vec<(usize, usize)>,
}

/// The routes in one direction.
struct Way {
    tiles: Vec<Route>,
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
    /// `columns` has that of each lane whose neighbour is the rank's own.
    fn new(columns: &[(usize, usize)], ghosts: Vec<(usize, usize)>) -> Self {
        let shift = |&(lane, column): &(usize, usize)| column.wrapping_sub(lane);
        let mut sorted = columns.to_vec();
        sorted.sort_by_key(shift);
        let mut groups: Vec<_> = sorted.chunk_by(|a, b| shift(a) == shift(b)).collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        let mut route = Self { ghosts, ..Self::default() };
        for group in groups {
            let lanes = group[0].0..group[group.len() - 1].0 + 1;
            if group.len() >= MIN_RUN
                && route
                    .runs
                    .iter()
                    .all(|(other, _)| other.end <= lanes.start || lanes.end <= other.start)
            {
                route.runs.push((lanes, group[0].1));
            } else {
                route.patches.extend(group);
            }
        }
        route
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
                match foreign.binary_search(&source) {
                    Ok(word) => ghosts.push((lane, word)),
                    Err(_) => columns.push((lane, column(source))),
                }
            }
            Route::new(&columns, ghosts)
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

    /// Fills the row `to` with the neighbours' `row`, and takes this fetch's words from the front of `halo`.
    #[inline(always)]
    pub fn fetch<const L: usize>(
        &self,
        tile: usize,
        way: Direction,
        cells: &mut View<L>,
        [to, row]: [u32; 2],
        halo: &mut &[u32],
    ) {
        let Way { tiles, halo_words, .. } = &self.ways[index(way)];
        let Route { runs, patches, ghosts } = &tiles[tile];
        for (lanes, column) in runs {
            match lanes.len() == L {
                true => cells.fetch(*column, row, to, 0..L),
                false => cells.fetch(*column, row, to, lanes.clone()),
            }
        }
        for &(lane, column) in patches {
            cells.fetch(column, row, to, lane..lane + 1);
        }
        for &(lane, word) in ghosts {
            cells.row_mut(to)[lane] = halo[word];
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
