//! What a board with a header says of itself. Elsewhere these read as zero.

/// The addresses of a board's station *n* are *n* times this beyond those of its first.
pub const STRIDE: u32 = 1 << 22;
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
