//! Takes the VCD text that Verilator writes to a file, as it is or as FST.

mod fst;
mod merge;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    net::Shutdown,
    os::{
        fd::{AsRawFd, RawFd},
        unix::net::UnixStream,
    },
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, JoinHandle},
};

use self::merge::Merged;
use crate::{Result, error::at};

static LOST: AtomicBool = AtomicBool::new(false);

/// Whether some waveform of this process could not be written whole, as on a full disk. Its simulation has
/// gone on, and the cause went to standard error when that was dropped.
pub fn has_lost_a_waveform() -> bool {
    LOST.load(Ordering::Relaxed)
}

/// Writes the text of a VCD to `path`: as FST if that ends in `.fst`. Its unit of time must be 1 ns.
pub fn save_waveform(vcd: &[u8], path: &Path) -> Result<()> {
    File::create(path).and_then(|file| save(vcd, path, file)).map_err(at(path))
}

fn save(mut vcd: impl BufRead, path: &Path, mut file: File) -> io::Result<()> {
    match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("fst")) {
        true => fst::convert(vcd, file),
        false => io::copy(&mut vcd, &mut file).map(drop),
    }
}

/// A thread that fills one file. Dropping it waits until the file is complete.
pub(crate) struct Writer {
    path: PathBuf,
    /// One for each simulator.
    sockets: Vec<UnixStream>,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Writer {
    /// One for a simulator whose text is kept as it is.
    pub fn create(path: &Path) -> Result<Self> {
        Self::start(path, 1, |mut sockets| sockets.remove(0))
    }

    /// One for simulators that run side by side, each with the name of its scope and its clock in hertz.
    pub fn merging(path: &Path, parts: Vec<(String, u32)>) -> Result<Self> {
        Self::start(path, parts.len(), |sockets| Merged::new(sockets, parts))
    }

    fn start<R: io::Read + Send + 'static>(
        path: &Path,
        count: usize,
        join: impl FnOnce(Vec<UnixStream>) -> R,
    ) -> Result<Self> {
        let file = File::create(path).map_err(at(path))?;
        let pairs = (0..count).map(|_| UnixStream::pair()).collect::<io::Result<_>>();
        let (sockets, other_ends) = pairs.map_err(at(path))?;
        let (mut text, name) =
            (BufReader::with_capacity(1 << 18, join(other_ends)), path.to_owned());
        let thread = thread::spawn(move || {
            let outcome = save(&mut text, &name, file);
            // Verilator ends the process if a write of its own fails.
            io::copy(&mut text, &mut io::sink()).and(outcome)
        });
        Ok(Self { path: path.into(), sockets, thread: Some(thread) })
    }

    /// Where that simulator's text is to be written.
    pub fn descriptor(&self, simulator: usize) -> RawFd {
        self.sockets[simulator].as_raw_fd()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.sockets.iter().for_each(|socket| drop(socket.shutdown(Shutdown::Write)));
        let Some(thread) = self.thread.take() else { return };
        if let Err(cause) = thread.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into())) {
            LOST.store(true, Ordering::Relaxed);
            let _ = writeln!(io::stderr(), "error: cannot write {}: {cause}", self.path.display());
        }
    }
}
