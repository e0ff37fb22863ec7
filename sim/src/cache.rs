//! Files that are slow to make, kept under the hash of all that they are made from.
//!
//! A file is made in a scratch folder and appears by one rename, so whatever is there is whole.
//! Makers hold a lock that dies with their process; readers need none.

use std::{
    env,
    fs::{self, File},
    path::{self, Path, PathBuf},
};

use fs4::fs_std::FileExt;
use sha2::{Digest, Sha256};

use crate::{Error, Result, error::at};

/// The version of the folder's layout.
const LAYOUT: &str = "simulators-1";
const SCRATCH: &str = "scratch-";

/// Where Troop keeps what it builds: `TROOP_CACHE`, or `troop` in the user's cache folder.
pub fn cache_folder() -> Result<PathBuf> {
    let chosen = env::var_os("TROOP_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("troop")));
    let folder = folder.ok_or_else(|| Error::Cache("this user has no cache folder".into()))?;
    path::absolute(&folder).map_err(at(&folder))
}

/// A folder of the cache.
pub struct Entry(PathBuf);

impl Entry {
    /// `label` is for people who look into the cache.
    pub fn new(label: &str, inputs: &[&str]) -> Result<Self> {
        let mut hash = Sha256::new();
        for input in inputs {
            hash.update((input.len() as u64).to_le_bytes());
            hash.update(input);
        }
        let name = format!("{label}-{:.24x}", hash.finalize());
        Ok(Self(cache_folder()?.join(LAYOUT).join(name)))
    }

    /// The file or folder `name`. If it is missing, `make` is given an empty folder to leave it in.
    pub fn get(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = self.0.join(name);
        if path.exists() {
            return Ok(path);
        }
        let lock = fs::create_dir_all(&self.0)
            .and_then(|()| File::create(self.0.join("lock")))
            .and_then(|lock| lock.lock_exclusive().map(|()| lock));
        let _lock = lock.map_err(|cause| Error::Cache(at(&self.0)(cause).to_string()))?;
        if path.exists() {
            return Ok(path);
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
        let made = scratch.path().join(name);
        File::open(&made).and_then(|file| file.sync_all()).map_err(at(&made))?;
        fs::rename(&made, &path).map_err(at(&path))?;
        Ok(path)
    }
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).map_err(at(path))
}
