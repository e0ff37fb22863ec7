//! Messages between processes of one user on one machine.
//!
//! The sockets have names in Linux's abstract space, so nothing is left behind however a process ends.
//! Such a name has no permissions; instead each end refuses another user at the other.

use std::{
    fs::File,
    io::{self, BufReader, ErrorKind, IoSlice, IoSliceMut},
    mem::MaybeUninit,
    os::{
        fd::AsFd,
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener, UnixStream},
    },
};

use rustix::{
    fs::{MemfdFlags, memfd_create},
    io::retry_on_intr,
    net::{
        RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
        SendAncillaryMessage, SendFlags, recvmsg, send, sendmsg, sockopt::socket_peercred,
    },
    process::geteuid,
};
use serde::{Serialize, de::DeserializeOwned};

use crate::framing;

/// The bytes of a message at most: more than all of a station's memory.
const MOST_BYTES: usize = 1 << 28;

fn address(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(format!("troop/{}/{name}", geteuid().as_raw()))
}

fn is_own(stream: &UnixStream) -> io::Result<bool> {
    Ok(socket_peercred(stream)?.uid == geteuid())
}

/// Zeroed memory that has no name, to map and to [hand over](Channel::send_file). `label` only shows in `/proc`.
pub fn memory(label: &str, bytes: usize) -> io::Result<File> {
    let file = File::from(memfd_create(label, MemfdFlags::CLOEXEC)?);
    file.set_len(bytes as u64).map(|()| file)
}

/// A name to which this user's processes can connect.
pub struct Listener(UnixListener);

impl Listener {
    /// Takes `name`, or fails with [`ErrorKind::AddrInUse`].
    pub fn bind(name: &str) -> io::Result<Self> {
        let listener = UnixListener::bind_addr(&address(name)?)?;
        listener.set_nonblocking(true).map(|()| Self(listener))
    }

    /// A process that has connected, if there is one.
    pub fn accept(&self) -> io::Result<Option<Channel>> {
        match self.0.accept() {
            Ok((stream, _)) => Ok(is_own(&stream)?.then(|| Channel::new(stream))),
            Err(cause) if cause.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(cause) => Err(cause),
        }
    }
}

/// One end of a connection.
pub struct Channel {
    stream: BufReader<UnixStream>,
    queued: Vec<u8>,
}

impl Channel {
    fn new(stream: UnixStream) -> Self {
        Self { stream: BufReader::new(stream), queued: Vec::new() }
    }

    /// Connects to a [`Listener`], or fails with [`ErrorKind::ConnectionRefused`].
    pub fn connect(name: &str) -> io::Result<Self> {
        let stream = UnixStream::connect_addr(&address(name)?)?;
        if is_own(&stream)? {
            Ok(Self::new(stream))
        } else {
            Err(ErrorKind::PermissionDenied.into())
        }
    }

    /// Keeps `message` to go before the next that is sent.
    pub fn queue(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.queued.extend(framing::encode(message, MOST_BYTES)?);
        Ok(())
    }

    /// Sends `message`. A peer that has gone is an error, and no signal.
    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.queue(message)?;
        while !self.queued.is_empty() {
            let sent =
                retry_on_intr(|| send(self.stream.get_ref(), &self.queued, SendFlags::NOSIGNAL))?;
            self.queued.drain(..sent);
        }
        Ok(())
    }

    /// Waits for the next message.
    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        framing::receive(&mut self.stream, MOST_BYTES)
    }

    /// Hands the peer an open file.
    pub fn send_file(&self, file: &File) -> io::Result<()> {
        let (mut space, files) =
            ([MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))], [file.as_fd()]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&files));
        Ok(sendmsg(self.stream.get_ref(), &[IoSlice::new(&[0])], &mut control, SendFlags::NOSIGNAL)
            .map(drop)?)
    }

    /// Takes one without waiting: [`ErrorKind::WouldBlock`] if it has not come, and none if the peer has gone.
    pub fn receive_file(&self) -> io::Result<Option<File>> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let flags = RecvFlags::DONTWAIT | RecvFlags::CMSG_CLOEXEC;
        recvmsg(self.stream.get_ref(), &mut [IoSliceMut::new(&mut [0])], &mut control, flags)?;
        Ok(control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next().map(File::from),
            _ => None,
        }))
    }
}
