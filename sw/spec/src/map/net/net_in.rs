//! Net-in, which serves the traffic that ends at a station. It has one dialogue at a time.

use crate::{
    field::{codes, fields},
    net::FIFO_WORDS,
};

fields! {
    /// The fields of [`NI_STATE`].
    state {
        /// Whose move it is.
        MAILBOX "mailbox" = 0..3;
        /// The mail begins a dialogue.
        FIRST "first" = 3..4;
        /// Since the last ABORT a command or an answer's word has come out of turn, or an answer
        /// has been too long.
        ERROR "error" = 4..5;
        /// The station that sent the mail.
        CALLER "caller" = 8..16;
        /// Its words.
        LENGTH "length" = 16..25;
    }
}

codes! {
    /// Whose move it is in net-in's dialogue.
    Move {
        /// There is none.
        Free "free" = 0,
        /// Mail awaits RESPOND, RESPONDFINAL or ENDNOW; or ABORT, which refuses it.
        Asked "asked" = 1,
        /// Mail that wants no answer awaits ENDNOW.
        Told "told" = 2,
        /// The answer is kept until the caller's next leg.
        Open "open" = 3,
        /// The last answer is kept until the caller has it.
        Closing "closing" = 4,
    }
}

crate::map::block! {
    "ni" at 0xfe00_0200;
    registers {
        /// The dialogue.
        NI_STATE "state" = 0, ReadOnly, state::ALL;
        /// Takes the code of RESPOND, RESPONDFINAL, ENDNOW or ABORT.
        NI_COMMAND "command" = 1, WriteOnly;
        /// Adds a word to the answer, while the mailbox is `asked`.
        NI_ANSWER "answer" = 2, WriteOnly;
        /// The first word of station memory that other stations may read and write.
        NI_FIRST "first" = 3, ReadWrite;
        /// The word after the last. Neither goes past the memory's end, and both start at 0.
        NI_END "end" = 4, ReadWrite;
        /// How many resets have come, in 8 bits.
        NI_RESETS "resets" = 5, ReadOnly;
    }
    windows {
        /// The mail, while the mailbox is `asked` or `told`.
        MAIL "mail" = 0xfe00_0400, FIFO_WORDS, ReadOnly;
    }
}
