//! Fetches a station's log of its latest attempts.

use troop_bus::{Batch, Bus, Result};
use troop_spec::{
    map::net::log::*,
    net::{Kind, Status},
};

/// One attempt, as a station has logged it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Logged {
    /// When it ended, in the station's clocks since power-up.
    pub clocks: u64,
    /// What it was.
    pub kind: Kind,
    /// How it went.
    pub status: Status,
    /// The stages that net-out was set for.
    pub stages: u32,
}

/// The attempts that have been fetched from one station. The default begins at its power-up.
///
/// A station keeps its last 512. Fetching changes nothing there, so it disturbs no other program.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// Oldest first.
    pub attempts: Vec<Logged>,
    /// Those that the station had overwritten before they were fetched.
    pub dropped: u64,
    /// The number of the next attempt, and the latest clock that is known to have passed.
    next: u32,
    clocks: u64,
}

impl Log {
    /// One that begins with the station's next attempt.
    pub fn from_now(bus: &mut impl Bus) -> Result<Self> {
        let words = Batch::default()
            .get(LOG_NOW_HIGH)
            .read(LOG_NOW_LOW.address, 2)
            .get(LOG_COUNT)
            .run(bus)?;
        let [before, low, after, next] = words[..] else { unreachable!("four were asked for") };
        // If the low half has wrapped meanwhile, it shows on which side of that it was read.
        let high = if low >> 31 == 1 { before } else { after };
        Ok(Self { next, clocks: u64::from(high) << 32 | u64::from(low), ..Self::default() })
    }

    /// The station's clock at the end of the last attempt, or else as the log began.
    pub fn clocks(&self) -> u64 {
        self.clocks
    }

    /// Adds the attempts that have ended since the last call.
    pub fn fetch(&mut self, bus: &mut impl Bus) -> Result<()> {
        let end = bus.get(LOG_COUNT)?;
        let kept = end.wrapping_sub(self.next).min(ENTRIES);
        if kept == 0 {
            return Ok(());
        }
        let (first, mut batch) = (end.wrapping_sub(kept), Batch::default());
        let unwrapped = kept.min(ENTRIES - first % ENTRIES);
        for window in [LOG_STATUSES, LOG_CLOCKS, LOG_DETAILS] {
            batch.read(window.at(first % ENTRIES), unwrapped as usize);
            batch.read(window.base, (kept - unwrapped) as usize);
        }
        let words = batch.get(LOG_COUNT).run(bus)?;
        let [statuses, clocks, details] = [0, 1, 2].map(|at| &words[at * kept as usize..]);

        // Net-out goes on meanwhile, and may have overwritten the oldest.
        let spoilt = words[words.len() - 1].wrapping_sub(first).saturating_sub(ENTRIES).min(kept);
        self.dropped += u64::from(first.wrapping_sub(self.next)) + u64::from(spoilt);
        for at in spoilt as usize..kept as usize {
            let counted =
                u64::from(detail::CLOCKS_HIGH.get(details[at])) << 32 | u64::from(clocks[at]);
            self.clocks += counted.wrapping_sub(self.clocks) % (1 << CLOCK_BITS);
            let kind = Kind::from_code(detail::KIND.get(details[at]));
            let kind = kind
                .ok_or_else(|| troop_bus::Error::Link("the log of attempts is damaged".into()))?;
            let (status, stages) = (Status(statuses[at]), detail::STAGES.get(details[at]));
            self.attempts.push(Logged { clocks: self.clocks, kind, status, stages });
        }
        self.next = end;
        Ok(())
    }
}
