//! Why a file gives no attempts, or no more.

use std::{
    cell::Cell,
    io,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

/// Why a file gives no attempts, or no more.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the file is empty")]
    Empty,
    #[error("this is not a VCD or FST file")]
    OtherFormat,
    #[error("the VCD is damaged in line {line}: {what}")]
    Vcd { what: String, line: u64 },
    #[error("the FST is damaged, or its simulation has not ended: {0}")]
    Fst(String),
    #[error("the file is cut off within its header")]
    CutOff,
    #[error("the waveform has no net-out: no scope holds `attempt_status`; dump every level")]
    NoNetOut,
    #[error("the net-out {scope} lacks `{signal}`, or some of its bits; dump all its signals")]
    Incomplete { scope: String, signal: &'static str },
}

thread_local! {
    static IS_PARSING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a parser, and gives the message of its panic: the libraries answer some kinds of damage with one.
pub(super) fn parsing<T>(parse: impl FnOnce() -> T) -> Result<T, String> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_PARSING.get() {
                usual(info);
            }
        }));
    });
    IS_PARSING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(parse));
    let was_parsing = IS_PARSING.replace(false);
    outcome.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) if was_parsing => *message,
        Err(_) if was_parsing => "the parser cannot go on".into(),
        Ok(message) => panic::resume_unwind(message),
        Err(other) => panic::resume_unwind(other),
    })
}

/// Runs the caller's own code from within [`parsing`]. Its panics stay panics.
pub(super) fn not_parsing<T>(work: impl FnOnce() -> T) -> T {
    let was_parsing = IS_PARSING.replace(false);
    let outcome = work();
    IS_PARSING.set(was_parsing);
    outcome
}
