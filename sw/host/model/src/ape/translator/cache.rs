//! The system's C compiler, and the cache of what it makes.
//!
//! Each translation has a folder, named by the hash of its source, the compiler and the options. The compiler
//! holds the folder's lock and needs nobody to wait for it, so even a run that ends first leaves its translation
//! to the next. Whoever first finds the result names it by its checksum, which everyone checks before loading it.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions, TryLockError},
    io,
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::{self, Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use super::library::Library;
use crate::Vectors;

const SCRIPT: &str = r#""$@" -o part source.c >log 2>&1 && mv part made"#;
/// The statements come in a good order, so little is asked of the optimiser.
const OPTIONS: &str = "-O1 -fno-tree-ter -fno-strict-aliasing -w -pipe -fPIC -shared -nostdlib";
const PRIVATE: u32 = 0o700;

pub struct Cache {
    folder: PathBuf,
    _temporary: Option<TempDir>,
    compiler: PathBuf,
    options: Vec<&'static str>,
    /// All that a translation depends on, apart from its source.
    recipe: String,
}

/// One translation, which may be yet to be made.
pub struct Entry {
    folder: PathBuf,
    source: String,
    compiling: Option<Child>,
}

fn checksum(bytes: impl AsRef<[u8]>) -> String {
    format!("{:.32x}", Sha256::digest(bytes))
}

/// This user's own part of Troop's cache, unless it cannot be had or others could write to it.
fn lasting_folder() -> Option<PathBuf> {
    let chosen = env::var_os("TROOP_CACHE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let parent = path::absolute(chosen.or_else(|| Some(dirs::cache_dir()?.join("troop")))?).ok()?;
    let user = rustix::process::geteuid().as_raw();
    let folder = parent.join(format!("translations-{user}"));
    let _ =
        fs::create_dir_all(parent).and_then(|()| DirBuilder::new().mode(PRIVATE).create(&folder));
    let found = fs::symlink_metadata(&folder).ok()?;
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o777 == PRIVATE;
    (is_private && rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK).is_ok())
        .then_some(folder)
}

impl Cache {
    /// One that is not to last has a temporary folder.
    pub fn open(compiler: Option<&str>, vectors: Vectors, lasts: bool) -> io::Result<Self> {
        let name = compiler
            .map(Into::into)
            .or_else(|| env::var_os("TROOP_CC").filter(|it| !it.is_empty()));
        let name = name.unwrap_or("cc".into());
        let missing = |_| io::Error::other(format!("there is no C compiler `{}`", name.display()));
        let compiler = path::absolute(which::which(&name).map_err(missing)?)?;
        let features = match vectors {
            Vectors::Avx512 => "-mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma",
            Vectors::Avx2 => "-mavx2 -mfma",
            _ => "",
        };
        let options = Vec::from_iter(OPTIONS.split(' ').chain(features.split_whitespace()));
        let (file, found) = (compiler.canonicalize()?, compiler.metadata()?);
        let recipe =
            format!("{:?}", (env::consts::ARCH, file, found.len(), found.mtime(), &options));
        let (folder, _temporary) = match lasts.then(lasting_folder).flatten() {
            Some(folder) => (folder, None),
            None => {
                let made = tempfile::Builder::new()
                    .permissions(Permissions::from_mode(PRIVATE))
                    .tempdir()?;
                (path::absolute(made.path())?, Some(made))
            }
        };
        Ok(Self { folder, _temporary, compiler, options, recipe })
    }

    pub fn entry(&self, source: String) -> Entry {
        let folder = self.folder.join(checksum([&self.recipe[..], &source].concat()));
        Entry { folder, source, compiling: None }
    }

    /// Sees to it that the entry is being made, and gives it once it is.
    pub fn make(&self, entry: &mut Entry) -> io::Result<Option<Library>> {
        if let Some(child) = &mut entry.compiling {
            let Some(status) = child.try_wait()? else { return Ok(None) };
            let log = entry.folder.join("log");
            let failed =
                || format!("{} has failed, as {} says", self.compiler.display(), log.display());
            return match entry.load().filter(|_| status.success()) {
                Some(loaded) => loaded.map(Some).map_err(io::Error::other),
                None => Err(io::Error::other(failed())),
            };
        }
        fs::create_dir_all(&entry.folder)?;
        let lock = File::create(entry.folder.join("lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other?,
        }
        if let Some(library) = entry.find() {
            return Ok(Some(library));
        }
        fs::write(entry.folder.join("source.c"), &entry.source)?;
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", SCRIPT, "sh"])
            .arg(&self.compiler)
            .args(&self.options)
            .current_dir(&entry.folder);
        // Its own group keeps Ctrl-C from it.
        command.process_group(0).stdin(lock).stdout(Stdio::null()).stderr(Stdio::null());
        entry.compiling = Some(command.spawn()?);
        Ok(None)
    }
}

impl Entry {
    /// The translation, if it has been made.
    pub fn find(&self) -> Option<Library> {
        self.load()?.ok()
    }

    fn load(&self) -> Option<Result<Library, libloading::Error>> {
        let sealed = |path: &Path| Some(self.folder.join(checksum(fs::read(path).ok()?) + ".so"));
        let made = self.folder.join("made");
        if let Some(name) = sealed(&made) {
            let _ = fs::rename(made, name);
        }
        let mut files = fs::read_dir(&self.folder).ok()?.flatten().map(|file| file.path());
        let is_sound = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == "so") && sealed(path).as_ref() == Some(path)
        };
        let path = files.find(is_sound)?;
        Some(Library::load(&path).inspect_err(|_| drop(fs::remove_file(&path))))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if let Some(mut child) = self.compiling.take()
            && matches!(child.try_wait(), Ok(None))
        {
            let _ = thread::Builder::new().spawn(move || child.wait());
        }
    }
}
