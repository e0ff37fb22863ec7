//! The CRC-32 of Ethernet and zlib, which guards both the serial line and the network.

/// The polynomial, lowest power in the top bit.
pub const TAPS: u32 = 0xedb8_8320;
/// What the CRC of any message followed by its own CRC comes to.
pub const RESIDUE: u32 = 0x2144_df1c;
