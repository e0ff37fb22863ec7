//! Translated code once it is loaded, and the calls into it.

#![allow(unsafe_code)]

use std::{path::Path, sync::Arc};

use troop_spec::isa::Flags;

use super::block::{Block, Style};
use crate::ape::{hazards::Stores, nodes::View, sequencer::Sequencer};

/// The Z-CPU, as `plan.h` has it.
#[repr(C)]
struct Control {
    registers: *mut u32,
    data: *mut u32,
    stores: Stores,
    quotient: u32,
    remainder: u32,
    any: u32,
    all: u32,
    words_used: u32,
    pc: u32,
}

type Plan = unsafe extern "C" fn(&mut Control, *mut u32, u32) -> u32;
type Kernel = unsafe extern "C" fn(&mut View, *const u32, u32, u32, u32) -> u32;

/// The flags for which a kernel stops even on a node that has them, and those for which it does not on any other.
#[derive(Clone, Copy)]
pub struct Watch {
    pub trapped: Flags,
    pub excused: Flags,
}

pub struct Library {
    plans: *const Plan,
    kernels: *const Kernel,
    loaded: libloading::Library,
}

// SAFETY: the two tables are constants of the library.
unsafe impl Send for Library {}
// SAFETY: likewise.
unsafe impl Sync for Library {}

/// A block and its code.
pub struct Native {
    pub block: Arc<Block>,
    /// See [`Block::is_disjoint`].
    pub is_disjoint: bool,
    /// The spans whose stores an undone bout [leaves](Block::leaves).
    pub left: Vec<usize>,
    plan: Plan,
    kernel: Kernel,
    _loaded: Arc<libloading::Library>,
    /// The passes that the kernel has done, and those that it has handed back.
    #[cfg(test)]
    pub tally: parking_lot::Mutex<[u32; 2]>,
}

impl Library {
    /// `path` is in the cache, which only this user can write.
    pub fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: it has been compiled from a `Source`, and so has these tables and runs nothing as it is loaded.
        unsafe {
            let loaded = libloading::Library::new(path)?;
            Ok(Self { plans: *loaded.get(b"plans")?, kernels: *loaded.get(b"kernels")?, loaded })
        }
    }

    /// `blocks` and `style` are those of its source.
    pub fn natives(self, blocks: Vec<Arc<Block>>, style: Style) -> impl Iterator<Item = Native> {
        let (plans, kernels, loaded) = (self.plans, self.kernels, Arc::new(self.loaded));
        blocks.into_iter().enumerate().map(move |(at, block)| {
            // SAFETY: each table has a function for each block.
            let (plan, kernel) = unsafe { (*plans.add(at), *kernels.add(at)) };
            let own = block.style(style);
            Native {
                left: Vec::from_iter(
                    (0..block.spans.len()).filter(|&slot| block.leaves(slot, own)),
                ),
                is_disjoint: block.is_disjoint(style),
                block,
                plan,
                kernel,
                _loaded: loaded.clone(),
                #[cfg(test)]
                tally: Default::default(),
            }
        })
    }
}

impl Native {
    /// Runs the Z-CPU for at most `most` passes, writes their addresses, and gives their number.
    pub fn plan(
        &self,
        core: &mut Sequencer,
        addresses: &mut [u32],
        most: u32,
        words_used: &mut u32,
    ) -> u32 {
        assert!(most > 0 && addresses.len() >= most as usize * self.block.slots.len());
        let zcpu = &mut core.zcpu;
        let mut control = Control {
            registers: zcpu.registers.as_mut_ptr(),
            data: zcpu.data.as_mut_ptr(),
            stores: core.stores,
            quotient: zcpu.quotient,
            remainder: zcpu.remainder,
            any: core.votes.any.into(),
            all: core.votes.all.into(),
            words_used: *words_used,
            pc: core.pc,
        };
        // SAFETY: there is room for the addresses, and the code wraps its own at the size of this core's data memory.
        let passes = unsafe { (self.plan)(&mut control, addresses.as_mut_ptr(), most) };
        (zcpu.quotient, zcpu.remainder) = (control.quotient, control.remainder);
        (core.stores, core.pc, *words_used) = (control.stores, control.pc, control.words_used);
        passes
    }

    /// Runs `count` passes on a tile, and gives how many it has done. The next may then raise a flag.
    ///
    /// # Safety
    ///
    /// `addresses` are from [`plan`](Self::plan), and the tile is of the core that it was translated for.
    pub unsafe fn run(&self, tile: &mut View, addresses: &[u32], count: u32, watch: Watch) -> u32 {
        let [trapped, excused] = [watch.trapped, watch.excused].map(|it| it.0.into());
        // SAFETY: the plan has checked that each span lies within node memory.
        unsafe { (self.kernel)(tile, addresses.as_ptr(), count, trapped, excused) }
    }

    #[cfg(test)]
    pub fn count(&self, kind: usize, passes: u32) {
        self.tally.lock()[kind] += passes;
    }
}
