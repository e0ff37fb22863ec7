//! The words of a rank's nodes. A *tile* is some nodes side by side, one in each *lane*. It has a *row* for
//! each register and for each word of memory, and its rows lie together.
//!
//! The pages come from the system as they are first touched, so memory that is not used costs nothing.

#![allow(unsafe_code)]

use std::{io, marker::PhantomData};

use memmap2::{MmapMut, MmapOptions};

/// The rows that no other tile reads: one for each `u8`.
pub const PRIVATE_ROWS: usize = 256;

pub type Row<const L: usize> = [u32; L];

pub struct Cells {
    map: MmapMut,
    pub lanes: usize,
    /// Those of one tile.
    rows: usize,
    pub tiles: usize,
}

impl Cells {
    pub fn new(lanes: usize, rows: usize, tiles: usize) -> io::Result<Self> {
        assert!(rows >= PRIVATE_ROWS);
        let map = MmapOptions::new()
            .len(size_of::<u32>() * lanes * rows * tiles)
            .no_reserve_swap()
            .map_anon()?;
        Ok(Self { map, lanes, rows, tiles })
    }

    /// Where row 0 has the node at this place among the rank's.
    pub fn column(&self, place: usize) -> usize {
        place / self.lanes * self.rows * self.lanes + place % self.lanes
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.map)
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.map)
    }

    pub fn share(&mut self) -> Shared<'_> {
        let (tile_words, words) = (self.rows * self.lanes, self.words_mut());
        Shared { start: words.as_mut_ptr(), length: words.len(), tile_words, cells: PhantomData }
    }
}

/// The cells while threads work on them.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    start: *mut u32,
    length: usize,
    tile_words: usize,
    cells: PhantomData<&'a mut Cells>,
}

// SAFETY: the words are reached only through `view`, whose callers keep the threads apart.
unsafe impl Send for Shared<'_> {}
// SAFETY: likewise.
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    /// The private rows of a tile, and its way to the rest.
    ///
    /// # Safety
    ///
    /// A tile has one view at a time. While views exist, none [fetches](View::fetch) from a private row, or
    /// from a row that another writes.
    #[inline(always)]
    pub unsafe fn view<const L: usize>(
        self,
        tile: usize,
    ) -> (&'a mut [Row<L>; PRIVATE_ROWS], View<'a, L>) {
        assert!((tile + 1) * self.tile_words <= self.length && PRIVATE_ROWS * L <= self.tile_words);
        // SAFETY: the tile lies within the cells, and the caller has it to itself.
        let (own, private) = unsafe {
            let own = self.start.add(tile * self.tile_words);
            (own.cast(), &mut *own.cast())
        };
        (private, View { all: self, own, public_rows: self.tile_words / L - PRIVATE_ROWS })
    }
}

pub struct View<'a, const L: usize> {
    all: Shared<'a>,
    own: *mut Row<L>,
    public_rows: usize,
}

impl<const L: usize> View<'_, L> {
    #[inline(always)]
    fn address(&self, row: u32) -> *mut Row<L> {
        assert!((row as usize).wrapping_sub(PRIVATE_ROWS) < self.public_rows);
        self.own.wrapping_add(row as usize)
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &Row<L> {
        // SAFETY: it is a public row of this tile, which only this view writes.
        unsafe { &*self.address(row) }
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: u32) -> &mut Row<L> {
        // SAFETY: likewise; and no other view reads a row that this one writes.
        unsafe { &mut *self.address(row) }
    }

    /// Some lanes of a row of any tile, from the one at [`Cells::column`].
    #[inline(always)]
    pub fn fetch(&self, column: usize, row: u32, lanes: usize) -> &[u32] {
        let first = column + row as usize * L;
        assert!(first + lanes <= self.all.length);
        // SAFETY: they lie within the cells, and no other view writes them.
        unsafe { std::slice::from_raw_parts(self.all.start.add(first), lanes) }
    }
}
