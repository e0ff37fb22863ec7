//! Runs a segment on all tiles: in translated code where there is any, and else in the interpreter, which is
//! compiled for each width of tile and each set of vector instructions.

#![allow(unsafe_code)]

use rayon::prelude::*;

use super::{
    Outcome,
    cells::{Cells, View},
    routes::Routes,
    tile::{self, Care},
    trace::{Entry, Step, Trace},
};
use crate::{Vectors, ape::translator::Natives};

/// The widths of a tile: one vector of NEON, of AVX2 and of AVX-512.
pub const WIDTHS: [usize; 3] = [4, 8, 16];

/// One that this host can run.
#[derive(Clone, Copy)]
pub struct Interpreter(unsafe fn(&mut View, &[Step], &[u32], Care) -> Outcome);

impl Interpreter {
    pub fn new(vectors: Vectors, lanes: usize) -> Self {
        macro_rules! compiled {
            ($fused:literal $(, $features:literal)?) => {{
                $(#[target_feature(enable = $features)])?
                unsafe fn run<const L: usize>(cells: &mut View, steps: &[Step], pass: &[u32], care: Care) -> Outcome {
                    tile::interpret::<L, $fused>(cells, steps, pass, care)
                }
                match lanes {
                    4 => Self(run::<4>),
                    8 => Self(run::<8>),
                    _ => Self(run::<16>),
                }
            }};
        }
        match vectors.usable() {
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx512 => compiled!(true, "avx512f,avx512dq,avx512vl,avx512bw,avx2,fma"),
            #[cfg(target_arch = "x86_64")]
            Vectors::Avx2 => compiled!(true, "avx2,fma"),
            #[cfg(target_arch = "aarch64")]
            Vectors::Neon => compiled!(true, "neon"),
            _ => compiled!(false),
        }
    }
}

/// What all tiles share for a segment.
pub struct Work<'a> {
    pub trace: &'a Trace,
    pub entries: &'a [Entry],
    pub natives: &'a Natives,
    pub interpreter: Interpreter,
    pub care: Care,
}

impl Work<'_> {
    /// The outcome counts the places of the rank's nodes.
    pub fn run(&self, cells: &mut Cells, routes: &Routes, is_shared: bool) -> Outcome {
        let (layout, cells) = (cells.layout, cells.share());
        let one = |tile: usize| {
            // SAFETY: each tile comes once, and in a segment no row is both stored to and fetched by another tile.
            let mut view = unsafe { cells.view(layout.column(tile), &routes.tiles[tile]) };
            self.on_tile(&mut view).renumbered(0, |lane| layout.place(tile, lane as usize) as u32)
        };
        match is_shared {
            true => {
                (0..layout.tiles).into_par_iter().map(one).reduce(Outcome::default, Outcome::beside)
            }
            false => (0..layout.tiles).map(one).fold(Outcome::default(), Outcome::beside),
        }
    }

    fn on_tile(&self, view: &mut View) -> Outcome {
        let mut outcome = Outcome::default();
        let mut interpret = |view: &mut View, steps: &[Step], pass: &[u32], first: usize| {
            // SAFETY: the host has the interpreter's vectors.
            let own = unsafe { self.interpreter.0(view, steps, pass, self.care) };
            if own.faults != [None; 2] {
                outcome = outcome.beside(own.renumbered(first as u32, |lane| lane));
            }
        };
        for entry in self.entries {
            match *entry {
                Entry::Steps(ref steps) => {
                    interpret(view, &self.trace.steps[steps.clone()], &[], steps.start)
                }
                Entry::Passes { pc, mut count, first } => {
                    let native = self.natives.at(pc).expect("a translation outlasts its traces");
                    let (mut rest, slots) =
                        (&self.trace.addresses[first..], native.block.slots.len());
                    while count > 0 {
                        // SAFETY: the addresses are those that this block's plan has made, for these nodes.
                        let mut done =
                            unsafe { native.run(view, rest, count, self.care.trap_flags) };
                        if done < count {
                            interpret(view, &native.block.steps, &rest[done as usize * slots..], 0);
                            done += 1;
                        }
                        (rest, count) = (&rest[done as usize * slots..], count - done);
                    }
                }
            }
        }
        outcome
    }
}
