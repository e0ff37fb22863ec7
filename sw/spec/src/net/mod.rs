//! The RN1 network: what travels on a link, how routers are wired, and the status word.
//!
//! The paper's tables are lost, so every encoding here is this project's own.
//!
//! A *leg* is a frame one way, a turn, and a frame back. An *attempt* is one try at a leg.
//!
//! ```text
//!  forward    header  body …  CRC  turn  hold  ·  ·  ·  ·  ·  ·  ·  ·  ·  ·  ·  ·  ·  idle
//!  backward                              a report a stage   start  header  body …  CRC  end
//! ```
//!
//! Words travel top byte first, so the first byte of a circuit is its destination, which routes it.
//! The CRC is zlib's, over header and body, low byte first.

pub mod cable;
mod status;
mod topology;

pub use status::{Outcome, Status, status_fields};
pub use topology::{Router, Socket, Topology, TopologyError};

use crate::field::{codes, fields};

/// The bits of a *symbol*, which is what a link carries each way in one clock: a byte and [`DATA`].
pub const SYMBOL_BITS: usize = 9;
/// The control bit. With it the byte is data; without, a [`Mark`].
pub const DATA: u32 = 1 << 8;

/// The most stages that a destination byte can route.
pub const MAX_STAGES: u32 = 4;
/// The ports of a station, each way.
pub const PORTS: usize = 2;
/// The ports of a router, each way.
pub const ROUTER_PORTS: usize = 8;
/// The words of net-out's FIFO, and so of the longest body.
pub const FIFO_WORDS: u32 = 256;
/// The clocks without a sign of life after which either end gives up on a frame.
pub const SILENCE: u32 = 32;
/// What takes its place from [`SLOW_DUMMY_CYCLES`].
pub const SLOW_SILENCE: u32 = 2048;
/// The fewest dummy cycles that stand for a slow link.
pub const SLOW_DUMMY_CYCLES: u32 = 16;

codes! {
    /// The symbols that are not data. Any two differ in four bits or more.
    Mark {
        /// No circuit. Two in a row close one, so that no single flipped bit does.
        Idle "idle" = 0x00,
        /// A frame follows, on a circuit that is open already.
        Start "start" = 0x0f,
        /// The caller has finished with a dialogue, so its last answer need not be kept.
        Done "done" = 0x33,
        /// Nothing, but the circuit stays: a dummy cycle.
        Hold "hold" = 0x55,
        /// Net-in has had a damaged frame.
        Corrupt "corrupt" = 0xaa,
        /// Net-in cannot take the frame now.
        Busy "busy" = 0xcc,
        /// The frame ends, and wants no reply.
        End "end" = 0xf0,
        /// The frame ends, and the other side is to speak.
        Turn "turn" = 0xff,
    }
}

codes! {
    /// What net-out is to do. The last four are also net-in's commands.
    Function {
        /// Launches an operation.
        NetOp "NETOP" = 1,
        /// The same, and queues a status word for each attempt, those of later legs too.
        NetOpStat "NETOPSTAT" = 2,
        /// Sends a ROP once, with no turn: nothing tells whether it arrived.
        NetOpNoTurn "NETOPNOTURN" = 3,
        /// Closes a dialogue without further words.
        EndNow "ENDNOW" = 4,
        /// Sends words in a dialogue, and turns it again.
        Respond "RESPOND" = 5,
        /// Sends words in a dialogue, and closes it.
        RespondFinal "RESPONDFINAL" = 6,
        /// Drops whatever is under way, and clears the error.
        Abort "ABORT" = 7,
    }
}

codes! {
    /// What the other station is to do.
    Operation {
        /// Acknowledge, and no more.
        Noop "noop" = 0,
        /// Count a reset for its host, and drop a dialogue that awaits its caller.
        Reset "reset" = 1,
        /// Send `len` words of station memory, from the word whose number is in the FIFO.
        Read "read" = 2,
        /// Write station memory. The FIFO holds the first word's number, then the words.
        Write "write" = 3,
        /// Hand the FIFO's words to its host, which answers: a remote operation.
        Rop "rop" = 4,
    }
}

codes! {
    /// What a frame is. The first five are the [`Operation`]s, and those from 8 are replies.
    Kind {
        /// A noop.
        Noop "noop" = 0,
        /// A reset.
        Reset "reset" = 1,
        /// A read.
        Read "read" = 2,
        /// A write.
        Write "write" = 3,
        /// The first leg of a dialogue.
        Rop "rop" = 4,
        /// A later leg.
        Respond "respond" = 5,
        /// The caller's last leg, which is only acknowledged.
        Final "final" = 6,
        /// A ROP with no turn.
        Post "post" = 7,
        /// It has been done. The body is what a read asked for.
        Accepted "accepted" = 8,
        /// It has not: it lay outside the window, or the host declined, or the dialogue was over.
        Refused "refused" = 9,
        /// The host's answer, which awaits another leg.
        Answer "answer" = 10,
        /// The host's last answer.
        LastAnswer "last_answer" = 11,
    }
}

fields! {
    /// A frame's first word.
    header {
        /// The words that a read asks for.
        LEN "len" = 0..8;
        /// Counts the legs from this source to this destination. A reply repeats it.
        SEQUENCE "sequence" = 8..12;
        /// What the frame is.
        KIND "kind" = 12..16;
        /// The station that sends it.
        SOURCE "source" = 16..24;
        /// The station that it is for.
        DESTINATION "destination" = 24..32;
    }
}

fields! {
    /// The first of the two bytes with which a router answers a turn. The second is its
    /// [`checksum`](super::checksum) of the data since the route or the last turn.
    report {
        /// Which of the direction's two outputs the circuit took.
        CHOICE "choice" = 0..1;
        /// The direction that the route asked for.
        DIRECTION "direction" = 1..3;
        /// No output was free.
        BLOCKED "blocked" = 3..4;
    }
}

/// The bits of the random rest after a failed attempt, if it was the leg's `crowdings`th to meet
/// other traffic; 0 stands for one that met none.
///
/// The range grows with the square of that count. Doubling each time would leave an unlucky message
/// asleep long after the crowd had gone, and yet the last retries must outlast a slow host.
pub const fn back_off_bits(crowdings: u32) -> u32 {
    2 + 2 * (u32::BITS - crowdings.leading_zeros())
}

/// The highest destination that `stages` can route. With no router in the way, that is any.
pub const fn last_station(stages: u32) -> u32 {
    if stages == 0 { u8::MAX as u32 } else { (1 << (2 * stages)) - 1 }
}

/// A router's checksum.
pub fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum.rotate_left(1) ^ byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_three_flips_make_one_mark_another() {
        for (a, b) in Mark::ALL.iter().flat_map(|a| Mark::ALL.iter().map(move |b| (a, b))) {
            assert!(a == b || (a.code() ^ b.code()).count_ones() >= 4, "{a:?} {b:?}");
        }
    }

    #[test]
    fn an_operation_is_the_kind_of_its_first_frame() {
        for operation in Operation::ALL {
            assert_eq!(Kind::from_code(operation.code()).unwrap().name(), operation.name());
        }
    }
}
