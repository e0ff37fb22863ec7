//! Running in slices short enough for a person who watches.

use std::time::{Duration, Instant};

use troop_bus::Bus;

use crate::{Machine, Result, Stop};

/// Long against the round trips of a serial line, and too short for a person to mind.
const SLICE: Duration = Duration::from_millis(250);
/// The shortest slice, in cycles times nodes: about as long under Verilator.
const LEAST_WORK: u64 = 1 << 17;
const LEAST_CYCLES: u64 = 64;

/// Resumes a machine for a fraction of a second at a time, whatever its speed, so that the host can
/// show progress and be interrupted.
#[derive(Clone, Debug, Default)]
pub struct Pace {
    doublings: u32,
    elapsed: Duration,
}

impl Pace {
    /// Like [`Machine::resume`], but may give [`Stop::Limit`] before `cycles` have passed.
    pub fn resume(&mut self, machine: &mut Machine<impl Bus>, cycles: u64) -> Result<Stop> {
        let least = LEAST_CYCLES.max(LEAST_WORK / u64::from(machine.program.mesh.nodes()));
        let (slice, start) = (least << self.doublings, Instant::now());
        let stop = machine.resume_while(cycles.min(slice), || start.elapsed() < SLICE)?;
        let took = start.elapsed();
        self.elapsed += took;
        if took > 3 * SLICE {
            self.doublings = self.doublings.saturating_sub(1);
        } else if took < SLICE && stop == Stop::Limit && slice <= cycles.min(u32::MAX.into()) {
            self.doublings += 1;
        }
        Ok(stop)
    }

    /// The time spent in [`resume`](Self::resume).
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}
