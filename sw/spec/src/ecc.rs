//! The code that guards node memory: 32 data bits and 7 check bits.
//!
//! It is a Hsiao code. Each data bit feeds three check bits, a different three for each, so one
//! wrong bit gives a syndrome of odd weight that names it, and two give a non-zero even one.

/// The check bits of a word.
pub const CHECK_BITS: usize = 7;

/// For each data bit, the check bits that it feeds.
///
/// Of the 35 ways to choose three of seven, the three left out are chosen so that no check bit
/// takes more than 14 inputs: with the stored bit, two levels of 4-input tables.
pub const COLUMNS: [u8; 32] = {
    let mut columns = [0; 32];
    let (mut found, mut candidate) = (0, 0u8);
    while found < columns.len() {
        let left_out = matches!(candidate, 0b000_0111 | 0b011_1000 | 0b100_1001);
        if candidate.count_ones() == 3 && !left_out {
            columns[found] = candidate;
            found += 1;
        }
        candidate += 1;
    }
    columns
};

/// For each check bit, the data bits whose parity it is.
pub const ROWS: [u32; CHECK_BITS] = {
    let mut rows = [0; CHECK_BITS];
    let mut cell = 0;
    while cell < 32 * CHECK_BITS {
        let (row, column) = (cell / 32, cell % 32);
        rows[row] |= ((COLUMNS[column] >> row) as u32 & 1) << column;
        cell += 1;
    }
    rows
};

/// The check bits that go with `data`. Those of zero are zero.
pub fn check_bits(data: u32) -> u8 {
    ROWS.iter().rev().fold(0, |bits, row| bits << 1 | ((data & row).count_ones() & 1) as u8)
}

/// What a stored word turns out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    /// It is as it was written.
    Sound,
    /// One bit was wrong, and has been put right.
    Corrected,
    /// Two bits were wrong; the data is of no use.
    Lost,
}

/// The data of a stored word, corrected where it can be.
///
/// A data bit is flipped when its three check bits all disagree, which is all that the hardware
/// looks at. Three or more wrong bits may be taken for one.
pub fn decode(data: u32, check: u8) -> (u32, Health) {
    let syndrome = check_bits(data) ^ check;
    let health = match syndrome.count_ones() {
        0 => return (data, Health::Sound),
        weight if weight % 2 == 0 => Health::Lost,
        _ => Health::Corrected,
    };
    let flips = COLUMNS.iter().rev().map(|&column| u32::from(syndrome & column == column));
    (data ^ flips.fold(0, |all, flip| all << 1 | flip), health)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corrects_every_single_error_and_detects_every_double_one() {
        let data = 0xdead_beef;
        let read = |flips: u64| decode(data ^ flips as u32, check_bits(data) ^ (flips >> 32) as u8);
        assert_eq!(read(0), (data, Health::Sound));
        for first in 0..39 {
            assert_eq!(read(1 << first), (data, Health::Corrected));
            for second in 0..first {
                assert_eq!(read(1 << first | 1 << second).1, Health::Lost);
            }
        }
    }

    #[test]
    fn rows_are_balanced() {
        assert!(ROWS.iter().all(|row| row.count_ones() <= 14));
    }
}
