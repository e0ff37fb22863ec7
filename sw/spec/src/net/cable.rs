//! The times of a link between boards, each direction of which has one wire.

use std::ops::RangeInclusive;

/// The bits a second on a wire.
pub const BAUD: u32 = 6_000_000;
/// The bits' time that a sender leaves for each byte. A symbol takes 11; the rest lets a queue drain.
pub const PACE_BITS: u32 = 14;
/// After this many bits' time with nothing to send, an open circuit repeats its mark.
pub const REFRESH_BITS: u32 = 32;
/// After this many with nothing received, a circuit is closed.
pub const LAPSE_BITS: u32 = 80;
/// The clocks that can serve one: four to a bit at least, and few enough for the dummy cycles.
pub const CLOCKS_HZ: RangeInclusive<u32> = 4 * BAUD..=16 * BAUD;

/// The dummy cycles with which a station on this clock keeps that pace.
pub const fn dummy_cycles(clock_hz: u32) -> u32 {
    (PACE_BITS * clock_hz).div_ceil(BAUD) - 1
}
