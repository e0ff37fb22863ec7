//! The look-up circuitry: first guesses that Newton's iteration then refines.

/// The fraction bits that a seed has; those below are zero.
pub const SEED_BITS: u32 = 7;
/// The bits of the operand that choose a table's entry.
pub const INDEX_BITS: u32 = 6;
/// The lowest of them for 1/x: the top of the fraction.
pub const RECIPROCAL_INDEX: u32 = 23 - INDEX_BITS;
/// The lowest of them for 1/√x, whose index includes the exponent's lowest bit.
pub const INVERSE_ROOT_INDEX: u32 = 24 - INDEX_BITS;
/// The exponent field of a seed for 1/x is this minus the operand's.
pub const RECIPROCAL_BIAS: u32 = 253;
/// The exponent field of a seed for 1/√x is half of this minus the operand's.
pub const INVERSE_ROOT_BIAS: u32 = 380;

/// The fraction of 2/m, for m in the middle of each 64th of [1, 2).
pub const RECIPROCALS: [u8; 1 << INDEX_BITS] = {
    let mut table = [0; 1 << INDEX_BITS];
    let mut index = 0;
    while index < table.len() {
        let middle = 129 + 2 * index; // in 128ths
        let twice = 2 * 256 * 128 / middle;
        table[index] = (twice.div_ceil(2) - 128) as u8;
        index += 1;
    }
    table
};

/// The fraction of 2/√m, for m in the middle of each 32nd of [2, 4) and then of [1, 2).
pub const INVERSE_ROOTS: [u8; 1 << INDEX_BITS] = {
    let mut table = [0; 1 << INDEX_BITS];
    let mut index = 0;
    while index < table.len() {
        let middle = (65 + 2 * (index % 32)) * (2 - index / 32); // in 64ths
        let twice = (512 * 512 * 64 / middle).isqrt();
        table[index] = (twice.div_ceil(2) - 128) as u8;
        index += 1;
    }
    table
};

#[inline]
const fn seed(exponent: u32, table: &[u8], index: u32) -> u32 {
    (exponent & 0xff) << 23 | (table[index as usize % table.len()] as u32) << (23 - SEED_BITS)
}

/// Within 1% of 1/x for 2⁻¹²⁶ ≤ |x| < 2¹²⁶. Other operands get no special care.
#[inline]
pub const fn reciprocal(x: u32) -> u32 {
    let exponent = RECIPROCAL_BIAS.wrapping_sub(x >> 23);
    x & 1 << 31 | seed(exponent, &RECIPROCALS, x >> RECIPROCAL_INDEX)
}

/// Within 1% of 1/√|x| for any normal x. Other operands get no special care.
#[inline]
pub const fn inverse_root(x: u32) -> u32 {
    seed((INVERSE_ROOT_BIAS - (x >> 23 & 0xff)) / 2, &INVERSE_ROOTS, x >> INVERSE_ROOT_INDEX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_within_a_hundredth() {
        let real = |bits| f64::from(f32::from_bits(bits));
        for x in (1 << 23..253 << 23).step_by(1 << 17).flat_map(|x| [x, x + (1 << 17) - 1]) {
            assert!((real(reciprocal(x | 1 << 31)) * real(x) + 1.0).abs() < 0.01, "{x:#x}");
            assert!((real(inverse_root(x)) * real(x).sqrt() - 1.0).abs() < 0.01, "{x:#x}");
        }
    }
}
