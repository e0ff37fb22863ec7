//! The memory that a group shares. It has no name: process 0 makes it, and hands it to each of the
//! others through a socket. So it goes with the last of them, however they end.
//!
//! Each process takes a *seat* there, which gives the size that it takes the group to have, and names a
//! socket of its own. Nobody connects to that; its name is free again once the process has gone.

use std::{
    fs::File,
    hash::{BuildHasher, RandomState},
    io::{self, ErrorKind},
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    time::{Duration, Instant},
};

use memmap2::MmapRaw;
use troop_bus::local::{Channel, Listener, memory};

use crate::{
    Error, MAX_PROCESSES, Result,
    call::{Call, Function, dissent, processes},
    medium::members,
    variable,
    wait::{Waiter, Watch},
};

/// The version of the layout, which is part of the socket's name.
const VERSION: u32 = 2;
/// Once two processes differ in the size, how long the rest have to come and hear of it.
const HEARING: Duration = Duration::from_secs(1);

#[repr(C)]
pub struct Slot {
    pub stamp: AtomicU64,
    pub word: AtomicU64,
}

#[repr(C)]
struct Layout {
    slots: [Slot; 2 * MAX_PROCESSES],
    /// A random number, with the size in its lowest byte; 0 until the process has come.
    seats: [AtomicU64; MAX_PROCESSES],
    /// The mask of the numbers that two processes have.
    doubled: AtomicU64,
}

pub struct Segment {
    map: MmapRaw,
    nproc: usize,
    _socket: Listener,
}

fn cannot(cause: io::Error) -> Error {
    Error::Setup(format!("cannot share memory: {cause}"))
}

fn socket_of(seat: u64) -> io::Result<Listener> {
    Listener::bind(&format!("afapi-seat/{seat:x}"))
}

impl Segment {
    /// Returns once the group is whole.
    pub fn share(name: &str, iproc: usize, nproc: usize, watch: &mut Watch) -> Result<Self> {
        let (name, mut waiter) =
            (format!("afapi-{VERSION}/{name}"), Waiter::new(Call::new(Function::Init)));
        let (file, listener) = if iproc == 0 {
            let file = memory("troop-afapi", size_of::<Layout>()).map_err(cannot)?;
            (file, (nproc > 1).then(|| listen(&name)).transpose()?)
        } else {
            (fetch(&name, &mut waiter, watch)?, None)
        };
        let map = memmap2::MmapOptions::new().len(size_of::<Layout>()).map_raw(&file);
        let seat = RandomState::new().hash_one(std::process::id()) << 8 | nproc as u64;
        let segment =
            Self { map: map.map_err(cannot)?, nproc, _socket: socket_of(seat).map_err(cannot)? };
        if segment.layout().seats[iproc].compare_exchange(0, seat, SeqCst, SeqCst).is_err() {
            segment.layout().doubled.fetch_or(1 << iproc, SeqCst);
        }
        let hand_out = || {
            while let Some(guest) = listener.as_ref().map_or(Ok(None), Listener::accept)? {
                // One that has died meanwhile stays missing.
                let _ = guest.send_file(&file);
            }
            Ok(())
        };
        segment.await_all(hand_out, &mut waiter, watch).map(|()| segment)
    }

    fn await_all(
        &self,
        hand_out: impl Fn() -> io::Result<()>,
        waiter: &mut Waiter,
        watch: &mut Watch,
    ) -> Result<()> {
        let (mut disputed, mut gone) = (None, Vec::new());
        loop {
            hand_out().map_err(cannot)?;
            let Layout { seats, doubled, .. } = self.layout();
            if let Some(number) = members(doubled.load(SeqCst)).next() {
                return Err(Error::Fault(format!("two processes have the number {number}")));
            }
            let sizes = seats.each_ref().map(|seat| usize::from(seat.load(SeqCst) as u8));
            let come = || sizes.iter().copied().enumerate().filter(|&(_, size)| size > 0);
            let most = come().fold(self.nproc, |most, (_, size)| most.max(size));
            let is_whole = sizes.iter().take(most).all(|&size| size > 0);
            let missing = || processes((0..self.nproc).filter(|&process| sizes[process] == 0));
            if come().any(|(_, size)| size != self.nproc) {
                if is_whole || disputed.get_or_insert_with(Instant::now).elapsed() > HEARING {
                    let had = |size: &usize| format!("had {}={size}", variable::NPROC);
                    return Err(Error::Fault(dissent(come(), had)));
                }
            } else if is_whole {
                return Ok(());
            } else if !gone.is_empty() {
                let (gone, missing) = (processes(gone), missing());
                return Err(Error::Fault(format!(
                    "{gone} ended while p_init waited for {missing}"
                )));
            }
            if waiter.pause(watch, missing)? {
                gone = come().map(|(process, _)| process).filter(|&it| self.has_gone(it)).collect();
            }
        }
    }

    fn layout(&self) -> &Layout {
        #[allow(unsafe_code, reason = "no library gives atomics in a shared mapping")]
        // SAFETY: the mapping is aligned to a page, has this size, and lives as long as `self`. Any
        // bits are a `Layout`, and every process touches them only as atomics.
        unsafe {
            &*self.map.as_ptr().cast()
        }
    }

    /// A slot for each process.
    pub fn slots(&self, odd: bool) -> &[Slot] {
        &self.layout().slots[usize::from(odd) * self.nproc..][..self.nproc]
    }

    /// Whether a process that had come has died, or dropped its group.
    pub fn has_gone(&self, process: usize) -> bool {
        socket_of(self.layout().seats[process].load(SeqCst)).is_ok()
    }
}

fn listen(name: &str) -> Result<Listener> {
    Listener::bind(name).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Error::Setup(
            "another process 0 is starting a group; to run two at once, name them: shm:NAME".into(),
        ),
        _ => cannot(cause),
    })
}

/// Calls process 0 until it has handed the memory over.
fn fetch(name: &str, waiter: &mut Waiter, watch: &mut Watch) -> Result<File> {
    let mut line = None;
    loop {
        match line.as_ref().map(Channel::receive_file) {
            Some(Ok(Some(file))) => return Ok(file),
            Some(Err(cause)) if cause.kind() == ErrorKind::WouldBlock => {}
            _ => {
                line = match Channel::connect(name) {
                    Err(cause) if cause.kind() == ErrorKind::ConnectionRefused => None,
                    outcome => Some(outcome.map_err(cannot)?),
                }
            }
        }
        waiter.pause(watch, || processes([0]))?;
    }
}
