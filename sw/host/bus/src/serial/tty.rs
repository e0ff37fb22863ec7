//! The operating system's side of a serial line. No call blocks for longer than it is told.

use std::{
    io::{self, ErrorKind, Read, Write},
    os::fd::{AsRawFd, BorrowedFd},
    path::Path,
    time::Duration,
};

use rustix::fs::{FlockOperation, OFlags, fcntl_setfl, flock};
use serialport::{SerialPort, TTYPort};
use troop_spec::line::BAUD_RATES;

use super::Failure;

/// A line that takes no byte for this long is dead.
const STUCK: Duration = Duration::from_secs(4);

pub(super) struct Tty(TTYPort);

impl Tty {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let closed = |cause: &dyn std::fmt::Display| Failure::Closed(cause.to_string());
        path.metadata().map_err(|cause| closed(&cause))?;
        // The crate's exclusive mode outlives a killed process on a pseudo-terminal. A lock does not.
        let settings = serialport::new(path.to_string_lossy(), BAUD_RATES[BAUD_RATES.len() - 1]);
        let port = settings.exclusive(false).open_native().map_err(|cause| match cause.kind() {
            serialport::ErrorKind::NoDevice => Failure::Busy,
            serialport::ErrorKind::Io(ErrorKind::PermissionDenied) => {
                closed(&"permission denied; on Linux, join the group that owns it, often dialout")
            }
            _ => closed(&cause),
        })?;
        #[allow(unsafe_code, reason = "`TTYPort` lends its descriptor in no other way")]
        // SAFETY: `port` keeps the descriptor open for longer than this borrow.
        let file = unsafe { BorrowedFd::borrow_raw(port.as_raw_fd()) };
        flock(file, FlockOperation::NonBlockingLockExclusive).map_err(|_| Failure::Busy)?;
        fcntl_setfl(file, OFlags::NONBLOCK).map_err(|cause| closed(&cause))?;
        #[cfg(target_os = "linux")]
        ask_for_low_latency(file);
        Ok(Self(port))
    }

    /// False if the adapter has no such rate.
    pub fn set_baud(&mut self, baud: u32) -> bool {
        self.0.set_baud_rate(baud).is_ok()
    }

    pub fn send(&mut self, mut bytes: &[u8]) -> Result<(), Failure> {
        self.set_timeout(STUCK)?;
        while !bytes.is_empty() {
            match self.0.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(cause) if cause.kind() == ErrorKind::TimedOut => return Err(Failure::Silent),
                Err(cause) if is_passing(&cause) => {}
                Err(cause) => return Err(Failure::Gone(cause)),
            }
        }
        Ok(())
    }

    /// Appends what has come, or the first that comes within `timeout`. False if nothing does.
    pub fn receive(&mut self, to: &mut Vec<u8>, timeout: Duration) -> Result<bool, Failure> {
        let mut buffer = [0; 4096];
        self.set_timeout(timeout)?;
        match self.0.read(&mut buffer) {
            Ok(0) => Err(Failure::Gone(ErrorKind::UnexpectedEof.into())),
            Ok(count) => {
                to.extend(&buffer[..count]);
                Ok(true)
            }
            Err(cause) if cause.kind() == ErrorKind::TimedOut || is_passing(&cause) => Ok(false),
            Err(cause) => Err(Failure::Gone(cause)),
        }
    }

    fn set_timeout(&mut self, timeout: Duration) -> Result<(), Failure> {
        self.0.set_timeout(timeout).map_err(|cause| Failure::Gone(cause.into()))
    }
}

/// Linux then has an FTDI adapter hold a short reply back for 1 ms, not 16. It needs no privilege, and a
/// port that has no such setting works without.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "`serialport` and `rustix` have no call for this")]
fn ask_for_low_latency(port: BorrowedFd<'_>) {
    const ASYNC_LOW_LATENCY: libc::c_int = 1 << 13;

    /// The kernel's `serial_struct`, with room to spare.
    #[derive(Default)]
    #[repr(C, align(8))]
    struct Settings {
        before: [libc::c_int; 4],
        flags: libc::c_int,
        after: [libc::c_int; 27],
    }

    let (port, mut settings) = (port.as_raw_fd(), Settings::default());
    // SAFETY: the call writes one `serial_struct`, which is no larger than `settings`.
    if unsafe { libc::ioctl(port, libc::TIOCGSERIAL, &raw mut settings) } == 0 {
        settings.flags |= ASYNC_LOW_LATENCY;
        // SAFETY: it reads the same.
        unsafe { libc::ioctl(port, libc::TIOCSSERIAL, &raw const settings) };
    }
}

fn is_passing(cause: &io::Error) -> bool {
    matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
