//! Files that are whole or absent, whenever the writer dies.

use std::{
    fs::{self, File, Permissions},
    io::{self, ErrorKind, Write},
    os::{fd::AsFd, unix::fs::MetadataExt},
    path::{self, Path, PathBuf},
};

use tempfile::NamedTempFile;

/// As many symbolic links as Linux follows.
const MAX_LINKS: usize = 40;

/// Where writing to `path` leads, past all symbolic links, even if the file is yet to be made.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().and_then(|it| it.canonicalize().ok()).filter(|it| it.is_dir());
        let folder =
            folder.ok_or(io::Error::new(ErrorKind::NotFound, "its folder does not exist"))?;
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(folder.join(path.file_name().ok_or(ErrorKind::IsADirectory)?)),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

/// Whether two paths lead to one regular file, or to the same place for one.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match [one, other].map(fs::metadata) {
        [Ok(a), Ok(b)] => a.is_file() && (a.dev(), a.ino()) == (b.dev(), b.ino()),
        [Err(_), Err(_)] => {
            destination(one).is_ok_and(|a| destination(other).is_ok_and(|b| a == b))
        }
        _ => false,
    }
}

/// The file to replace, with its permissions if it exists. `None` for a device or a pipe, which must be
/// written where it is.
fn target(path: &Path) -> io::Result<Option<(PathBuf, Option<Permissions>)>> {
    match fs::metadata(path).ok() {
        Some(it) if it.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Some(it) if !it.is_file() => Ok(None),
        Some(it) if it.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
        None if path.to_string_lossy().ends_with(path::is_separator) => {
            Err(ErrorKind::IsADirectory.into())
        }
        existing => Ok(Some((destination(path)?, existing.map(|it| it.permissions())))),
    }
}

/// A hidden file beside `target`, which `fill` has written. Where the file system allows, it has no name
/// until then, so that a writer that is killed leaves nothing.
fn draft(target: &Path, fill: impl Fn(&File) -> io::Result<()>) -> io::Result<NamedTempFile<()>> {
    let (folder, mut names) = (target.parent().unwrap_or(target), tempfile::Builder::new());
    names.prefix(".troop");
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from(0o666)).map(File::from) {
            fill(&file)?;
            let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file));
            let link = |name: &Path| Ok(linkat(CWD, &own, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
            if let Ok(named) = names.make_in(folder, link) {
                return Ok(named);
            }
        }
    }
    // Created here so that the umask decides who may read it, as for any other output.
    let (file, name) = names.make_in(folder, |it| File::create_new(it))?.into_parts();
    fill(&file).map(|()| NamedTempFile::from_parts((), name))
}

/// Standard output or error, if it goes to `path`. To replace such a file would lose what it has taken.
fn stream(path: &Path) -> Option<File> {
    let identity = |file: io::Result<fs::Metadata>| file.map(|it| (it.dev(), it.ino())).ok();
    let wanted = identity(fs::metadata(path))?;
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    streams.into_iter().flatten().map(File::from).find(|it| identity(it.metadata()) == Some(wanted))
}

/// Whether writing to `path` again replaces what was written before, as it does not on a stream.
pub fn can_be_replaced(path: &Path) -> bool {
    stream(path).is_none() && (path.is_file() || !path.exists())
}

/// Finds out, before a long job, whether its result could be written to `path`.
pub fn check_writable(path: &Path) -> io::Result<()> {
    target(path)?.map_or(Ok(()), |(target, _)| draft(&target, |_| Ok(())).map(drop))
}

/// Replaces the file at `path` by `bytes`, all at once or not at all.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(mut stream) = stream(path) {
        return stream.write_all(bytes);
    }
    let Some((target, permissions)) = target(path)? else { return fs::write(path, bytes) };
    let fill = |mut file: &File| {
        permissions.iter().try_for_each(|it| file.set_permissions(it.clone()))?;
        file.write_all(bytes).and_then(|()| file.sync_data())
    };
    Ok(draft(&target, fill)?.persist(&target)?)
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
    #[cfg(target_os = "linux")]
    fn a_file_has_no_name_while_it_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let names = || fs::read_dir(folder.path()).unwrap().count();
        let fill = |mut file: &File| file.write_all(&[names() as u8]);
        let draft = draft(&folder.path().join("file"), fill).unwrap();
        assert_eq!(fs::read(draft.path()).unwrap(), [0]);
    }

    #[test]
    fn every_name_of_a_file_is_known_for_one() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        std::os::unix::fs::symlink("file", at("soft")).unwrap();
        std::os::unix::fs::symlink(".", at("here")).unwrap();
        let is_file = |name| is_same_file(&at("file"), &at(name));
        assert_eq!(["soft", "here/soft", "other"].map(is_file), [true, true, false]);
        write_atomically(&at("soft"), b"made").unwrap();
        fs::hard_link(at("file"), at("hard")).unwrap();
        fs::copy(at("file"), at("other")).unwrap();
        assert_eq!(["here/soft", "hard", "other"].map(is_file), [true, true, false]);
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
