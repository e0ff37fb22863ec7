//! Shared memory, for processes on one machine.
//!
//! At a meeting each process fills its own *slot* and reads everyone's, so there is no lock, no
//! leader and one trip between caches. Meetings use two sets of slots in turn: nobody can reach the
//! next but one until all have left this.

mod segment;

use std::{hint, sync::atomic::Ordering, thread};

use self::segment::Segment;
use crate::{
    Error, Result, Settings,
    call::processes,
    medium::{Medium, Offer, Stamp},
    wait::{Waiter, Watch},
};

/// The looks at a slot before the core is given away, while each process can have one of its own.
const SPINS: u32 = 400;
/// The times that it is given away before the wait begins to watch the clock.
const YIELDS: u32 = 16;

pub struct Shm {
    segment: Segment,
    watch: Watch,
    iproc: usize,
    /// It stands in the top bits of a slot's stamp, and may wrap: no slot is more than two behind.
    meetings: u16,
    stamps: Vec<Stamp>,
    spins: u32,
}

impl Shm {
    pub fn join(name: &str, settings: &Settings, mut watch: Watch) -> Result<Self> {
        let Settings { iproc, nproc, .. } = *settings;
        let segment =
            Segment::share(name, iproc, nproc, &mut watch).map_err(|it| watch.report(it))?;
        watch.is_blind = false;
        let crowded = thread::available_parallelism().is_ok_and(|cores| cores.get() < nproc);
        let (stamps, spins) = (vec![Stamp(0); nproc], if crowded { 0 } else { SPINS });
        Ok(Self { segment, watch, iproc, meetings: 0, stamps, spins })
    }
}

impl Medium for Shm {
    fn meet(&mut self, offer: &Offer, words: &mut [u64]) -> Result<u32> {
        self.meetings = self.meetings.wrapping_add(1);
        let (meeting, slots) =
            (u64::from(self.meetings), self.segment.slots(self.meetings & 1 == 1));
        let own = Stamp(meeting << 48 | Stamp::of(offer).0);
        slots[self.iproc].word.store(offer.word, Ordering::Relaxed);
        slots[self.iproc].stamp.store(own.0, Ordering::Release);
        (self.stamps[self.iproc], words[self.iproc]) = (own, offer.word);

        let stamp = |process: usize| {
            Some(slots[process].stamp.load(Ordering::Acquire))
                .filter(|stamp| stamp >> 48 == meeting)
        };
        let (mut looks, mut waiter) = (0, None);
        for process in (0..words.len()).filter(|&process| process != self.iproc) {
            self.stamps[process] = loop {
                match stamp(process) {
                    Some(stamp) => break Stamp(stamp),
                    None if looks < self.spins => hint::spin_loop(),
                    None if looks < self.spins + YIELDS => thread::yield_now(),
                    None => {
                        let missing = || (0..slots.len()).filter(|&it| stamp(it).is_none());
                        let waiter = waiter.get_or_insert_with(|| Waiter::new(offer.call));
                        if waiter.pause(&mut self.watch, || processes(missing()))? {
                            // One may have come, and gone, since the first look.
                            let is_lost =
                                |&it: &usize| self.segment.has_gone(it) && stamp(it).is_none();
                            let lost = Vec::from_iter(missing().filter(is_lost));
                            if !lost.is_empty() {
                                let (who, call) = (processes(lost), offer.call);
                                return Err(Error::Fault(format!(
                                    "{who} died or exited while others waited in {call}"
                                )));
                            }
                        }
                    }
                }
                looks = looks.saturating_add(1);
            };
            words[process] = slots[process].word.load(Ordering::Relaxed);
        }
        Stamp::verdict(&self.stamps)
    }

    fn fail(&mut self, error: Error) -> Error {
        self.watch.report(error)
    }

    fn leave(&mut self) -> Result<()> {
        self.watch.leave()
    }
}
