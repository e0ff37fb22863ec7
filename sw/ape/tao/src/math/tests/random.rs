//! `random`, seeded as a run seeds it.

use std::{array, iter};

use rand_xoshiro::{
    Xoshiro128Plus,
    rand_core::{RngCore, SeedableRng},
};
use rstest::rstest;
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

/// The known answers that come with Random123, for 13 rounds.
#[rstest]
#[case([0; 4], [0; 4], [0x531c7e4f, 0x39491ee5, 0x2c855a92, 0x3d6abf9a])]
#[case([!0; 4], [!0; 4], [0xc4189358, 0x1c9cc83a, 0xd5881c67, 0x6a0a89e0])]
#[case(
    [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
    [0xa4093822, 0x299f31d0, 0x082efa98, 0xec4e6c89],
    [0x4aa71d8f, 0x734738c2, 0x431fc6a8, 0xae6debf1]
)]
fn the_hash_is_threefry(#[case] counter: [u32; 4], #[case] key: [u32; 4], #[case] hash: [u32; 4]) {
    assert_eq!(threefry(&mut Scalar::default(), key, counter), hash);
}

#[test]
fn neighbouring_sites_seeds_and_sweeps_are_independent() {
    let first = |key, site: [u32; 4]| {
        let mad = &mut Scalar::default();
        let start = threefry(mad, key, site.map(|it| (it as f32).to_bits()));
        real(super::random(mad, start).0)
    };
    let sites = || (0..1 << 16).map(|at| [0, 4, 8, 12].map(|shift| 2 * (at >> shift & 15)));
    let key = state(0, 1);
    let mut others =
        vec![(state(0, 2), [0; 4]), (super::random(&mut Scalar::default(), key).1, [0; 4])];
    others.extend((0..4).map(|axis| (key, array::from_fn(|at| u32::from(at == axis)))));
    for (other, step) in others {
        let moved = |site: [u32; 4]| array::from_fn(|at| site[at] + step[at]);
        assert_independent(sites().map(|site| (first(key, site), first(other, moved(site)))));
    }
}
