//! Takes the VCD text that Verilator writes to a file, as it is or as FST.

mod fst;

use std::{
    fs::File,
    io::{self, BufReader, Write},
    net::Shutdown,
    os::{
        fd::{AsRawFd, RawFd},
        unix::net::UnixStream,
    },
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, JoinHandle},
};

use crate::{Result, error::at};

static LOST: AtomicBool = AtomicBool::new(false);

/// Whether some waveform of this process could not be written whole, as on a full disk. Its simulation has
/// gone on, and the cause went to standard error when that was dropped.
pub fn has_lost_a_waveform() -> bool {
    LOST.load(Ordering::Relaxed)
}

/// A thread that fills one file. Dropping it waits until the file is complete.
pub(crate) struct Writer {
    path: PathBuf,
    socket: UnixStream,
    thread: Option<JoinHandle<io::Result<()>>>,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let is_fst = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("fst"));
        let mut file = File::create(path).map_err(at(path))?;
        let (socket, other_end) = UnixStream::pair().map_err(at(path))?;
        let thread = thread::spawn(move || {
            let mut text = BufReader::with_capacity(1 << 18, other_end);
            let outcome = match is_fst {
                true => fst::convert(&mut text, file),
                false => io::copy(&mut text, &mut file).map(drop),
            };
            // Verilator ends the process if a write of its own fails.
            io::copy(&mut text, &mut io::sink()).and(outcome)
        });
        Ok(Self { path: path.into(), socket, thread: Some(thread) })
    }

    /// Where the text is to be written.
    pub fn descriptor(&self) -> RawFd {
        self.socket.as_raw_fd()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Write);
        let Some(thread) = self.thread.take() else { return };
        if let Err(cause) = thread.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into())) {
            LOST.store(true, Ordering::Relaxed);
            let _ = writeln!(io::stderr(), "error: cannot write {}: {cause}", self.path.display());
        }
    }
}
