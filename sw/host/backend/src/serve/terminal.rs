//! A pseudo-terminal, and the link by which its user finds it.

use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStringExt, fs::symlink},
    },
    path::{Path, PathBuf},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    fs::{Mode, OFlags, fcntl_setfl},
    io::{Errno, FdFlags, fcntl_setfd},
    pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt},
    termios::{OptionalActions, tcgetattr, tcsetattr},
};

/// The far end of what looks like a serial port. Dropping it is pulling the plug.
pub struct Terminal {
    master: File,
    /// Keeps the settings, and keeps the master from hanging up, between one user and the next.
    _slave: OwnedFd,
    device: PathBuf,
    link: PathBuf,
}

impl Terminal {
    /// Makes a terminal that is to be known as `link`. A link to another terminal, as a killed
    /// server leaves, is removed; anything else of that name is refused.
    pub fn new(link: &Path) -> io::Result<Self> {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        fcntl_setfl(&master, OFlags::NONBLOCK)?;
        grantpt(&master).and_then(|()| unlockpt(&master))?;
        let device = PathBuf::from(OsString::from_vec(ptsname(&master, [])?.into_bytes()));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(&device, flags, Mode::empty())?;
        let mut settings = tcgetattr(&slave)?;
        settings.make_raw();
        tcsetattr(&slave, OptionalActions::Now, &settings)?;

        if fs::read_link(link).is_ok_and(|old| old.parent() == device.parent()) {
            fs::remove_file(link)?;
        } else if link.symlink_metadata().is_ok() {
            return Err(io::Error::new(ErrorKind::AlreadyExists, "something else has that name"));
        }
        std::path::absolute(link)?.parent().map(fs::metadata).transpose()?;
        Ok(Self { master: master.into(), _slave: slave, device, link: link.into() })
    }

    /// Makes the link, which lasts as long as the terminal, and gives the device behind it.
    pub fn publish(&self) -> io::Result<&Path> {
        symlink(&self.device, &self.link).map(|()| self.device.as_path())
    }

    /// What its user has written, or first writes within `timeout`.
    pub fn receive<'a>(&self, buffer: &'a mut [u8], timeout: Duration) -> io::Result<&'a [u8]> {
        if !timeout.is_zero() {
            Self::await_any([self].into_iter(), timeout)?;
        }
        unless_blocked((&self.master).read(buffer)).map(|count| &buffer[..count])
    }

    /// Waits until the user of one of these has written, for no longer than `timeout`.
    pub(super) fn await_any<'a>(
        terminals: impl Iterator<Item = &'a Self>,
        timeout: Duration,
    ) -> io::Result<()> {
        let timeout = Timespec::try_from(timeout).map_err(io::Error::other)?;
        let mut masters =
            Vec::from_iter(terminals.map(|it| PollFd::new(&it.master, PollFlags::IN)));
        match poll(&mut masters, Some(&timeout)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(cause) => Err(cause.into()),
        }
    }

    /// Gives how many of the bytes its user has room for. The others are not sent.
    pub fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        unless_blocked((&self.master).write(bytes))
    }
}

fn unless_blocked(outcome: io::Result<usize>) -> io::Result<usize> {
    outcome.or_else(|cause| if cause.kind() == ErrorKind::WouldBlock { Ok(0) } else { Err(cause) })
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if fs::read_link(&self.link).is_ok_and(|target| target == self.device) {
            let _ = fs::remove_file(&self.link);
        }
    }
}
