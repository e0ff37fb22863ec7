//! Runs a segment on all tiles: in translated code where there is any, and else in the interpreter, which is
//! compiled for each width of tile and each set of vector instructions.

#![allow(unsafe_code)]

use parking_lot::Mutex;
use troop_spec::isa::Flags;

use super::{
    Outcome,
    cells::{Cells, View},
    probe::Probe,
    routes::Routes,
    tile::{self, Care},
    trace::{Entry, Step, Trace},
};
use crate::{
    Vectors,
    ape::{
        translator::{Native, Natives, Watch},
        workers::Workers,
    },
};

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
    pub lanes: usize,
    pub care: Care,
}

impl Work<'_> {
    /// The outcome counts the places of the rank's nodes.
    pub fn run(&self, cells: &mut Cells, routes: &Routes, workers: Option<&Workers>) -> Outcome {
        let (layout, cells, all) = (cells.layout, cells.share(), Mutex::new(Outcome::default()));
        let one = |tile: usize| {
            // SAFETY: each tile comes once, and in a segment no row is both stored to and fetched by another tile.
            let mut view = unsafe { cells.view(layout.column(tile), &routes.tiles[tile]) };
            let own = self.on_tile(&mut view);
            if own.faults != [None; 2] {
                let mut all = all.lock();
                *all =
                    all.beside(own.renumbered(0, |lane| layout.place(tile, lane as usize) as u32));
            }
        };
        match workers {
            Some(workers) => workers.for_each(layout.tiles, one),
            None => (0..layout.tiles).for_each(one),
        }
        all.into_inner()
    }

    fn on_tile(&self, view: &mut View) -> Outcome {
        let (mut outcome, mut probe) = (Outcome::default(), Probe::default());
        let watch = Watch { trapped: self.care.trap_flags, excused: Flags::NONE };
        for entry in self.entries {
            match *entry {
                Entry::Steps(ref steps) => {
                    let own = self.interpret(view, &self.trace.steps[steps.clone()], &[]);
                    if own.faults != [None; 2] {
                        outcome = outcome.beside(own.renumbered(steps.start as u32, |lane| lane));
                    }
                }
                Entry::Passes { pc, mut count, mut first, are_clear } => {
                    let native = self.natives.at(pc).expect("a translation outlasts its traces");
                    view.kept.longest = if are_clear { u32::MAX } else { 1 };
                    loop {
                        let rest = &self.trace.addresses[first..];
                        // SAFETY: the addresses are those that this block's plan has made, for these nodes.
                        let done = unsafe { native.run(view, rest, count, watch) };
                        #[cfg(test)]
                        native.count(0, done);
                        if done == count {
                            break;
                        }
                        let slots = native.block.slots.len();
                        let pass = &rest[done as usize * slots..];
                        outcome = outcome.beside(self.unusual(view, &mut probe, native, pass));
                        (first, count) = (first + (done as usize + 1) * slots, count - done - 1);
                    }
                }
            }
        }
        outcome
    }

    fn interpret(&self, view: &mut View, steps: &[Step], pass: &[u32]) -> Outcome {
        view.kept.forget();
        // SAFETY: the host has the interpreter's vectors.
        unsafe { self.interpreter.0(view, steps, pass, self.care) }
    }

    /// Runs a pass of the trace that its kernel has stopped at.
    #[cold]
    fn unusual(
        &self,
        view: &mut View,
        probe: &mut Probe,
        native: &Native,
        pass: &[u32],
    ) -> Outcome {
        let trapped = self.care.trap_flags;
        // SAFETY: as for the kernel's first try.
        let is_done = unsafe {
            let excused = probe.excused(view, self.lanes, native, pass, trapped);
            excused != Flags::NONE && native.run(view, pass, 1, Watch { trapped, excused }) == 1
        };
        #[cfg(test)]
        native.count(usize::from(!is_done), 1);
        if is_done { Outcome::default() } else { self.interpret(view, &native.block.steps, pass) }
    }
}
