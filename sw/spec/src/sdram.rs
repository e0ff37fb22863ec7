//! The boards' SDRAM chips, and the timings that suit them all.
//!
//! A *beat* is one word of the data pins. Its address holds, from the low bits up, its column, its
//! bank and its row, so that a stream finds its next page in another bank.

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

/// The shape of a chip of single-data-rate SDRAM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chip {
    /// Its data pins: 16 or 32.
    pub data_bits: u32,
    /// The width of a row's number, which is also the count of its address pins: 11 to 13.
    pub row_bits: u32,
    /// The width of a column's number: 9 at most.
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

    /// The REFRESH commands that reach every row once.
    pub const fn refreshes(self) -> u32 {
        if self.row_bits > 12 { 1 << self.row_bits } else { 4096 }
    }
}

/// The controller's waits, in clocks, under the data sheets' names.
pub mod timing {
    /// The fastest clock for which they are long enough.
    pub const MAX_HZ: u32 = 100_000_000;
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
