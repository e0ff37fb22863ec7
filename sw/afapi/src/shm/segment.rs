//! The memory that a group shares. It has no name: process 0 makes it, and hands it to each of the
//! others through a socket. So it goes with the last of them, however they end.

use std::{
    fs::File,
    io::{self, ErrorKind},
    sync::atomic::AtomicU64,
};

use memmap2::MmapRaw;
use troop_bus::local::{Channel, Listener, memory};

use crate::{
    Error, MAX_PROCESSES, Result,
    call::{Call, Function, others, processes},
    vigil::{Vigil, Watch},
};

/// The version of the slots' layout, which is part of the socket's name.
const VERSION: u32 = 1;

#[repr(C)]
pub struct Slot {
    pub stamp: AtomicU64,
    pub word: AtomicU64,
}

pub struct Segment {
    map: MmapRaw,
    nproc: usize,
}

fn cannot(cause: io::Error) -> Error {
    Error::Setup(format!("cannot share memory: {cause}"))
}

impl Segment {
    const SLOTS: usize = 2 * MAX_PROCESSES;

    pub fn share(name: &str, iproc: usize, nproc: usize, watch: &mut Watch) -> Result<Self> {
        let socket = format!("afapi-{VERSION}/{name}");
        let file = if iproc == 0 {
            host(&socket, nproc, watch)
        } else {
            visit(&socket, iproc, nproc, watch)
        };
        let map = memmap2::MmapOptions::new().len(size_of::<[Slot; Self::SLOTS]>()).map_raw(&file?);
        Ok(Self { map: map.map_err(cannot)?, nproc })
    }

    /// A slot for each process.
    pub fn slots(&self, odd: bool) -> &[Slot] {
        #[allow(unsafe_code, reason = "no library gives atomics in a shared mapping")]
        // SAFETY: the mapping is aligned to a page, has this size, and lives as long as `self`. Any
        // bits are a `Slot`, and every process touches them only as atomics.
        let all = unsafe { &*self.map.as_ptr().cast::<[Slot; Self::SLOTS]>() };
        &all[usize::from(odd) * self.nproc..][..self.nproc]
    }
}

fn host(socket: &str, nproc: usize, watch: &mut Watch) -> Result<File> {
    let file = memory("troop-afapi", size_of::<[Slot; Segment::SLOTS]>()).map_err(cannot)?;
    if nproc > 1 {
        for guest in await_guests(socket, nproc, watch)? {
            guest.send_file(&file).map_err(cannot)?;
        }
    }
    Ok(file)
}

fn await_guests(socket: &str, nproc: usize, watch: &mut Watch) -> Result<Vec<Channel>> {
    let listener = Listener::bind(socket).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Error::Setup(
            "another process 0 is starting a group; to run two at once, name them: shm:NAME".into(),
        ),
        _ => cannot(cause),
    })?;
    let (mut guests, mut come) = (Vec::new(), 1_u64);
    let mut vigil = Vigil::new(Call::new(Function::Init));
    while guests.len() < nproc - 1 {
        let Some(mut guest) = listener.accept().map_err(cannot)? else {
            vigil.pause(watch, || processes((0..nproc).filter(|it| come >> it & 1 == 0)))?;
            continue;
        };
        let (iproc, theirs): (usize, usize) = guest.receive().map_err(cannot)?;
        if theirs != nproc || iproc >= nproc {
            return Err(Error::Fault(format!(
                "process {iproc} is one of {theirs}, but process 0 of {nproc}"
            )));
        }
        if come >> iproc & 1 == 1 {
            return Err(Error::Fault(format!("two processes have the number {iproc}")));
        }
        come |= 1 << iproc;
        guests.push(guest);
    }
    Ok(guests)
}

fn visit(socket: &str, iproc: usize, nproc: usize, watch: &mut Watch) -> Result<File> {
    let mut vigil = Vigil::new(Call::new(Function::Init));
    loop {
        let mut host = match Channel::connect(socket) {
            Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => {
                vigil.pause(watch, || processes([0]))?;
                continue;
            }
            outcome => outcome.map_err(cannot)?,
        };
        host.send(&(iproc, nproc)).map_err(cannot)?;
        loop {
            match host.receive_file() {
                Ok(Some(file)) => return Ok(file),
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {
                    vigil.pause(watch, others)?;
                }
                // The launcher knows better why process 0 has gone.
                _ if watch.launcher.is_some() => break,
                _ => {
                    return Err(Error::Fault(
                        "process 0 has gone before the group was whole".into(),
                    ));
                }
            }
        }
    }
}
