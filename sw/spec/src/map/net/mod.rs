//! A station's network interface.

pub mod fifo;
pub mod log;
pub mod net_in;
pub mod net_out;

use crate::field::fields;

/// The words of address space that it takes, from its first register.
pub const WORDS: u32 = 0x1000;

fields! {
    /// The fields of [`EVENTS`].
    events {
        /// Net-out is not busy.
        READY "ready" = 0..1;
        /// Net-in holds words for the host.
        MAIL "mail" = 1..2;
        /// One of the two, so that a host can wait for both at once.
        EITHER "either" = 2..3;
    }
}

super::block! {
    "net" at 0xfe00_0000;
    registers {
        /// The identity block's hash; 0 where a station has no interface.
        MAP_HASH "map_hash" = 0, ReadOnly;
        /// What awaits the host.
        EVENTS "events" = 1, ReadOnly, events::ALL;
    }
    windows {}
}
