//! Net-out, which makes all the traffic that starts at a station.

use crate::{
    field::{codes, fields},
    net::{FIFO_WORDS, status_fields},
};

/// What [`NO_CONFIG`] holds at power-up.
pub const CONFIG_VALUE: u32 =
    config::STAGES.put(2) | config::RETRIES.put(255) | config::PATIENCE.put(24);
/// What [`NO_STATION`] holds at power-up: a number that no circuit is routed to.
pub const STATION_VALUE: u32 = 255;
/// The least `patience`, which is enough for the longest wait that involves no host.
pub const MIN_PATIENCE: u32 = 10;

fields! {
    /// The fields of [`NO_OPERATION`].
    operation {
        /// What net-out is to do.
        FUNCTION "function" = 0..8;
        /// What the other station is to do. This and the next two matter only in a launch.
        OP "op" = 8..16;
        /// The words to read.
        LEN "len" = 16..24;
        /// The other station.
        DST "dst" = 24..32;
    }
}

fields! {
    /// The fields of [`NO_STATE`].
    state {
        /// What net-out is doing.
        PHASE "phase" = 0..3;
        /// The phase is neither `idle` nor `open`, so it takes only ABORT.
        BUSY "busy" = 3..4;
        /// The first error since the last ABORT. While there is one, the error line is high and no
        /// other function is obeyed.
        ERROR "error" = 4..8;
        /// The words that wait in `data`.
        WAITING "waiting" = 8..18;
        /// The attempts of the last leg so far.
        ATTEMPTS "attempts" = 20..29;
    }
}

fields! {
    /// The fields of [`NO_CONFIG`].
    config {
        /// The dummy cycles after each byte that this station sends.
        /// From 16, it also waits longer for a sign of life.
        DUMMY_CYCLES "dummy_cycles" = 0..8;
        /// The stages of the network, up to 4; 0 if a cable leads straight to the other
        /// station; 2 at power-up.
        STAGES "stages" = 8..11;
        /// How often a failed attempt is tried again; 255 at power-up.
        RETRIES "retries" = 16..24;
        /// Either end of a dialogue waits two to this power clocks for a host: 10 or more, and 24
        /// at power-up.
        PATIENCE "patience" = 24..29;
    }
}

codes! {
    /// What net-out is doing.
    Phase {
        /// It awaits a launch.
        Idle "idle" = 0,
        /// A dialogue awaits RESPOND, RESPONDFINAL or ENDNOW.
        Open "open" = 1,
        /// An attempt begins.
        Launching "launching" = 2,
        /// Its frame is on the way out.
        Sending "sending" = 3,
        /// It has turned, and takes the routers' reports while it waits for the reply.
        Listening "listening" = 4,
        /// The reply is on the way in.
        Receiving "receiving" = 5,
        /// It backs off before another attempt.
        Resting "resting" = 6,
        /// It tells the other station that a dialogue is over.
        Closing "closing" = 7,
    }
}

codes! {
    /// Why the error line is high.
    Cause {
        /// It is not.
        None "none" = 0,
        /// There is no such function.
        Function "function" = 1,
        /// There is no such operation, or NETOPNOTURN was given another than a ROP.
        Operation "operation" = 2,
        /// The network has no such station.
        Destination "destination" = 3,
        /// A read of no words or with no address, a write of no words, or an empty ROP.
        Length "length" = 4,
        /// An order or a word for the FIFO came while net-out was busy, or a launch or a setting
        /// while it was not idle.
        Busy "busy" = 5,
        /// RESPOND, RESPONDFINAL or ENDNOW came with no dialogue open.
        NoDialogue "no_dialogue" = 6,
        /// A word came for a full FIFO.
        Overflow "overflow" = 7,
        /// The data port was read with no word waiting.
        Underflow "underflow" = 8,
        /// The stages or the patience were out of range.
        Setting "setting" = 9,
        /// The last retry has failed.
        Unreachable "unreachable" = 10,
        /// A host, at either end of a dialogue, outlasted the patience.
        Timeout "timeout" = 11,
    }
}

crate::map::block! {
    "no" at 0xfe00_0100;
    registers {
        /// The operation word.
        NO_OPERATION "operation" = 0, WriteOnly, operation::ALL;
        /// Each read takes the next waiting word: NETOPSTAT's status words up to one without
        /// `fail`, then the reply's. Each new leg discards what is left.
        NO_DATA "data" = 1, ReadOnly;
        /// The status word of the last attempt.
        NO_STATUS "status" = 2, ReadOnly, status_fields::ALL;
        /// What net-out is doing, and what has gone wrong.
        NO_STATE "state" = 3, ReadOnly, state::ALL;
        /// 1 if the last leg was carried out and its reply came intact.
        NO_ACK "ack" = 4, ReadOnly;
        /// The settings, all at once.
        NO_CONFIG "config" = 5, ReadWrite, config::ALL;
        /// This station's number, in 8 bits; 255 at power-up.
        NO_STATION "station" = 6, ReadWrite;
        /// The clocks for which the last leg has kept net-out busy.
        NO_CLOCKS "clocks" = 7, ReadOnly;
    }
    windows {
        /// All that the last leg has queued for `data`, taken or not; the words after those mean
        /// nothing.
        NO_QUEUE "queue" = 0xfe00_0800, 2 * FIFO_WORDS, ReadOnly;
    }
}
