//! The words of a rank's nodes. A *tile* is some nodes side by side, one in each *lane*. It has a *row* for
//! each register and for each word of memory, and its rows lie together.
//!
//! The pages come from the system as they are first touched, so memory that is not used costs nothing.

#![allow(unsafe_code)]

use std::{io, marker::PhantomData, ops::Range};

use memmap2::{MmapMut, MmapOptions};

pub type Row<const L: usize> = [u32; L];

pub struct Cells {
    map: MmapMut,
    pub lanes: usize,
    /// Those of one tile.
    pub rows: usize,
    pub tiles: usize,
}

impl Cells {
    pub fn new(lanes: usize, rows: usize, tiles: usize) -> io::Result<Self> {
        let map = MmapOptions::new()
            .len(size_of::<u32>() * lanes * rows * tiles)
            .no_reserve_swap()
            .map_anon()?;
        // Large pages spare the TLB. They round each tile up, so they are for few tiles only.
        #[cfg(target_os = "linux")]
        if (2..=64).contains(&tiles) {
            let _ = map.advise(memmap2::Advice::HugePage);
        }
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
    /// # Safety
    ///
    /// A tile has one view at a time. While views exist, none [fetches](View::fetch) from a row that another writes.
    #[inline(always)]
    pub unsafe fn view<const L: usize>(self, tile: usize) -> View<'a, L> {
        assert!((tile + 1) * self.tile_words <= self.length);
        View {
            all: self,
            own: self.start.wrapping_add(tile * self.tile_words).cast(),
            rows: self.tile_words / L,
        }
    }
}

/// One tile's rows, and its way to those of the others.
pub struct View<'a, const L: usize> {
    all: Shared<'a>,
    own: *mut Row<L>,
    rows: usize,
}

impl<const L: usize> View<'_, L> {
    #[inline(always)]
    pub fn row(&self, row: u32) -> &Row<L> {
        assert!((row as usize) < self.rows);
        // SAFETY: it is a row of this tile, which only this view writes.
        unsafe { &*self.own.add(row as usize) }
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: u32) -> &mut Row<L> {
        assert!((row as usize) < self.rows);
        // SAFETY: likewise; and no other view reads a row that this one writes.
        unsafe { &mut *self.own.add(row as usize) }
    }

    /// Copies from a row of any tile, starting at a [`Cells::column`], to some lanes of a row of this one.
    #[inline(always)]
    pub fn fetch(&mut self, column: usize, row: u32, to: u32, lanes: Range<usize>) {
        let (first, Shared { start, length, .. }) = (column + row as usize * L, self.all);
        assert!(first + lanes.len() <= length);
        let to = &mut self.row_mut(to)[lanes];
        // SAFETY: the words lie within the cells, and no other view writes them.
        unsafe { std::ptr::copy(start.add(first), to.as_mut_ptr(), to.len()) }
    }
}
