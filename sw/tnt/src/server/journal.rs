//! Results that outlast their server.
//!
//! The file is `\x7fTNJ` and the version of the format, and then a record for each result: its length and
//! its CRC-32, a key, and the result. The words are little-endian. A key is a hash of the job's kind and common
//! data, and of the task's number and bytes; so the result of another job is never taken for this one's.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufReader, Read, Write},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crate::{Result, TaskId, system};

const MAGIC: &[u8; 4] = b"\x7fTNJ";
const VERSION: u32 = 1;
/// A record reaches the system at once, and the disk within about this.
const SYNC: Duration = Duration::from_secs(1);

type Key = [u8; blake3::OUT_LEN];

/// A server keeps one if its [`Farm`](crate::Farm) says so. An application that has to vet old results opens
/// its own.
pub struct Journal {
    file: File,
    path: PathBuf,
    job: Key,
    /// Where the result of each old record starts, and its length.
    known: HashMap<Key, (u64, usize)>,
    synced: Instant,
}

impl Journal {
    /// Opens or makes the file, for this job alone.
    pub fn open(path: &Path, kind: &str, common: &[u8]) -> Result<Self> {
        let job = blake3::keyed_hash(blake3::hash(kind.as_bytes()).as_bytes(), common).into();
        let open = || {
            let file = File::options().read(true).append(true).create(true).open(path)?;
            file.try_lock().map_err(|_| io::Error::other("another server is using it"))?;
            let known = scan(&file)?;
            Ok(Self { file, path: path.into(), job, known, synced: Instant::now() })
        };
        open().map_err(system(format!("cannot use the journal {}", path.display())))
    }

    fn key(&self, id: TaskId, task: &[u8]) -> Key {
        blake3::Hasher::new_keyed(&self.job)
            .update(&id.to_le_bytes())
            .update(task)
            .finalize()
            .into()
    }

    /// The last result that a task had when the file was opened.
    pub fn recall(&self, id: TaskId, task: &[u8]) -> Option<Vec<u8>> {
        let &(start, length) = self.known.get(&self.key(id, task))?;
        let mut result = vec![0; length];
        self.file.read_exact_at(&mut result, start).ok().map(|()| result)
    }

    /// Adds a result.
    pub fn record(&mut self, id: TaskId, task: &[u8], result: &[u8]) -> Result<()> {
        let body = [&self.key(id, task), result].concat();
        let head = [body.len() as u32, crc32fast::hash(&body)].map(u32::to_le_bytes);
        let mut written = self.file.write_all(&[head.as_flattened(), &body].concat());
        if self.synced.elapsed() > SYNC {
            (written, self.synced) = (written.and_then(|()| self.file.sync_data()), Instant::now());
        }
        written.map_err(system(format_args!("cannot write the journal {}", self.path.display())))
    }
}

/// Passes over a damaged record, whose task will be done again, and cuts off one that was left unfinished.
fn scan(mut file: &File) -> io::Result<HashMap<Key, (u64, usize)>> {
    let (header, size) = ([*MAGIC, VERSION.to_le_bytes()].concat(), file.metadata()?.len());
    let (mut reader, mut known, mut body) = (BufReader::new(file), HashMap::new(), Vec::new());
    reader.by_ref().take(8).read_to_end(&mut body)?;
    if !header.starts_with(&body) {
        let is_ours = body.starts_with(MAGIC);
        return Err(io::Error::other(if is_ours {
            "it has a later version than this library reads"
        } else {
            "it is no journal"
        }));
    }
    file.write_all(&header[body.len()..])?;

    let (mut end, mut head) = (8, [[0; 4]; 2]);
    while end + 8 <= size {
        reader.read_exact(head.as_flattened_mut())?;
        let [length, sum] = head.map(u32::from_le_bytes);
        if end + 8 + u64::from(length) > size {
            break;
        }
        body.resize(length as usize, 0);
        reader.read_exact(&mut body)?;
        end += 8 + u64::from(length);
        if let Some((key, result)) =
            body.split_first_chunk().filter(|_| crc32fast::hash(&body) == sum)
        {
            known.insert(*key, (end - result.len() as u64, result.len()));
        }
    }
    file.set_len(end).map(|()| known)
}
