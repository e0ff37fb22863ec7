//! The random numbers of nodes and of sites, as the manual gives them, in the host's integers.

use rand_xoshiro::{
    SplitMix64, Xoshiro128Plus,
    rand_core::{RngCore, SeedableRng},
};

type Words = [u32; 4];

#[derive(Clone)]
pub struct Stream(Xoshiro128Plus);

impl Stream {
    pub fn new(state: Words) -> Self {
        let bytes = state.map(u32::to_le_bytes);
        Self(Xoshiro128Plus::from_seed(bytes.as_flattened().try_into().expect("16 bytes")))
    }

    pub fn draw(&mut self) -> f32 {
        (self.0.next_u32() >> 9) as f32 * f32::EPSILON
    }
}

#[derive(Clone, Copy)]
pub struct Key(Words);

impl Key {
    pub fn new(seed: u64) -> Self {
        let mix = |input| SplitMix64::seed_from_u64(input).next_u64();
        let [a, b] = [0, 1].map(|half| mix(mix(seed).wrapping_add(half)));
        Self([a, a >> 32, b, b >> 32].map(|word| word as u32))
    }

    /// What is drawn from between sweeps.
    pub fn shared(self) -> Stream {
        Stream::new(self.0)
    }

    pub fn at(self, site: [i32; 4]) -> Stream {
        Stream::new(threefry(self.0, site.map(|coordinate| (coordinate as f32).to_bits())))
    }

    /// One step of xoshiro128.
    pub fn advance(&mut self) {
        let [a, b, c, d] = self.0;
        self.0 = [a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 9, (b ^ d).rotate_left(11)];
    }
}

/// Threefry-4x32-13.
fn threefry(key: Words, mut x: Words) -> Words {
    const ROTATIONS: [[u32; 2]; 8] =
        [[10, 26], [11, 21], [13, 27], [23, 5], [6, 20], [17, 11], [25, 10], [18, 20]];
    let [a, b, c, d] = key;
    let key = [a, b, c, d, a ^ b ^ c ^ d ^ 0x1bd1_1bda];
    for round in 0..13 {
        if round % 4 == 0 {
            (0..4).for_each(|at| x[at] = x[at].wrapping_add(key[(round / 4 + at) % 5]));
            x[3] = x[3].wrapping_add(round as u32 / 4);
        }
        let (left, right) = (x[0].wrapping_add(x[1]), x[2].wrapping_add(x[3]));
        let [by_left, by_right] = ROTATIONS[round % 8];
        x = [left, x[1].rotate_left(by_left) ^ left, right, x[3].rotate_left(by_right) ^ right];
        // Odd rounds pair the words the other way.
        if round < 12 {
            x.swap(1, 3);
        }
    }
    x
}

#[test]
fn threefry_gives_the_known_answers_of_random123() {
    assert_eq!(threefry([0; 4], [0; 4]), [0x531c_7e4f, 0x3949_1ee5, 0x2c85_5a92, 0x3d6a_bf9a]);
    let key = [0xa409_3822, 0x299f_31d0, 0x082e_fa98, 0xec4e_6c89];
    let hash = threefry(key, [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344]);
    assert_eq!(hash, [0x4aa7_1d8f, 0x7347_38c2, 0x431f_c6a8, 0xae6d_ebf1]);
}
