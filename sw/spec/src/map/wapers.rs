//! A station's WAPERS port: the three registers of a PC's parallel port, and an engine.
//! [`crate::wapers`] describes the wire.

use crate::{
    field::{codes, fields},
    wapers::{INVERTED, LINES},
};

/// The words of address space that it takes, from its first register.
pub const WORDS: u32 = 2 * ORDERS.words;
/// What [`STATUS`] holds: the five inputs of a PC's port, with nothing driving them.
pub const STATUS_VALUE: u32 = 0x78;

/// What [`SETTLE`] holds at power-up. On a real wire, data may lag behind a barrier line by a microsecond.
pub const fn settle_value(clock_hz: u32) -> u32 {
    if clock_hz == 0 { 2 } else { clock_hz.div_ceil(1_000_000) }
}

fields! {
    /// The fields of [`CONTROL`].
    control {
        /// The data line; 1 is low.
        AND_DATA "and_data" = 0..1;
        /// A barrier line; 1 is low.
        BARRIER_2 "barrier_2" = 1..2;
        /// A barrier line; 0 is low.
        BARRIER_4 "barrier_4" = 2..3;
        /// A barrier line; 1 is low.
        BARRIER_8 "barrier_8" = 3..4;
        /// The bus is not driven. Writing 1 also clears `guarded`.
        RELEASE "release" = 5..6;
    }
}

fields! {
    /// The fields of [`STATE`].
    state {
        /// The engine is at work.
        BUSY "busy" = 0..1;
        /// The AND of the flags, if the last order had one.
        FLAG "flag" = 1..2;
        /// The bus read back otherwise than it was driven. The guard has let it go, and keeps it so;
        /// the engine goes on.
        GUARDED "guarded" = 2..3;
        /// An order came while the engine was busy, and was dropped. Writing `control` clears it.
        OVERRUN "overrun" = 3..4;
    }
}

fields! {
    /// The fields of an order, which is the number of a word of [`ORDERS`].
    order {
        /// The bits or bytes to move, from the top of the operand. With none, and no flag, the order
        /// is a bare barrier.
        STEPS "steps" = 0..6;
        /// What a step is.
        KIND "kind" = 6..8;
        /// One more bit goes first, on the data line.
        FLAGGED "flagged" = 8..9;
        /// That bit.
        FLAG "flag" = 9..10;
    }
}

codes! {
    /// What the steps of an order are.
    Kind {
        /// Each bit is the AND of the stations' bits.
        And "and" = 0,
        /// The same, but a station that is outbid sends ones from then on, which leaves the least word.
        Least "least" = 1,
        /// A barrier, so that the last speaker has let go; then bytes from the bus.
        Hear "hear" = 2,
        /// The same, and this station drives them.
        Say "say" = 3,
    }
}

super::block! {
    "wapers" at 0xfd00_0000;
    registers {
        /// Written: the byte to drive. Read: the bus.
        DATA "data" = 0, ReadWrite;
        /// Always 0x78. WAPERS does not use a port's five inputs.
        STATUS "status" = 1, ReadOnly;
        /// Written: which lines to pull low; it also stops the engine. Read: the lines as they are.
        /// At power-up all are let go, and so is the bus.
        CONTROL "control" = 2, ReadWrite, control::ALL;
        /// The identity block's hash, for a port that is used without one; 0 where a station has no port.
        MAP_HASH "map_hash" = 3, ReadOnly;
        /// How the engine stands.
        STATE "state" = 4, ReadOnly, state::ALL;
        /// The operand, shifted up by what the steps have brought.
        RESULT "result" = 5, ReadOnly;
        /// The clocks, up to 255, by which data may lag behind a barrier line or the bus behind its driver.
        SETTLE "settle" = 6, ReadWrite;
    }
    windows {
        /// Writing an operand to the word whose number is an order starts the engine.
        ORDERS "wapers_orders" = 0xfd00_1000, 1 << 10, WriteOnly;
    }
}

/// What to write to [`CONTROL`] to pull these lines low and let the others go; the bus too, unless the
/// port `speaks`.
pub const fn pulling(lines: u32, speaks: bool) -> u32 {
    (lines ^ !INVERTED) & LINES | control::RELEASE.put(!speaks as u32)
}

/// The levels of the lines, in a word read from [`CONTROL`].
pub const fn levels(control: u32) -> u32 {
    (control ^ INVERTED) & LINES
}
