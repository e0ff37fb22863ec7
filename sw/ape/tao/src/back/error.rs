//! Why a well-typed program cannot be compiled.

use troop_object::Location;
use troop_spec::ApeConfig;

/// A program that is too big, or sure to go wrong.
pub struct Error {
    /// The place to blame, if there is one.
    pub at: Option<Location>,
    pub message: String,
    pub hint: String,
}

impl Error {
    pub(super) fn new(at: impl Into<Option<Location>>, message: String, hint: &str) -> Self {
        Self { at: at.into(), message, hint: hint.into() }
    }

    pub(super) fn program_too_big(at: Option<Location>) -> Self {
        let most = ApeConfig::MAX_PROGRAM_WORDS;
        let message = format!("the program does not fit the largest program memory, {most} words");
        Self::new(at, message, "put code that repeats in a loop or a subroutine")
    }
}
