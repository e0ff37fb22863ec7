//! Finds out whether a pass raises a flag on the very nodes that lack it.
//!
//! The host has one set of flags for all lanes. So the pass is tried on a scratch tile, in which every lane that
//! does not matter is a copy of one that does.

#![allow(unsafe_code)]

use troop_spec::isa::{Flags, address};

use super::{
    WIDTHS,
    cells::{DISABLED, FLAGS, Line, MEMORY, View},
    lanes::{Row, lanes, ones},
};
use crate::ape::translator::{Native, Watch};

/// The flags that the host's own stand for.
const STICKY: [Flags; 2] = [Flags::INEXACT, Flags::UNDERFLOW];

#[derive(Default)]
pub struct Probe {
    lines: Vec<Line>,
    /// The pass's, with its spans moved close together.
    addresses: Vec<u32>,
    slots: Vec<usize>,
}

impl Probe {
    /// The flags that a kernel need not watch in this pass: some nodes may raise them, but none to which that is news.
    ///
    /// # Safety
    ///
    /// That of [`Native::run`].
    pub unsafe fn excused(
        &mut self,
        tile: &View,
        width: usize,
        native: &Native,
        pass: &[u32],
        trapped: Flags,
    ) -> Flags {
        const { assert!(matches!(WIDTHS, [4, 8, 16])) };
        let excused = match width {
            4 => Self::excused_at::<4>,
            8 => Self::excused_at::<8>,
            _ => Self::excused_at::<16>,
        };
        // SAFETY: as above.
        unsafe { excused(self, tile, native, pass, trapped) }
    }

    unsafe fn excused_at<const L: usize>(
        &mut self,
        tile: &View,
        native: &Native,
        pass: &[u32],
        trapped: Flags,
    ) -> Flags {
        let (block, mut excused) = (&native.block, Flags::NONE);
        let (flags, levels) = (tile.get::<L>(0, FLAGS), tile.get::<L>(0, DISABLED));
        for flag in STICKY.into_iter().filter(|flag| flag.0 & trapped.0 == 0) {
            let matters: Row<L> = lanes(|lane| {
                ones(flags[lane] & u32::from(flag.0) == 0 && (levels[lane] == 0 || block.nests))
            });
            if matters == [u32::MAX; L] {
                continue;
            }
            if let Some(first) = matters.iter().position(|&it| it != 0) {
                let rows = MEMORY + self.gather(native, pass);
                // SAFETY: the addresses are now all local.
                let mut scratch = unsafe { tile.scratch::<L>(&mut self.lines, rows) };
                let mut copy = |to: u32, row: &Row<L>| {
                    let kept =
                        |lane: usize| row[lane] & matters[lane] | row[first] & !matters[lane];
                    scratch.set::<L>(0, to, lanes(kept))
                };
                block.inputs.iter().for_each(|&row| copy(row, tile.get(0, row)));
                for ((span, &from), &to) in block.spans.iter().zip(pass).zip(&self.addresses) {
                    let (way, word) = address::split(from).unwrap_or_default();
                    for at in (0..span.length()).filter(|at| span.all() >> at & 1 != 0) {
                        let row = MEMORY + word + at;
                        match way {
                            Some(way) => {
                                copy(MEMORY + to + at, tile.fetch(way, 0, row, &mut [0; L]))
                            }
                            None => copy(MEMORY + to + at, tile.get(0, row)),
                        }
                    }
                }
                let watch = Watch { trapped, excused: Flags(Flags::ALL.0 & !flag.0) };
                // SAFETY: the spans lie within the scratch tile, and none is a neighbour's.
                if unsafe { native.run(&mut scratch, &self.addresses, 1, watch) } == 0 {
                    return Flags::NONE;
                }
            }
            excused = excused | flag;
        }
        excused
    }

    /// Moves the spans close together, where they overlap as they did, and gives the words that they then take.
    fn gather(&mut self, native: &Native, pass: &[u32]) -> u32 {
        let spans = &native.block.spans;
        pass[..native.block.slots.len()].clone_into(&mut self.addresses);
        self.slots.clear();
        self.slots.extend(0..spans.len());
        self.slots.sort_unstable_by_key(|&slot| pass[slot]);
        let (mut end, mut skipped) = (0, 0);
        for &slot in &self.slots {
            skipped += pass[slot].saturating_sub(end);
            end = end.max(pass[slot] + spans[slot].length());
            self.addresses[slot] = pass[slot] - skipped;
        }
        end - skipped
    }
}
