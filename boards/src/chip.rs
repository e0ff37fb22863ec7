//! The FPGAs that boards carry, and what they hold.

use serde::Serialize;

/// A line of FPGAs that share primitives and tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Lattice ECP5.
    Ecp5,
    /// Lattice iCE40 UltraPlus.
    Ice40,
}

/// An amount of each resource of an FPGA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Area {
    /// Four-input tables, also those that serve as carry cells or as distributed RAM.
    pub lut4: u64,
    /// Flip-flops.
    pub ff: u64,
    /// Multipliers.
    pub dsp: u64,
    /// Block RAMs.
    pub bram: u64,
}

impl Area {
    /// Each amount with the name of its resource.
    pub fn amounts(&self) -> [(&'static str, u64); 4] {
        [
            ("LUT4", self.lut4),
            ("flip-flops", self.ff),
            ("multipliers", self.dsp),
            ("block RAMs", self.bram),
        ]
    }
}

/// One FPGA in one package.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    /// The maker's name for it.
    pub name: &'static str,
    /// Its family.
    pub family: Family,
    /// The arguments that select it in nextpnr.
    pub nextpnr: &'static [&'static str],
    /// What it holds.
    pub capacity: Area,
}

impl Chip {
    /// The largest ECP5, in its slowest grade. Blocks are measured on it.
    pub const ECP5_85F: Self = Self {
        name: "LFE5U-85F-6BG381",
        family: Family::Ecp5,
        nextpnr: &["--85k", "--package", "CABGA381", "--speed", "6"],
        capacity: Area { lut4: 83_640, ff: 83_640, dsp: 156, bram: 208 },
    };

    /// The ECP5 of half that size.
    pub const ECP5_45F: Self = Self {
        name: "LFE5U-45F-6BG381",
        family: Family::Ecp5,
        nextpnr: &["--45k", "--package", "CABGA381", "--speed", "6"],
        capacity: Area { lut4: 43_848, ff: 43_848, dsp: 72, bram: 108 },
    };

    /// The largest iCE40 UltraPlus.
    pub const ICE40_UP5K: Self = Self {
        name: "iCE40UP5K-SG48",
        family: Family::Ice40,
        nextpnr: &["--up5k", "--package", "sg48"],
        capacity: Area { lut4: 5280, ff: 5280, dsp: 8, bram: 30 },
    };
}

impl Family {
    /// The bits of one block RAM.
    pub(crate) fn bram_bits(self) -> u64 {
        match self {
            Self::Ecp5 => 18 * 1024,
            Self::Ice40 => 4 * 1024,
        }
    }
}
