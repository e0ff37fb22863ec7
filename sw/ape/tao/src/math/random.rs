//! Random numbers: the xoshiro128+ generator, and the Threefry hash that gives each site its state.

use std::{collections::VecDeque, f32::consts::PI};

use super::{
    Builder, log, sqrt,
    steps::{FRACTION, Steps, Word, WordOf, power},
};

/// The rounds of Threefry-4x32. Salmon and others (SC11) found that 12 pass all of TestU01's BigCrush.
const ROUNDS: usize = 13;
/// The rotations of a round's two mixes.
const ROTATIONS: [[u32; 2]; 8] =
    [[10, 26], [11, 21], [13, 27], [23, 5], [6, 20], [17, 11], [25, 10], [18, 20]];
/// With the key's four words, it makes a fifth.
const KEY_PARITY: u32 = 0x1bd1_1bda;
/// (sin πv) / v in v²: minimax for |v| ≤ ½.
const SINE: [f32; 5] = [PI, -5.1677203, 2.550259, -0.599367, 0.079694636];

/// A multiple of 2⁻²³ in [0, 1), and the next state. Any state but all zeros has period 2¹²⁸ − 1.
pub fn random<B: Builder>(b: &mut B, state: [B::Value; 4]) -> (B::Value, [B::Value; 4]) {
    let [s0, s1, s2, s3] = state.map(Word);
    // The sum's lowest bits are the generator's weak ones, and are dropped.
    let sum = b.and_sum(s0, u32::MAX, s3);
    let from_one_to_two = b.and_xor_23(sum, FRACTION, 1.0);
    let uniform = b.sub(from_one_to_two, 1.0);

    let even = b.and_xor(s0, u32::MAX, s2);
    let odd = b.and_xor(s1, u32::MAX, s3);
    let next = [
        b.and_xor(s0, u32::MAX, odd),
        b.and_xor(s1, u32::MAX, even),
        b.and_xor_9(s1, u32::MAX << 9, even),
        b.and_xor_11(odd, u32::MAX, 0.0),
    ];
    (uniform.0, next.map(|word| word.0))
}

/// A standard normal number from two draws of [`random`], by Box and Muller's method. Each is moved
/// to the middle of its step, so that the result is finite and either sign is as likely.
pub fn gaussian<B: Builder>(b: &mut B, first: B::Value, second: B::Value) -> B::Value {
    let inside = b.add(Word(first), power(-24));
    let logarithm = Word(log(b, inside.0));
    let square = b.mul(logarithm, -2.0);
    let radius = Word(sqrt(b, square.0, false));

    let v = b.sub(Word(second), 0.5 - power(-24));
    let square = b.mul(v, v);
    let fourth = b.mul(square, square);
    let series = b.polynomial(square, fourth, &SINE[1..]);
    let series = b.mul_add(square, series, SINE[0]);
    let sine = b.mul(v, series);
    b.mul(radius, sine).0
}

/// Threefry-4x32 of a counter.
pub fn threefry<B: Builder>(
    b: &mut B,
    key: [B::Value; 4],
    counter: [B::Value; 4],
) -> [B::Value; 4] {
    let [k0, k1, k2, k3] = key.map(Word);
    let parity = Word(b.constant(KEY_PARITY));
    let k4 = [k0, k1, k2, k3].into_iter().fold(parity, |all, word| b.and_xor(word, u32::MAX, all));
    let (key, mut x) = ([k0, k1, k2, k3, k4], counter.map(Word));
    for round in 0..ROUNDS {
        if round % 4 == 0 {
            let turn = round / 4;
            for (at, word) in x.iter_mut().enumerate() {
                let mut subkey = key[(turn + at) % 5];
                if at == 3 && turn > 0 {
                    subkey = b.and_sum(subkey, u32::MAX, turn as u32);
                }
                *word = b.and_sum(*word, u32::MAX, subkey);
            }
        }
        let pairs = [[(0, 1), (2, 3)], [(0, 3), (2, 1)]][round % 2];
        for ((sum, other), by) in pairs.into_iter().zip(ROTATIONS[round % 8]) {
            x[sum] = b.and_sum(x[sum], u32::MAX, x[other]);
            x[other] = rotate_xor(b, x[other], by, x[sum]);
        }
    }
    x.map(|word| word.0)
}

/// (x rotated left) xor `with`, in the fewest of the MAD's rotations, which are by 9, 11 and 23.
fn rotate_xor<B: Builder>(b: &mut B, x: WordOf<B>, by: u32, with: WordOf<B>) -> WordOf<B> {
    let mut ways = VecDeque::from([Vec::new()]);
    while ways[0].iter().sum::<u32>() % 32 != by {
        let way = ways.pop_front().unwrap_or_default();
        let longer = [9, 11, 23].into_iter().filter(|step| way.last() <= Some(step));
        ways.extend(longer.map(|step| [&way[..], &[step]].concat()));
    }
    let zero = Word(b.constant(0));
    ways[0].iter().enumerate().fold(x, |x, (at, step)| {
        let with = if at + 1 == ways[0].len() { with } else { zero };
        match step {
            9 => b.and_xor_9(x, u32::MAX, with),
            11 => b.and_xor_11(x, u32::MAX, with),
            _ => b.and_xor_23(x, u32::MAX, with),
        }
    })
}
