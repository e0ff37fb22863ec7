//! Net-out's FIFO. An operation that sends its words leaves it empty, and may rewind it any number
//! of times before that.

use crate::field::fields;

fields! {
    /// The fields of [`FIFO_CONTROL`].
    control {
        /// Written: empties it.
        RESET "reset" = 0..1;
        /// Written: brings back the words last sent, to send them again.
        RETRANSMIT "retransmit" = 1..2;
        /// It holds no word.
        EMPTY "empty" = 2..3;
        /// It holds more than half of what it can.
        HALF_FULL "half_full" = 3..4;
        /// It can take no more.
        FULL "full" = 4..5;
        /// The words that it holds.
        COUNT "count" = 16..25;
    }
}

crate::map::block! {
    "fifo" at 0xfe00_0120;
    registers {
        /// Adds a word.
        FIFO_DATA "data" = 0, WriteOnly;
        /// Its two commands, and its flags.
        FIFO_CONTROL "control" = 1, ReadWrite, control::ALL;
    }
    windows {}
}
