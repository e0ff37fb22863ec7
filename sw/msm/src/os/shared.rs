//! Memory that a forked child shares.

use std::{
    fs::File,
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    slice,
};

use bytemuck::Zeroable;
use memmap2::MmapRaw;
use troop_bus::local::memory;

/// A slice that begins as zeros, and takes room only where it is touched. It never moves.
pub struct Shared<T> {
    map: MmapRaw,
    len: usize,
    kind: PhantomData<T>,
}

impl<T: Zeroable> Shared<T> {
    pub fn new(len: usize) -> io::Result<Self> {
        Self::of(&Self::file(len)?)
    }

    /// A file without a name, for another process to map too.
    pub fn file(len: usize) -> io::Result<File> {
        memory("troop-msm", len * size_of::<T>())
    }

    pub fn of(file: &File) -> io::Result<Self> {
        MmapRaw::map_raw(file).map(|map| Self {
            len: map.len() / size_of::<T>(),
            map,
            kind: PhantomData,
        })
    }
}

impl<T> Shared<T> {
    /// The first value's, by way of no reference.
    pub fn address(&self) -> *mut T {
        self.map.as_mut_ptr().cast()
    }
}

impl<T> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping is aligned to a page and holds `len` values, which began as zeros. Other
        // processes change them only as atomics, under a lock, or in their own turn at the connection.
        unsafe { slice::from_raw_parts(self.map.as_ptr().cast(), self.len) }
    }
}

impl<T> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { slice::from_raw_parts_mut(self.map.as_mut_ptr().cast(), self.len) }
    }
}
