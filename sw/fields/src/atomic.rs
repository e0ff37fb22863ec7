//! Files that are whole or absent, whenever the writer dies.

use std::{
    fs,
    io::{self, ErrorKind, Write},
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{self, Path, PathBuf},
};

use tempfile::NamedTempFile;

/// A file beside the target, and the name that it takes when it is complete. `None` for a device or
/// a pipe, which must be written where it is.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        Some(it) if it.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Some(it) if !it.is_file() => return Ok(None),
        Some(it) if it.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        Some(_) => fs::canonicalize(path)?,
        None if path.to_string_lossy().ends_with(path::is_separator) => {
            return Err(ErrorKind::IsADirectory.into());
        }
        None => path::absolute(path)?,
    };
    let folder = target.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or(io::Error::new(ErrorKind::NotFound, "its folder does not exist"))?;
    // Created here so that the umask decides who may read it, as for any other output.
    let file =
        tempfile::Builder::new().prefix(".troop").make_in(folder, |it| fs::File::create_new(it))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Some((file, target)))
}

/// Standard output or error, if it goes to `path`. To replace such a file would lose what it has taken.
fn stream(path: &Path) -> Option<fs::File> {
    let identity = |file: io::Result<fs::Metadata>| file.map(|it| (it.dev(), it.ino())).ok();
    let wanted = identity(fs::metadata(path))?;
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams
        .into_iter()
        .flatten()
        .map(fs::File::from)
        .find(|it| identity(it.metadata()) == Some(wanted))
}

/// Finds out, before a long job, whether its result could be written to `path`.
pub fn check_writable(path: &Path) -> io::Result<()> {
    draft(path).map(drop)
}

/// Replaces the file at `path` by `bytes`, all at once or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(mut stream) = stream(path) {
        return stream.write_all(bytes);
    }
    let Some((mut file, target)) = draft(path)? else { return fs::write(path, bytes) };
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_a_file_through_its_link_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        check_writable(&file).unwrap();
        assert!(!file.exists());
        write_atomically(&file, b"old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }

    #[test]
    fn says_what_is_in_the_way() {
        let folder = tempfile::tempdir().unwrap();
        let error = |name| check_writable(&folder.path().join(name)).unwrap_err().to_string();
        assert_eq!(error("no/file"), "its folder does not exist");
        assert_eq!(error("."), "is a directory");
        assert_eq!(error("new/"), "is a directory");
    }
}
