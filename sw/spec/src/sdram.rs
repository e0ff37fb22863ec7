//! The boards' SDRAM chips, and the timings that suit them all.
//!
//! A *beat* is one word of the data pins. Its address holds, from the low bits up, its column, its
//! bank and its row, so that a stream finds its next page in another bank. The row's bits are folded
//! into the bank too, which parts arrays that lie a power of two apart.

use std::fmt;

use crate::field::codes;

/// Every chip has four banks.
pub const BANK_BITS: u32 = 2;
/// The width of a beat's address in the largest chip.
pub const ADDRESS_BITS: u32 = 24;
/// The beats that one READ or WRITE moves.
pub const BURST: u32 = 2;
/// The most beats in one command to the controller.
pub const MAX_BEATS: u32 = 64;
/// The clocks from the controller's `take` to the beat that it takes.
pub const TAKE_LATENCY: u32 = 3;

/// The mode register: sequential bursts of [`BURST`], at [`timing::CAS_LATENCY`].
pub const MODE: u32 = timing::CAS_LATENCY << 4 | BURST.ilog2();
/// The address pin that makes PRECHARGE close every bank, and READ or WRITE close its own.
pub const ALL_BANKS: u32 = 1 << 10;
/// The bits of a row that are folded into the bank's low bit. The others go into its high bit.
pub const EVEN_BITS: u32 = 0x1555;

codes! {
    /// What RAS#, CAS# and WE# say, from the high bit down, with a one for a low level.
    Command {
        /// Nothing.
        Nop "NOP" = 0,
        /// Ends a burst.
        Stop "BURST STOP" = 1,
        /// Reads a burst from an open row.
        Read "READ" = 2,
        /// Writes one.
        Write "WRITE" = 3,
        /// Opens a row.
        Activate "ACTIVATE" = 4,
        /// Closes it.
        Precharge "PRECHARGE" = 5,
        /// Restores the next row of every bank.
        Refresh "REFRESH" = 6,
        /// Sets the mode register.
        SetMode "MODE REGISTER SET" = 7,
    }
}

/// A wire between the FPGA and the chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Line {
    /// DQ0 and up.
    Data(u32),
    /// A0 and up.
    Address(u32),
    /// BA0 or BA1.
    Bank(u32),
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Data(number) => write!(f, "DQ{number}"),
            Self::Address(number) => write!(f, "A{number}"),
            Self::Bank(number) => write!(f, "BA{number}"),
        }
    }
}

/// Where a beat lies in the chip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// Its bank.
    pub bank: u32,
    /// Its row in the bank.
    pub row: u32,
    /// Its column in the row.
    pub column: u32,
}

const fn fold(row: u32) -> u32 {
    ((row & EVEN_BITS).count_ones() % 2) | (((row & !EVEN_BITS).count_ones() % 2) << 1)
}

/// The shape of a chip of single-data-rate SDRAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chip {
    /// Its data pins: 16 or 32.
    pub data_bits: u32,
    /// The width of a row's number, which is also the count of its address pins: 11 to 13.
    pub row_bits: u32,
    /// The width of a column's number: 6 to 9.
    pub column_bits: u32,
}

impl Chip {
    /// The ULX3S's 32 MB. Boards with a larger chip have these too.
    pub const IS42S16160: Self = Self { data_bits: 16, row_bits: 13, column_bits: 9 };
    /// The Colorlight i9's 8 MB.
    pub const M12L64322: Self = Self { data_bits: 32, row_bits: 11, column_bits: 8 };

    /// The width of a beat's address.
    pub const fn address_bits(self) -> u32 {
        self.column_bits + BANK_BITS + self.row_bits
    }

    /// The beats that it holds.
    pub const fn beats(self) -> u32 {
        1 << self.address_bits()
    }

    /// The bytes that it holds.
    pub const fn bytes(self) -> u32 {
        self.beats() * (self.data_bits / 8)
    }

    /// A one for each data pin.
    pub const fn data_mask(self) -> u32 {
        u32::MAX >> (32 - self.data_bits)
    }

    /// Where the beat with this address lies.
    pub const fn place(self, address: u32) -> Place {
        let page = (address % self.beats()) >> self.column_bits;
        let row = page >> BANK_BITS;
        Place { bank: (page % 4) ^ fold(row), row, column: address % (1 << self.column_bits) }
    }

    /// The reverse.
    pub const fn address(self, Place { bank, row, column }: Place) -> u32 {
        (((row << BANK_BITS) | (bank ^ fold(row))) << self.column_bits) | column
    }

    /// Its data, address and bank lines.
    pub fn lines(self) -> impl Iterator<Item = Line> + Clone {
        let addresses = (0..self.row_bits).map(Line::Address).chain((0..BANK_BITS).map(Line::Bank));
        (0..self.data_bits).map(Line::Data).chain(addresses)
    }

    /// The REFRESH commands that reach every row once.
    pub const fn refreshes(self) -> u32 {
        if self.row_bits > 12 { 1 << self.row_bits } else { 4096 }
    }
}

/// The controller's waits, in clocks, under the data sheets' names.
pub mod timing {
    /// The fastest clock for which they are long enough.
    pub const MAX_HZ: u32 = 100_000_000;
    /// The slowest at which start-up closes each row in time.
    pub const MIN_HZ: u32 = 20_000_000;
    /// From READ to its first beat.
    pub const CAS_LATENCY: u32 = 3;
    /// From PRECHARGE to ACTIVATE or REFRESH.
    pub const RP: u32 = 3;
    /// From ACTIVATE to READ or WRITE.
    pub const RCD: u32 = 3;
    /// From ACTIVATE to PRECHARGE.
    pub const RAS: u32 = 5;
    /// From ACTIVATE to ACTIVATE in one bank.
    pub const RC: u32 = 7;
    /// From ACTIVATE to ACTIVATE in another bank.
    pub const RRD: u32 = 2;
    /// From REFRESH to any command.
    pub const RFC: u32 = 7;
    /// From the last beat written to PRECHARGE.
    pub const WR: u32 = 2;
    /// From setting the mode register to any command.
    pub const MRD: u32 = 2;
    /// The microseconds of steady clock that a chip needs before its first command.
    pub const POWER_UP_US: u32 = 200;
    /// The microseconds for which a row keeps its contents.
    pub const RETENTION_US: u32 = 64_000;
}
