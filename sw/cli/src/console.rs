//! Standard output for results and standard error for the rest. Unlike `println!`, neither panics.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anyhow::{Context, Result};
/// Its exit status is 2.
pub use troop_job::Usage;

/// Whoever was reading standard output has gone, as `head` does. That is no failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub struct ClosedPipe;

/// Writes `text` to standard output as it is. The command goes on if nobody reads it, since its files
/// and its exit status are results too.
pub fn print(text: impl Display) -> Result<()> {
    stream(text, true)
}

/// The same for output that may have no end: without a reader, it goes on only if it `has_files` to write.
pub fn stream(text: impl Display, has_files: bool) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            if has_files {
                Ok(())
            } else {
                Err(ClosedPipe.into())
            }
        }
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes a line to standard output.
pub fn println(line: impl Display) -> Result<()> {
    print(format_args!("{line}\n"))
}

/// Writes a line to standard error. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}
