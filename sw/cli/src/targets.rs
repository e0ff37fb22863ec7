//! The files that a command will write.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::console::Usage;

/// Finds out before a long job that each of `targets` can be written, and would replace neither
/// another of them nor the command's `input`.
pub fn check<'a>(
    targets: impl IntoIterator<Item = &'a PathBuf>,
    input: Option<&Path>,
) -> Result<()> {
    let mut taken = vec![input.and_then(identity)];
    for target in targets {
        troop_fields::check_writable(target).with_context(|| cannot_write(target))?;
        let identity = identity(target);
        let shown = target.display();
        match taken.iter().position(|other| *other == identity) {
            _ if target.exists() && !target.is_file() => {}
            Some(0) => {
                return Err(Usage(format!("{shown} is the input; write to another file")).into());
            }
            Some(_) => return Err(Usage(format!("{shown} is named for two outputs")).into()),
            None => taken.push(identity),
        }
    }
    Ok(())
}

/// Writes a whole file, or nothing.
pub fn write(target: &Path, bytes: &[u8]) -> Result<()> {
    troop_fields::write_atomically(target, bytes).with_context(|| cannot_write(target))
}

fn cannot_write(target: &Path) -> String {
    format!("cannot write {}", target.display())
}

/// The same for every name of a file, even one that is yet to be made.
fn identity(file: &Path) -> Option<PathBuf> {
    let file = path::absolute(file).ok()?;
    let unmade = || Some(fs::canonicalize(file.parent()?).ok()?.join(file.file_name()?));
    fs::canonicalize(&file).ok().or_else(unmade)
}
