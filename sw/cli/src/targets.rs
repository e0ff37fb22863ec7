//! The files that a command will write.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use troop_job::{Paths, Role};

use crate::console::Usage;

/// Finds out before a long job that each of `targets` can be written, and would replace neither
/// another of them nor the command's `input`.
pub fn check<'a>(
    targets: impl IntoIterator<Item = &'a PathBuf>,
    input: Option<&Path>,
) -> Result<()> {
    let mut paths = Paths::default();
    paths.add(Role::Input, input)?;
    paths.add(Role::Output, targets)
}

/// Checks that `target` has one of these extensions or none, so that no file is other than it says.
pub fn check_extension(target: &Path, extensions: &[&str]) -> Result<()> {
    let fits = |own: &std::ffi::OsStr| extensions.iter().any(|it| own.eq_ignore_ascii_case(it));
    let (shown, choices) = (target.display(), extensions.join(" or ."));
    ensure!(
        target.extension().is_none_or(fits),
        Usage(format!("{shown} would not be what its name says; end the name in .{choices}"))
    );
    Ok(())
}

/// Writes a whole file, or nothing.
pub fn write(target: &Path, bytes: &[u8]) -> Result<()> {
    troop_fields::write_atomically(target, bytes)
        .with_context(|| format!("cannot write {}", target.display()))
}
