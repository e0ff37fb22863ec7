//! The log of net-out's latest attempts, which is how a board shows what a waveform would.

use crate::field::fields;

/// The attempts that it keeps: those of a noop and of the leg after it, however often both are tried.
pub const ENTRIES: u32 = 512;
/// The width of a count of clocks, which lasts six hours at 50 MHz.
pub const CLOCK_BITS: u32 = 32 + detail::CLOCKS_HIGH.width;

fields! {
    /// The fields of a word of [`LOG_DETAILS`].
    detail {
        /// The count's bits above those in `log_clocks`.
        CLOCKS_HIGH "clocks_high" = 0..8;
        /// The kind of its frame.
        KIND "kind" = 8..12;
        /// The stages that net-out was set for.
        STAGES "stages" = 12..15;
    }
}

crate::map::block! {
    "log" at 0xfe00_2000;
    registers {
        /// The attempts since power-up; it wraps. Attempt *n* is word *n* modulo 512 of each window,
        /// until 512 more have ended.
        LOG_COUNT "count" = 0, ReadOnly;
        /// The clocks since power-up.
        LOG_NOW_LOW "now_low" = 1, ReadOnly;
        /// The next 8 bits of that.
        LOG_NOW_HIGH "now_high" = 2, ReadOnly;
    }
    windows {
        /// Each attempt's status word.
        LOG_STATUSES "log_statuses" = 0xfe00_2800, ENTRIES, ReadOnly;
        /// What `now_low` held as it ended.
        LOG_CLOCKS "log_clocks" = 0xfe00_3000, ENTRIES, ReadOnly;
        /// The rest that is known of it.
        LOG_DETAILS "log_details" = 0xfe00_3800, ENTRIES, ReadOnly;
    }
}
