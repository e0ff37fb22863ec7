//! The one interpreter, compiled for each width of tile and each set of vector instructions, and run on
//! all tiles.

#![allow(unsafe_code)]

use rayon::prelude::*;

use super::{
    Outcome,
    cells::{Cells, Shared},
    tile::{self, Work},
};
use crate::Vectors;

/// The widths of a tile. The wider ones are eight vectors of AVX2 and of AVX-512, which a sum keeps in registers.
pub const WIDTHS: [usize; 3] = [8, 64, 128];

/// Runs a segment of a [`Trace`](super::trace::Trace). The outcome counts the places of the rank's nodes.
pub fn run(
    cells: &mut Cells,
    magnitudes: &mut [u8],
    work: Work,
    vectors: Vectors,
    is_shared: bool,
) -> Outcome {
    let (lanes, rows, cells) = (cells.lanes, cells.rows, cells.share());
    let vectors = vectors.usable();
    let one = |(tile, magnitudes): (usize, &mut [u8])| {
        // SAFETY: the host has these vectors. Each tile comes once, and in a segment no row is both stored
        // to and fetched by another tile.
        let outcome = unsafe {
            match lanes {
                8 => choose::<8>(vectors, cells, magnitudes, tile, work),
                64 => choose::<64>(vectors, cells, magnitudes, tile, work),
                _ => choose::<128>(vectors, cells, magnitudes, tile, work),
            }
        };
        outcome.counted_from(0, (tile * lanes) as u32)
    };
    if is_shared {
        magnitudes
            .par_chunks_mut(rows)
            .enumerate()
            .with_max_len(1)
            .map(one)
            .reduce(Outcome::default, Outcome::beside)
    } else {
        magnitudes.chunks_mut(rows).enumerate().map(one).fold(Outcome::default(), Outcome::beside)
    }
}

/// # Safety
/// As for [`Shared::view`]; and the host has the vectors.
unsafe fn choose<const L: usize>(
    vectors: Vectors,
    cells: Shared,
    magnitudes: &mut [u8],
    tile: usize,
    work: Work,
) -> Outcome {
    macro_rules! compiled {
        ($fused:literal $(, $features:literal)?) => {{
            $(#[target_feature(enable = $features)])?
            unsafe fn run<const L: usize>(cells: Shared, magnitudes: &mut [u8], tile: usize, work: Work) -> Outcome {
                // SAFETY: passed on to the caller.
                tile::run::<L, $fused>(unsafe { cells.view(tile) }, magnitudes, tile, work)
            }
            // SAFETY: passed on to the caller.
            unsafe { run::<L>(cells, magnitudes, tile, work) }
        }};
    }
    match vectors {
        #[cfg(target_arch = "x86_64")]
        Vectors::Avx512 => compiled!(true, "avx512f,avx512dq,avx512vl,avx512bw,avx2,fma"),
        #[cfg(target_arch = "x86_64")]
        Vectors::Avx2 => compiled!(true, "avx2,fma"),
        #[cfg(target_arch = "aarch64")]
        Vectors::Neon => compiled!(true, "neon"),
        _ => compiled!(false),
    }
}
