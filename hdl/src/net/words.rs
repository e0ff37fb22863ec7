//! The codes and words that net-out and net-in share.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::net_out::operation,
    net::{FIFO_WORDS, Function, Kind, header, report},
};

use crate::parts::{bundle, code, layout};

/// A number of words, up to a whole FIFO.
pub type Count = Bits<9>;

const _: () = assert!(FIFO_WORDS == 1 << 8);

code! {
    /// A signal that can be compared with a [`Kind`].
    KindCode: Kind in header::KIND
}

code! {
    /// A signal that can be compared with a [`Function`].
    FunctionCode: Function in operation::FUNCTION
}

layout! {
    /// A frame's first word.
    pub struct Header {
        destination: Bits<8> = header::DESTINATION,
        source: Bits<8> = header::SOURCE,
        kind: KindCode = header::KIND,
        sequence: Bits<4> = header::SEQUENCE,
        len: Bits<8> = header::LEN,
    }
}

layout! {
    /// The first byte of a router's answer to a turn.
    pub struct Report {
        choice: Bit = report::CHOICE,
        direction: Bits<2> = report::DIRECTION,
        blocked: Bit = report::BLOCKED,
    }
}

bundle! {
    /// The settings that net-out keeps for both halves of a station.
    pub struct Settings {
        /// The station's number.
        number: Bits<8>,
        /// The idle clocks after each byte that it sends.
        dummy_cycles: Bits<8>,
        /// The power of two for which to wait on a host.
        patience: Bits<5>,
    }
}
