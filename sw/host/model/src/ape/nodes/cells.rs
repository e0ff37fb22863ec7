//! The words of a rank's nodes. A *tile* is some nodes side by side, one in each *lane*. It has a *row* for
//! each register and for each word of memory, and its rows lie together.
//!
//! All of that is the first *plane*. Three more have the same shape: the [`OUTBOX`], the [`HEALTH`] of each
//! word, and its outbox. Pages come from the system as they are first touched, so what is not used costs nothing.

#![allow(unsafe_code)]

use std::{io, marker::PhantomData, mem::MaybeUninit};

use memmap2::{MmapMut, MmapOptions};
use troop_spec::{Direction, isa::MadReg};

use super::{
    lanes::Row,
    routes::{Route, WHOLE, index},
};

// The registers are the first rows.
/// The condition stack: how many of its levels, from the top, have the node disabled.
pub const DISABLED: u32 = MadReg::COUNT as u32;
pub const FLAGS: u32 = DISABLED + 1;
pub const CORRECTED: u32 = DISABLED + 2;
/// Not zero on the nodes that have voted for the last `test`, and against it.
pub const VOTED: [u32; 2] = [DISABLED + 3, DISABLED + 4];
pub const MEMORY: u32 = DISABLED + 8;

/// The plane in which a node leaves the next value of its neighbour's word.
pub const OUTBOX: usize = 1;
pub const HEALTH: usize = 2;
const PLANES: usize = 4;

/// Less memory than this would not repay the clearing of large pages.
const LARGE_BYTES: usize = 4 << 20;

/// The planes that a transfer moves.
pub fn planes(is_damaged: bool) -> &'static [usize] {
    if is_damaged { &[0, HEALTH] } else { &[0] }
}

/// Where each node lies.
#[derive(Clone, Copy)]
pub struct Layout {
    pub nodes: usize,
    pub lanes: usize,
    pub tiles: usize,
    pub tile_cells: usize,
}

impl Layout {
    pub fn new(nodes: usize, lanes: usize, words: u32) -> Self {
        // The padding spreads the tiles' rows over the sets of the host's caches.
        let rows = (MEMORY + words).next_multiple_of(64) as usize + 20;
        Self { nodes, lanes, tiles: nodes.div_ceil(lanes), tile_cells: rows * lanes }
    }

    /// The cell in row 0 of the node at this place among the rank's. Each lane has a slab of the mesh, so that a
    /// tile's neighbour is mostly another whole tile.
    pub fn column(self, place: usize) -> usize {
        place % self.tiles * self.tile_cells + place / self.tiles
    }

    /// Lanes that a tile has to spare are copies of its first, and need no special care.
    pub fn place(self, tile: usize, lane: usize) -> usize {
        Some(lane * self.tiles + tile).filter(|&place| place < self.nodes).unwrap_or(tile)
    }

    /// The column that stands in for a node of another rank.
    pub fn ghost(self, number: usize) -> usize {
        (self.tiles + number / self.lanes) * self.tile_cells + number % self.lanes
    }
}

pub struct Cells {
    map: MmapMut,
    pub layout: Layout,
    plane_cells: usize,
}

impl Cells {
    pub fn new(layout: Layout, ghosts: usize) -> io::Result<Self> {
        let plane_cells = (layout.tiles + ghosts.div_ceil(layout.lanes)).max(1) * layout.tile_cells;
        let map = MmapOptions::new().len(4 * PLANES * plane_cells).no_reserve_swap().map_anon()?;
        #[cfg(target_os = "linux")]
        if let bytes @ LARGE_BYTES.. = 4 * layout.tiles * layout.tile_cells {
            let _ = map.advise_range(memmap2::Advice::HugePage, 0, bytes);
        }
        Ok(Self { map, layout, plane_cells })
    }

    /// How far a row lies from its column.
    pub fn offset(&self, plane: usize, row: u32) -> usize {
        plane * self.plane_cells + row as usize * self.layout.lanes
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.map)
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.map)
    }

    pub fn share(&mut self) -> Shared<'_> {
        let (plane_cells, words) = (self.plane_cells, self.words_mut());
        Shared { start: words.as_mut_ptr(), plane_cells, cells: PhantomData }
    }
}

/// The cells while threads work on them.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Shared<'a> {
    start: *mut u32,
    plane_cells: usize,
    cells: PhantomData<&'a mut Cells>,
}

// SAFETY: the words are reached only through `view`, whose callers keep the threads apart.
unsafe impl Send for Shared<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    /// # Safety
    ///
    /// A tile has one view at a time. While views exist, none [fetches](View::fetch) from a row that another writes.
    pub unsafe fn view(self, column: usize, routes: &'a [Route; 6]) -> View<'a> {
        View { all: self, column, routes, kept: Kept::NEW }
    }
}

/// The widest row.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Line(Row<16>);

/// What kernels keep from one call to the next, as `kernel.h` has it.
#[repr(C)]
pub struct Kept {
    /// The most passes of a bout.
    pub longest: u32,
    calm: u32,
    is_ready: u32,
    watched: u32,
    origins: MaybeUninit<[[usize; ROUTES]; 2]>,
}

const ROUTES: usize = Direction::ALL[0].code() as usize + Direction::ALL.len();

impl Kept {
    const NEW: Self =
        Self { longest: 1, calm: 1 << 16, is_ready: 0, watched: 0, origins: MaybeUninit::uninit() };

    /// Something else has computed, and may have raised flags.
    pub fn forget(&mut self) {
        self.is_ready = 0;
    }
}

/// One tile's rows, and its way to those of the others. Translated code knows it as `Tile`.
#[repr(C)]
pub struct View<'a> {
    all: Shared<'a>,
    column: usize,
    routes: &'a [Route; 6],
    pub kept: Kept,
}

impl View<'_> {
    /// A tile of so many rows in `lines`.
    ///
    /// # Safety
    ///
    /// It has only the first plane, and no neighbours.
    pub unsafe fn scratch<'s, const L: usize>(
        &'s self,
        lines: &'s mut Vec<Line>,
        rows: u32,
    ) -> View<'s> {
        let plane_cells = rows as usize * L;
        let needed = (4 * plane_cells).div_ceil(size_of::<Line>());
        lines.resize(lines.len().max(needed), Line::default());
        let all = Shared { start: lines.as_mut_ptr().cast(), plane_cells, cells: PhantomData };
        View { all, column: 0, routes: self.routes, kept: Kept::NEW }
    }

    /// `N` cells of a row of `L`, from `column` on.
    #[inline(always)]
    fn at<const L: usize, const N: usize>(
        &self,
        column: usize,
        plane: usize,
        row: u32,
    ) -> *mut Row<N> {
        let cell = column + row as usize * L;
        assert!(plane < PLANES && cell + N <= self.all.plane_cells);
        self.all.start.wrapping_add(plane * self.all.plane_cells + cell).cast()
    }

    #[inline(always)]
    pub fn get<const L: usize>(&self, plane: usize, row: u32) -> &Row<L> {
        // SAFETY: it is a row of this tile, which only this view writes.
        unsafe { &*self.at::<L, L>(self.column, plane, row) }
    }

    #[inline(always)]
    pub fn set<const L: usize>(&mut self, plane: usize, row: u32, values: Row<L>) {
        // SAFETY: likewise; and no other view reads a row that this one writes.
        unsafe { *self.at::<L, L>(self.column, plane, row) = values }
    }

    /// The same row of each lane's neighbour, which may have to be gathered in `room`.
    #[inline(always)]
    pub fn fetch<'r, const L: usize>(
        &'r self,
        way: Direction,
        plane: usize,
        row: u32,
        room: &'r mut Row<L>,
    ) -> &'r Row<L> {
        let Route { kind, tile, columns, .. } = &self.routes[index(way)];
        // SAFETY: the words lie within the cells, and no other view writes them.
        unsafe {
            if *kind == WHOLE {
                return &*self.at::<L, L>(*tile, plane, row);
            }
            for (word, &column) in room.iter_mut().zip(columns) {
                [*word] = *self.at::<L, 1>(column, plane, row);
            }
        }
        room
    }
}
