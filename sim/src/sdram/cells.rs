//! What a chip holds. A row takes up memory only once it has been opened.

use troop_spec::sdram::{Chip, Place};

/// Bits that mean nothing, and are the same in every run.
pub struct Noise(u64);

impl Default for Noise {
    fn default() -> Self {
        Self(0x9e37_79b9_7f4a_7c15)
    }
}

impl Noise {
    #[inline]
    pub fn beat(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 32) as u32
    }
}

struct Row {
    beats: Box<[u32]>,
    /// The clock at which it was last opened or refreshed.
    restored: i64,
}

pub struct Cells {
    chip: Chip,
    rows: Vec<Option<Row>>,
    pub noise: Noise,
    /// A row that has not been touched holds zeros, not noise.
    pub cleared: bool,
}

impl Cells {
    pub fn new(chip: Chip) -> Self {
        let rows = (0..4 << chip.row_bits).map(|_| None).collect();
        Self { chip, rows, noise: Noise::default(), cleared: false }
    }

    #[inline]
    pub fn beat(&mut self, Place { bank, row, column }: Place, now: i64) -> &mut u32 {
        let row = self.rows[(4 * row + bank) as usize].get_or_insert_with(|| {
            let mask = if self.cleared { 0 } else { self.chip.data_mask() };
            let beats = (0..1 << self.chip.column_bits).map(|_| self.noise.beat() & mask).collect();
            Row { beats, restored: now }
        });
        &mut row.beats[column as usize]
    }

    /// Opens or refreshes a row, and says whether that came too late to keep it.
    pub fn restore(&mut self, bank: u32, row: u32, now: i64, retention: i64) -> bool {
        let Some(Some(held)) = self.rows.get_mut((4 * row + bank) as usize) else { return false };
        let faded = now - std::mem::replace(&mut held.restored, now) > retention;
        if faded {
            self.spoil(bank, row);
        }
        faded
    }

    pub fn spoil(&mut self, bank: u32, row: u32) {
        if let Some(row) = &mut self.rows[(4 * row + bank) as usize] {
            row.beats.fill_with(|| self.noise.beat() & self.chip.data_mask());
        }
    }
}
