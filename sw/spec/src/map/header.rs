//! What a board with a header says of itself. Elsewhere these read as zero.

use super::{ape, identity, net, station, wapers};

/// The bytes from a device of one of a board's stations to the same device of the next.
pub const STRIDE: u32 = 1 << 22;
/// The same for their APE cores, which take more room.
pub const CORE_STRIDE: u32 = 1 << 28;
/// Where the first station's devices begin, but for the header, which they share.
pub const DEVICES: [u32; 5] = [
    identity::BLOCK.base,
    station::BLOCK.base,
    ape::BLOCK.base,
    wapers::BLOCK.base,
    net::BLOCK.base,
];
/// The words of address space that the header takes.
pub const WORDS: u32 = 4;
/// The most stations on a board.
pub const MAX_STATIONS: u32 = 4;

super::block! {
    "header" at 0xfc00_0000;
    registers {
        /// The stations on the board.
        STATIONS "stations" = 0, ReadOnly;
        /// The dummy cycles that each of them needs while the network runs through the cable.
        DUMMY_CYCLES "dummy_cycles" = 1, ReadOnly;
        /// To test a cable. Written: bits 0 and 1 hold `tx_forward` and `tx_backward` low. Read: the
        /// levels of `rx_forward` and `rx_backward`.
        PINS "pins" = 2, ReadWrite;
    }
    windows {}
}

/// The bytes that each station has for the device at `address`.
pub const fn stride(address: u32) -> u32 {
    if address.wrapping_sub(ape::BLOCK.base) < CORE_STRIDE { CORE_STRIDE } else { STRIDE }
}

/// Where a board's bus has what its station `number` knows as `address`.
pub const fn on_board(number: u32, address: u32) -> u32 {
    address.wrapping_add(number * stride(address))
}
