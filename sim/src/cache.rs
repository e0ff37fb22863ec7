//! Files that are slow to make, kept under the hash of all that they are made from.
//!
//! Files are made in a scratch folder, moved into their entry, and sealed with their checksum. An
//! entry whose seal does not match, for whatever reason, is made again. Makers hold a lock that dies
//! with their process; readers need none.

use std::{
    env,
    fs::{self, File},
    io,
    path::{self, Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::{Error, Result, error::at};

/// The version of the folder's layout.
const LAYOUT: &str = "simulators-1";
const SCRATCH: &str = "scratch-";
const SEAL: &str = "seal";

/// Where Troop keeps what it builds: `TROOP_CACHE`, or `troop` in the user's cache folder.
pub fn cache_folder() -> Result<PathBuf> {
    let chosen = env::var_os("TROOP_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("troop")));
    let folder = folder.ok_or_else(|| Error::Cache("this user has no cache folder".into()))?;
    path::absolute(&folder).map_err(at(&folder))
}

fn checksum(parts: &[impl AsRef<[u8]>]) -> String {
    let mut hash = Sha256::new();
    for part in parts.iter().map(AsRef::as_ref) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:.24x}", hash.finalize())
}

/// A folder of the cache.
pub struct Entry(PathBuf);

impl Entry {
    /// `label` is for people who look into the cache.
    pub fn new(label: &str, inputs: &[&str]) -> Result<Self> {
        Ok(Self(cache_folder()?.join(LAYOUT).join(format!("{label}-{}", checksum(inputs)))))
    }

    /// The entry's folder, with the files `names` in it. Unless they are there and undamaged, `make`
    /// is first given an empty folder to leave them in.
    pub fn get(&self, names: &[&str], make: impl FnOnce(&Path) -> Result<()>) -> Result<&Path> {
        if self.is_sealed(names) {
            return Ok(&self.0);
        }
        let _lock = self.lock()?;
        if self.is_sealed(names) {
            return Ok(&self.0);
        }

        // The compilers of a killed maker may still be writing, so its folder is never used again,
        // and may not yet be removable.
        for left in fs::read_dir(&self.0).map_err(at(&self.0))?.flatten() {
            if left.file_name().to_string_lossy().starts_with(SCRATCH) {
                let _ = fs::remove_dir_all(left.path());
            }
        }
        let scratch = tempfile::TempDir::with_prefix_in(SCRATCH, &self.0).map_err(at(&self.0))?;
        make(scratch.path())?;
        for name in names {
            let made = scratch.path().join(name);
            fs::rename(&made, self.0.join(name)).map_err(at(&made))?;
        }
        write(&self.0.join(SEAL), &self.seal(names).map_err(at(&self.0))?)?;
        Ok(&self.0)
    }

    /// Keeps other threads and processes from changing the entry, until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        fs::create_dir_all(&self.0)
            .and_then(|()| File::create(self.0.join("lock")))
            .and_then(|lock| lock.lock().map(|()| lock))
            .map_err(|cause| Error::Cache(at(&self.0)(cause).to_string()))
    }

    fn seal(&self, names: &[&str]) -> io::Result<String> {
        let files = names.iter().map(|name| fs::read(self.0.join(name)));
        Ok(checksum(&files.collect::<io::Result<Vec<_>>>()?))
    }

    fn is_sealed(&self, names: &[&str]) -> bool {
        let kept = fs::read_to_string(self.0.join(SEAL));
        kept.is_ok_and(|kept| self.seal(names).is_ok_and(|seal| seal == kept))
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).map_err(at(path))
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicUsize, Ordering},
        thread,
        time::Duration,
    };

    use tempfile::TempDir;

    use super::*;

    const NAMES: [&str; 2] = ["one", "two"];

    /// Gets the entry in `folder`, checks its files, and says whether they had to be made.
    fn makes(folder: &TempDir) -> bool {
        let (entry, mut made) = (Entry(folder.path().into()), false);
        let got = entry.get(&NAMES, |scratch| {
            made = true;
            thread::sleep(Duration::from_millis(20));
            NAMES.iter().try_for_each(|name| write(&scratch.join(name), name))
        });
        let got = got.unwrap();
        assert_eq!(NAMES.map(|name| fs::read_to_string(got.join(name)).unwrap()), NAMES);
        made
    }

    #[test]
    fn of_many_who_ask_at_once_one_makes() {
        let (folder, makers) = (TempDir::new().unwrap(), AtomicUsize::new(0));
        thread::scope(|threads| {
            for _ in 0..8 {
                threads.spawn(|| makers.fetch_add(makes(&folder).into(), Ordering::Relaxed));
            }
        });
        assert_eq!(makers.into_inner(), 1);
    }

    #[test]
    fn any_file_that_is_lost_emptied_or_changed_is_made_again() {
        let folder = TempDir::new().unwrap();
        assert!(makes(&folder));
        for name in ["one", "two", SEAL] {
            for damage in [None, Some(""), Some("owt")] {
                let path = folder.path().join(name);
                damage.map_or_else(|| fs::remove_file(&path), |it| fs::write(&path, it)).unwrap();
                assert_eq!([makes(&folder), makes(&folder)], [true, false], "{name} {damage:?}");
            }
        }
    }

    #[test]
    fn a_failed_maker_leaves_nothing_that_is_used() {
        let folder = TempDir::new().unwrap();
        let entry = Entry(folder.path().into());
        let failed = entry.get(&NAMES, |scratch| {
            write(&scratch.join("one"), "half")?;
            Err(Error::Design("no good".into()))
        });
        assert_eq!(failed.unwrap_err().to_string(), "no good");
        assert!(makes(&folder));
    }

    #[test]
    fn where_one_input_ends_is_part_of_the_key() {
        assert_ne!(checksum(&["ab", "c"]), checksum(&["a", "bc"]));
    }
}
