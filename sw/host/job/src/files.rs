//! The files that a run uses, hashed so that a checkpoint or a sweep's journal can tell if they change.

use std::{
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use troop_runtime::Access;

/// The hash of a file's contents, unless it is absent or can be read only once.
pub(crate) type Digest = Option<[u8; blake3::OUT_LEN]>;

pub(crate) fn digest(path: &Path) -> Digest {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    Some(blake3::Hasher::new().update_reader(file).ok()?.finalize().into())
}

/// The files that a run has used.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Files {
    /// What it has included, or loaded without having saved it.
    pub read: BTreeMap<PathBuf, Digest>,
    /// What it has saved, as it has left it.
    pub saved: BTreeMap<PathBuf, Digest>,
}

impl Files {
    /// Each file as the run has left it: what it has loaded and then replaced counts as saved.
    #[cfg(feature = "sweep")]
    pub fn left(&self) -> impl Iterator<Item = (&PathBuf, &Digest)> {
        let is_replaced = |path: &Path| {
            self.saved.contains_key(path)
                || self.saved.keys().any(|it| troop_fields::is_same_file(it, path))
        };
        self.read.iter().filter(move |(path, _)| !is_replaced(path)).chain(&self.saved)
    }

    pub fn note(&mut self, access: Access, path: &Path) {
        if access == Access::Save {
            self.saved.insert(path.into(), None);
        } else if !self.saved.contains_key(path) {
            self.read.entry(path.into()).or_insert_with(|| digest(path));
        }
    }
}
