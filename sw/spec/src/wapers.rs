//! The WAPERS wire, and the cable that carries it between boards.
//!
//! Four open-collector *lines* each read high only while no station pulls them low. Three carry
//! barriers, in rotation: a station holds the line of its next barrier low, and *arrives* by letting
//! it go and pulling the following one. The barrier has passed when its line reads high.
//!
//! A *step* moves one bit on the fourth line, or one byte on the *bus*, in two barriers:
//!
//! ```text
//!  put and arrive │ passed │ settle │ sample │ arrive │ passed │ the next step may put
//! ```

/// The line that carries data, as a bit of the control register.
pub const DATA_LINE: u32 = 0x01;
/// The lines that carry barriers, in their order.
pub const BARRIER_LINES: [u32; 3] = [0x02, 0x04, 0x08];
/// All four.
pub const LINES: u32 = 0x0f;
/// The lines whose bit in the control register is set when they are low.
pub const INVERTED: u32 = 0x0b;
/// The most stations on a wire.
pub const MAX_STATIONS: u32 = 64;

/// The barrier line that follows `line`.
pub const fn after(line: u32) -> u32 {
    (line << 1 | line >> 2) & (LINES & !DATA_LINE)
}

/// The pins of a board's header, as its constraints name them. The first four are the lines and the
/// next eight the bus; a cable joins each of those to its namesake. The last four carry the network.
pub const HEADER: [&str; 16] = [
    "and_data",
    "barrier_2",
    "barrier_4",
    "barrier_8",
    "bus_0",
    "bus_1",
    "bus_2",
    "bus_3",
    "bus_4",
    "bus_5",
    "bus_6",
    "bus_7",
    "tx_forward",
    "tx_backward",
    "rx_forward",
    "rx_backward",
];
/// Where in [`HEADER`] the bus begins.
pub const FIRST_BUS_PIN: usize = 4;
/// Where the network's two outputs begin.
pub const FIRST_TX_PIN: usize = 12;
/// Where its two inputs do.
pub const FIRST_RX_PIN: usize = 14;

/// The pin of the other board's [`HEADER`] to which a sound cable leads from `pin`.
pub const fn mate(pin: usize) -> usize {
    if pin < FIRST_TX_PIN { pin } else { pin ^ (FIRST_TX_PIN ^ FIRST_RX_PIN) }
}
