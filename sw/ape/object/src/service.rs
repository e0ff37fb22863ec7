//! What a program asks of its host with a `trap`.

use serde::{Deserialize, Serialize};

use crate::{Array, Symbol};

/// The meaning of a trap code. After all but the first three, the host starts the core again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Service {
    /// The program has ended.
    Exit,
    /// The program has failed, as by a false `assert`, with this whole message.
    Fail(String),
    /// The handler has returned, so the program fails with the exception that it was run for.
    Handled,
    /// Print these items on one line, separated by spaces.
    Write(Vec<Item>),
    /// The user's `pause`.
    Pause,
    /// Write these bits to `trap_flags`. An exception then goes to the handler's word, if there is one.
    TrapOn(u8, Option<u32>),
    /// Set this integer to the cycles run so far, or this real to the seconds that they took.
    Timer(Array),
    /// Restart the random numbers, with this integer as the seed.
    Seed(Array),
    /// Read the variable from the file whose name these items spell.
    Load(Symbol, Vec<Item>),
    /// Write the variable to the file whose name these items spell.
    Save(Symbol, Vec<Item>),
}

/// One item of a `write`, or of a file's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Item {
    /// A string.
    Text(String),
    /// A scalar or an array, to be read from memory.
    Value(Array),
}

impl Service {
    /// The memory that the host reads or writes for it, in the order in which it is named.
    pub fn arrays_mut(&mut self) -> Vec<&mut Array> {
        let (first, items) = match self {
            Self::Write(items) => (None, items.as_mut_slice()),
            Self::Timer(array) | Self::Seed(array) => (Some(array), Default::default()),
            Self::Load(symbol, items) | Self::Save(symbol, items) => {
                (Some(&mut symbol.array), items.as_mut_slice())
            }
            _ => Default::default(),
        };
        let values = items.iter_mut().filter_map(|item| match item {
            Item::Value(array) => Some(array),
            Item::Text(_) => None,
        });
        first.into_iter().chain(values).collect()
    }
}
