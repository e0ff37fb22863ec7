//! Calls into a design's library, whose other side is `library/lib.rs`.

#![allow(unsafe_code, reason = "a simulation is foreign code, loaded at run time")]

use std::{
    ffi::{c_int, c_void},
    mem::ManuallyDrop,
    os::fd::RawFd,
    path::Path,
};

use libloading::Library;

use crate::{Error, Result};

type Handle = *mut c_void;

/// One running copy of a design.
pub struct Instance {
    handle: Handle,
    /// Where each port lives, and its width.
    ports: Vec<(*mut c_void, usize)>,
    delete: unsafe extern "C" fn(Handle),
    settle: unsafe extern "C" fn(Handle),
    tick: unsafe extern "C" fn(Handle, *mut u8, u64),
    open: unsafe extern "C" fn(Handle, c_int),
    record: unsafe extern "C" fn(Handle, bool),
}

// SAFETY: each instance has its own Verilator context, which every call makes the thread's own.
unsafe impl Send for Instance {}

impl Instance {
    /// `path` is a library from the cache, and `widths` are those of the ports that it was built with.
    pub fn load(path: &Path, widths: impl Iterator<Item = usize>) -> Result<Self> {
        // SAFETY: the cache's key covers the library's source, so it has these functions with these
        // types. It is never unloaded, since Verilator leaves destructors with every thread.
        let load = || unsafe {
            let library = ManuallyDrop::new(Library::new(path)?);
            let new = library.get::<unsafe extern "C" fn() -> Handle>(b"troop_new")?;
            let port =
                library.get::<unsafe extern "C" fn(Handle, usize) -> Handle>(b"troop_port")?;
            let handle = new();
            Ok(Self {
                handle,
                ports: widths
                    .enumerate()
                    .map(|(index, width)| (port(handle, index), width))
                    .collect(),
                delete: *library.get(b"troop_delete")?,
                settle: *library.get(b"troop_settle")?,
                tick: *library.get(b"troop_tick")?,
                open: *library.get(b"troop_open")?,
                record: *library.get(b"troop_record")?,
            })
        };
        load().map_err(|cause: libloading::Error| {
            Error::Cache(format!("cannot load a simulator: {cause}"))
        })
    }

    /// Word `index` of a port: the whole of one up to 64 bits wide, and else 32 bits of it.
    #[inline]
    pub fn get(&self, port: usize, index: usize) -> u64 {
        let (place, width) = self.ports[port];
        // SAFETY: Verilator keeps a port in the smallest of these types that holds it, or in an array
        // of `u32`, for as long as the instance lives.
        unsafe {
            match width {
                ..=8 => (*place.cast::<u8>()).into(),
                9..=16 => (*place.cast::<u16>()).into(),
                33..=64 => *place.cast::<u64>(),
                _ => (*place.cast::<u32>().add(index.min((width - 1) / 32))).into(),
            }
        }
    }

    /// Sets what [`get`](Self::get) reads. Verilator trusts the bits above a port's width to be zero.
    #[inline]
    pub fn set(&mut self, port: usize, index: usize, value: u64) {
        let (place, width) = self.ports[port];
        let index = if width > 64 { index.min((width - 1) / 32) } else { 0 };
        let value = value & (u64::MAX >> (64 - (width - 32 * index).min(64)));
        // SAFETY: as in `get`.
        unsafe {
            match width {
                ..=8 => *place.cast() = value as u8,
                9..=16 => *place.cast() = value as u16,
                33..=64 => *place.cast() = value,
                _ => *place.cast::<u32>().add(index) = value as u32,
            }
        }
    }

    pub fn settle(&mut self) {
        // SAFETY: the handle is live, and ours alone.
        unsafe { (self.settle)(self.handle) }
    }

    #[inline]
    pub fn tick(&mut self, clock: Option<usize>, clocks: u64) {
        let mut unconnected = 0;
        let clock = clock.map_or(&raw mut unconnected, |port| self.ports[port].0.cast());
        // SAFETY: as in `settle`; and every port has at least one byte.
        unsafe { (self.tick)(self.handle, clock, clocks) }
    }

    /// Has a build that traces write VCD to `descriptor`, until the instance is dropped.
    pub fn record(&mut self, descriptor: RawFd) {
        // SAFETY: as in `settle`.
        unsafe {
            (self.open)(self.handle, descriptor);
            (self.record)(self.handle, true);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: as in `settle`; and nothing uses the handle or the ports again.
        unsafe { (self.delete)(self.handle) }
    }
}
