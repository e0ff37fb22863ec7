//! Random numbers, by the xoshiro128+ generator.

use super::{
    Builder,
    steps::{FRACTION, Steps, Word},
};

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
