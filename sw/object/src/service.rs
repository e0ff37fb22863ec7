//! What a program asks of its host with a `trap`.

use serde::{Deserialize, Serialize};

use crate::Array;

/// The meaning of a trap code. After all but the first two, the host starts the core again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// The program has ended.
    Exit,
    /// The program has failed, as by a false `assert`, with this whole message.
    Fail(String),
    /// Print these items on one line, separated by spaces.
    Write(Vec<Item>),
    /// The user's `pause`.
    Pause,
    /// Write these bits to `trap_flags`.
    TrapOn(u8),
}

/// One item of a `write`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    /// A string.
    Text(String),
    /// A scalar or an array, to be read from memory.
    Value(Array),
}
