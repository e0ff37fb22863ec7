//! Between the SDRAM's controller and its client, the caches.
//!
//! A *beat* is one word of the chip's data pins, in the low bits of a 32-bit signal.
//!
//! 1. A command passes on a clock with both `valid` and `accept` high. `accept` does not depend on
//!    `valid`, and stays low until `ready`. Commands are carried out in order, and more are accepted
//!    while one runs.
//! 2. `take` is high for one clock for each beat of a write. That beat must stand on `write_data`
//!    exactly [`TAKE_LATENCY`](troop_spec::sdram::TAKE_LATENCY) (three) clocks later, so a client asks only
//!    when it has all the data.
//! 3. `read_valid` is high for one clock with each beat of a read, in order. It cannot be refused.
//!    The last beats of a read may arrive after `take` has risen for a later write.
//!
//! ```text
//! clock       0   1   2   3   4
//! take        1   1   0   0   0
//! write_data  -   -   -   a   b
//! ```

use rust_hdl::prelude::*;

use crate::parts::bundle;

/// The width of a beat's address.
pub const BEAT_ADDRESS_BITS: usize = troop_spec::sdram::ADDRESS_BITS as usize;

bundle! {
    /// From the client.
    pub struct Request {
        /// A command stands.
        valid: Bit,
        /// It is a write.
        write: Bit,
        /// Its first beat, which is even. It may cross pages.
        address: Bits<BEAT_ADDRESS_BITS>,
        /// Its length, which is even: 2 to 64.
        beats: Bits<7>,
        /// The beat that `take` asked for.
        write_data: Bits<32>,
    }
}

bundle! {
    /// From the controller. Each is at most one gate from a register.
    pub struct Response {
        /// A command that stands passes on this clock.
        accept: Bit,
        /// Asks for the next beat to be written.
        take: Bit,
        /// The next beat of a read stands on `read_data`.
        read_valid: Bit,
        /// That beat. Bits beyond the chip's are zero.
        read_data: Bits<32>,
        /// Start-up has passed its test, and left every beat zero. It never falls.
        ready: Bit,
        /// Start-up has failed, and `ready` will never rise. It never falls.
        failed: Bit,
    }
}
