//! `random`, seeded as a run seeds it.

use std::{array, iter};

use rand_xoshiro::{
    Xoshiro128Plus,
    rand_core::{RngCore, SeedableRng},
};
use troop_object::Preset;
use troop_spec::Mesh;

use super::*;

const DRAWS: usize = 1 << 18;

fn state(node: u32, seed: u64) -> [u32; 4] {
    let tube = Mesh::new([2, 2, 32]).unwrap();
    array::from_fn(|word| Preset::Random(word as u8).bits(tube, node, seed))
}

fn stream(node: u32, seed: u64) -> impl Iterator<Item = f32> {
    let mut state = state(node, seed);
    iter::repeat_with(move || {
        let (mut scalar, number) = (Scalar::default(), &mut 0);
        (*number, state) = super::random(&mut scalar, state);
        assert_eq!(scalar.flags, Flags::NONE);
        real(*number)
    })
}

/// Pearson's test that pairs fill a 32 × 32 grid evenly, but not too evenly: within four standard
/// deviations. It looks at the leading bits, and then at the last.
fn assert_independent(pairs: impl Iterator<Item = (f32, f32)>) {
    let pairs: Vec<_> = pairs.take(DRAWS).collect();
    for scale in [32.0, steps::power(23)] {
        let mut cells = [[0.0; 32]; 32];
        for (x, y) in &pairs {
            cells[(x * scale) as usize % 32][(y * scale) as usize % 32] += 1.0;
        }
        let mean = pairs.len() as f64 / 1024.0;
        let deviations = cells.as_flattened().iter().map(|count| (count - mean).powi(2) / mean);
        let sigmas = (deviations.sum::<f64>() - 1023.0) / 2046f64.sqrt();
        assert!(sigmas.abs() < 4.0, "{sigmas} standard deviations at scale {scale}");
    }
}

#[test]
fn it_is_the_top_23_bits_of_xoshiro128_plus() {
    let bytes = state(5, 1).map(u32::to_le_bytes);
    let mut peer = Xoshiro128Plus::from_seed(bytes.as_flattened().try_into().unwrap());
    for number in stream(5, 1).take(DRAWS) {
        assert_eq!(number, (peer.next_u32() >> 9) as f32 / steps::power(23));
    }
}

#[test]
fn a_draw_says_nothing_of_later_ones() {
    for lag in [1, 2, 3, 4, 128] {
        assert_independent(stream(0, 0).zip(stream(0, 0).skip(lag)));
    }
}

#[test]
fn nodes_and_seeds_have_independent_streams() {
    for [(a, s), (b, t)] in
        [[(0, 0), (1, 0)], [(0, 0), (0, 1)], [(1, 0), (0, 1)], [(0, 7), (64, 7)]]
    {
        assert_independent(stream(a, s).zip(stream(b, t)));
    }
}

#[test]
fn even_the_first_draws_of_neighbours_are_independent() {
    let first = |node, seed| stream(node, seed).next().unwrap();
    let runs = || (0..).flat_map(|seed| (0..64).map(move |node| (2 * node, 2 * seed)));
    assert_independent(runs().map(|(node, seed)| (first(node, seed), first(node + 1, seed))));
    assert_independent(runs().map(|(node, seed)| (first(node, seed), first(node, seed + 1))));
}
