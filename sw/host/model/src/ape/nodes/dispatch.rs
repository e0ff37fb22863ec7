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
        let mut interpret = |view: &mut View, steps: &[Step], pass: &[u32], first: usize| {
            view.kept.forget();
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
                Entry::Passes { pc, count, first, are_clear } => {
                    view.kept.longest = if are_clear { u32::MAX } else { 1 };
                    let native = self.natives.at(pc).expect("a translation outlasts its traces");
                    let mut done = 0;
                    let rest = |done: u32| {
                        &self.trace.addresses[first + done as usize * native.block.slots.len()..]
                    };
                    while done < count {
                        done += self.natively(view, &mut probe, native, rest(done), count - done);
                        if done < count {
                            interpret(view, &native.block.steps, rest(done), 0);
                            #[cfg(test)]
                            native.count(1, 1);
                            done += 1;
                        }
                    }
                }
            }
        }
        outcome
    }

    /// Runs passes of the trace until one needs the interpreter, and gives their number.
    fn natively(
        &self,
        view: &mut View,
        probe: &mut Probe,
        native: &Native,
        addresses: &[u32],
        count: u32,
    ) -> u32 {
        let (trapped, mut excused, mut done) = (self.care.trap_flags, Flags::NONE, 0);
        while done < count {
            let rest = |done: u32| &addresses[done as usize * native.block.slots.len()..];
            let most = if excused == Flags::NONE { count - done } else { 1 };
            // SAFETY: the addresses are those that this block's plan has made, for these nodes.
            let more = unsafe { native.run(view, rest(done), most, Watch { trapped, excused }) };
            done += more;
            excused = match excused {
                _ if more == most => Flags::NONE,
                // SAFETY: likewise.
                Flags::NONE => unsafe {
                    probe.excused(view, self.lanes, native, rest(done), trapped)
                },
                _ => break,
            };
            if more < most && excused == Flags::NONE {
                break;
            }
        }
        #[cfg(test)]
        native.count(0, done);
        done
    }
}
