//! What the SDRAM's start-up found, and experiments on a chip that has failed it. Without SDRAM
//! these read as zero.

use crate::field::{codes, fields};

/// The clocks that a beat takes to come back when `delay` is 0, from the edge that sends its READ
/// to the edge that samples it.
pub const LEAST_LATENCY: u32 = 2;

codes! {
    /// How start-up has ended.
    Outcome {
        /// It is still at work.
        Pending "pending" = 0,
        /// Every beat kept a pattern and its inverse, and is now zero.
        Passed "passed" = 1,
        /// A pattern came back over less than an eighth of the phases.
        NoEye "no_eye" = 2,
        /// The phase was found, but the test of the whole memory failed.
        BadBeats "bad_beats" = 3,
    }
}

fields! {
    /// The fields of [`STATE`].
    state {
        /// 0 while start-up is at work, 1 if it passed, 2 if it found no phase, 3 if its test failed.
        OUTCOME "outcome" = 0..2;
        /// An experiment is under way.
        BUSY "busy" = 2..3;
    }
}

fields! {
    /// The fields of [`EYE`].
    eye {
        /// The middle of the eye: the steps by which the chip's clock follows the station's.
        PHASE "phase" = 0..9;
        /// The clocks that a read takes there, beyond the least.
        DELAY "delay" = 9..12;
        /// The steps over which the pattern came back.
        WIDTH "width" = 12..21;
        /// The steps in one clock.
        PHASES "phases" = 21..30;
    }
}

fields! {
    /// The fields of [`EXPERIMENT`].
    experiment {
        /// The phase to work at. With one beyond `phases`, nothing is done.
        PHASE "phase" = 0..9;
        /// The delay to read with.
        DELAY "delay" = 9..12;
        /// What to put in the chip's mode register first.
        MODE "mode" = 12..25;
        /// Write a burst; or else read one.
        WRITE "write" = 25..26;
    }
}

super::block! {
    "sdram" at 0xfb00_0000;
    registers {
        /// How start-up has ended. It takes about a second.
        STATE "state" = 0, ReadOnly, state::ALL;
        /// The widest range of phases at which a pattern came back.
        EYE "eye" = 1, ReadOnly, eye::ALL;
        /// The first of the 64 beats among which the test failed.
        BAD_ADDRESS "bad_address" = 2, ReadOnly;
        /// The bits that were wrong in them.
        BAD_BITS "bad_bits" = 3, ReadOnly;
        /// The even beat at which an experiment's burst begins.
        ADDRESS "address" = 4, WriteOnly;
        /// Written: the first beat to write. The second is that shifted up, over a bit of parity.
        /// Read: the first beat of the last read.
        DATA "data" = 5, ReadWrite;
        /// Begins an experiment, if start-up has failed and none is under way.
        EXPERIMENT "experiment" = 6, WriteOnly, experiment::ALL;
    }
    windows {}
}
