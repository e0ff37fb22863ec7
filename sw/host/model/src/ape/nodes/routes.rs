//! Where each lane of each tile finds its neighbours. A node of another rank has a *ghost* among this rank's
//! cells, whose rows are brought up to date before they are fetched.

use troop_spec::{Direction, Mesh};

use super::{
    WIDTHS,
    cells::{Cells, Layout, MEMORY, OUTBOX},
    trace::Rows,
};
use crate::ranks::Ranks;

const MAX_LANES: usize = WIDTHS[WIDTHS.len() - 1];

/// The neighbours are another tile, lane for lane.
pub const WHOLE: u32 = 0;
/// They are the lanes of one tile, in another order.
pub const SHUFFLED: u32 = 1;
const SCATTERED: u32 = 2;

/// How one tile fetches a row from one direction. Translated code reads it too.
#[repr(C, align(64))]
pub struct Route {
    /// The lane of each neighbour, in the tile whose first column is `tile`, unless they are scattered.
    order: [u32; MAX_LANES],
    pub tile: usize,
    pub kind: u32,
    pub columns: [usize; MAX_LANES],
}

/// What passes between this rank and another, for the neighbours in one direction.
#[derive(Clone, Default)]
struct Halo {
    /// The columns that are sent, and those of the ghosts that are filled.
    offered: Vec<usize>,
    wanted: Vec<usize>,
}

pub struct Routes {
    pub tiles: Vec<[Route; 6]>,
    /// By direction and by rank.
    halos: [Vec<Halo>; 6],
    pub ghosts: usize,
}

#[inline(always)]
pub fn index(way: Direction) -> usize {
    (way.code() - Direction::ALL[0].code()) as usize
}

impl Route {
    fn new(layout: Layout, column: impl Fn(usize) -> usize) -> Self {
        let columns = std::array::from_fn(|lane| column(lane % layout.lanes));
        let tile = columns[0] - columns[0] % layout.tile_cells;
        let order = columns.map(|column: usize| (column % layout.tile_cells) as u32);
        let kind = if (0..layout.lanes).all(|lane| columns[lane] == tile + lane) {
            WHOLE
        } else if columns.iter().all(|it| (tile..tile + layout.lanes).contains(it)) {
            SHUFFLED
        } else {
            SCATTERED
        };
        Self { order, tile, kind, columns }
    }
}

impl Routes {
    pub fn new(mesh: Mesh, layout: Layout, ranks: Ranks) -> Self {
        let (own, owner) = (ranks.share(mesh), |node| ranks.owner(mesh, node));
        let foreign = |ways: &[Direction]| {
            let all =
                own.clone().flat_map(|node| ways.iter().map(move |&way| mesh.neighbour(node, way)));
            let mut nodes = Vec::from_iter(all.filter(|node| !own.contains(node)));
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        };
        let ghosts = foreign(Direction::ALL);
        let column = |node: u32| match ghosts.binary_search(&node) {
            Ok(number) => layout.ghost(number),
            Err(_) => layout.column((node - own.start) as usize),
        };
        let halos = std::array::from_fn(|at| {
            let (way, mut halos) = (Direction::ALL[at], vec![Halo::default(); ranks.count]);
            foreign(&[way])
                .into_iter()
                .for_each(|node| halos[owner(node)].wanted.push(column(node)));
            for (node, reader) in own.clone().map(|it| (it, mesh.neighbour(it, way.opposite()))) {
                halos[owner(reader)].offered.extend((!own.contains(&reader)).then(|| column(node)));
            }
            halos
        });
        let routes = |tile| {
            let node = |lane| own.start + layout.place(tile, lane) as u32;
            std::array::from_fn(|at| {
                Route::new(layout, |lane| column(mesh.neighbour(node(lane), Direction::ALL[at])))
            })
        };
        Self { tiles: (0..layout.tiles).map(routes).collect(), halos, ghosts: ghosts.len() }
    }

    /// Brings these rows of the ghosts up to date, in one plane. All ranks do so together.
    pub fn exchange(&self, all: &[Rows], plane: usize, cells: &mut Cells, ranks: Ranks) {
        if ranks.count == 1 || all.is_empty() {
            return;
        }
        let rows = all.iter().flat_map(|rows| rows.words().map(|word| (index(rows.way), word)));
        let rows =
            Vec::from_iter(rows.map(|(way, word)| (way, cells.offset(plane, MEMORY + word))));
        let (mut sent, mut expected) = (vec![Vec::new(); ranks.count], vec![0; ranks.count]);
        for &(way, offset) in &rows {
            for (rank, Halo { offered, wanted }) in self.halos[way].iter().enumerate() {
                sent[rank].extend(offered.iter().map(|column| cells.words()[column + offset]));
                expected[rank] += wanted.len();
            }
        }
        for (rank, words) in ranks.swap(&sent, &expected).into_iter().enumerate() {
            let ghosts = rows.iter().flat_map(|&(way, offset)| {
                self.halos[way][rank].wanted.iter().map(move |column| column + offset)
            });
            let cells = cells.words_mut();
            ghosts.zip(words).for_each(|(cell, word)| cells[cell] = word);
        }
    }

    /// Takes these rows of one plane from the neighbours' outboxes. All ranks do so together.
    pub fn deliver(&self, all: &[Rows], plane: usize, cells: &mut Cells, ranks: Ranks) {
        self.exchange(all, plane + OUTBOX, cells, ranks);
        let Layout { lanes, tile_cells, .. } = cells.layout;
        for (rows, word) in all.iter().flat_map(|rows| rows.words().map(move |word| (rows, word))) {
            let [to, from] =
                [plane, plane + OUTBOX].map(|plane| cells.offset(plane, MEMORY + word));
            let cells = cells.words_mut();
            for (tile, routes) in self.tiles.iter().enumerate() {
                for (lane, column) in routes[index(rows.way)].columns[..lanes].iter().enumerate() {
                    cells[tile * tile_cells + lane + to] = cells[column + from];
                }
            }
        }
    }
}
