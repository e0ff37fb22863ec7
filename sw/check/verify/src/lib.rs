//! Random co-simulation of the RTL against the models.
//!
//! A [`Suite`] makes one self-contained case of any seed, so a seed is all that replays a failure.

pub mod aggregates;
pub mod arithmetic;
pub mod distributed;
mod fifo;
mod functions;
mod junit;
mod lattice;
mod machine;
pub mod network;
pub mod probe;
mod programs;
mod router;
mod stations;
mod suite;
mod text;
#[cfg(test)]
mod tube;
mod wapers;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use junit::junit;
pub use suite::{SUITES, Suite, Verdict};

/// The meshes of the random suites: alone, even, and with an odd ring and unequal extents.
const MESHES: [[u32; 3]; 3] = [[1, 1, 1], [2, 2, 2], [3, 2, 1]];

/// Random choices that a seed repeats on any platform.
type SeededRng = ChaCha8Rng;

fn seeded(seed: u64) -> SeededRng {
    SeededRng::seed_from_u64(seed)
}

/// One of `choices`.
fn pick<T: Clone>(rng: &mut SeededRng, choices: &[T]) -> T {
    rand::seq::IndexedRandom::choose(choices, rng).expect("there is a choice").clone()
}
