//! Loops over the lanes of a row. Each has a fixed length and no branch, and becomes a few vector instructions.

/// One word of each node of a tile.
pub type Row<const L: usize> = [u32; L];

#[inline(always)]
pub fn lanes<const L: usize>(value: impl Fn(usize) -> u32) -> Row<L> {
    let mut row = [0; L];
    for (lane, cell) in row.iter_mut().enumerate() {
        *cell = value(lane);
    }
    row
}

#[inline(always)]
pub fn any<const L: usize>(holds: impl Fn(usize) -> bool) -> bool {
    let mut found = false;
    for lane in 0..L {
        found |= holds(lane);
    }
    found
}

#[inline(always)]
pub fn ones(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

#[inline(always)]
pub fn pick(condition: bool, then: u32, otherwise: u32) -> u32 {
    then & ones(condition) | otherwise & !ones(condition)
}
