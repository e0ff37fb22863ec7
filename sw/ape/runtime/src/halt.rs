//! Waiting for the core to halt.

use troop_bus::{Batch, Bus};
use troop_spec::map::ape::*;

use crate::{Error, Result};

/// Far more clocks than the pipelines need to fill and to run dry.
const SLACK: u64 = 10_000;
/// So many waits together outlast any stall, even on a served board, whose clock is slower than it says.
const STILL_WAITS: u32 = 64;

/// Waits for a run or a fill that has about `clocks` of work. Stalls come on top of those, and a link can
/// only estimate clocks from the time, so the core is given up on only once its counts stand still.
pub(crate) fn await_halt(bus: &mut impl Bus, mut clocks: u64) -> Result<()> {
    let halted = status::HALTED.mask();
    let (mut last, mut still) = (Vec::new(), 0);
    while bus.wait(STATUS.address, halted, halted, clocks + SLACK)?.is_none() {
        let counts = Batch::default().read(CYCLES_LOW.address, 2).get(FILL_COUNT).run(bus)?;
        (still, clocks) = if counts == last { (still + 1, 0) } else { (0, clocks) };
        if still == STILL_WAITS {
            return Err(Error::Stuck);
        }
        last = counts;
    }
    Ok(())
}
