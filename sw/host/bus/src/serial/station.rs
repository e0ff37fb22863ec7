//! One of the stations that share a board's line.

use std::sync::Arc;

use parking_lot::FairMutex;
use troop_spec::map::header::{MAX_STATIONS, STATIONS, on_board};

use super::{Serial, poll};
use crate::{Burst, Bus, Result};

/// A [`Bus`] to one station of a board. A wait leaves the line to the others between its reads.
#[derive(Clone)]
pub struct BoardStation {
    line: Arc<FairMutex<Serial>>,
    number: u32,
    clock_hz: u32,
}

impl Serial {
    /// The board's stations, in order.
    pub fn stations(mut self) -> Result<Vec<BoardStation>> {
        let (count, clock_hz) = (self.get(STATIONS)?.clamp(1, MAX_STATIONS), self.clock_hz);
        let line = Arc::new(FairMutex::new(self));
        let station = |number| BoardStation { line: line.clone(), number, clock_hz };
        Ok((0..count).map(station).collect())
    }
}

impl BoardStation {
    /// [`Serial::repairs`] of its line.
    pub fn repairs(&self) -> u64 {
        self.line.lock().repairs()
    }
}

impl Bus for BoardStation {
    fn transfer(&mut self, bursts: &mut [Burst<'_>]) -> Result<()> {
        self.transfer_watched(bursts, &mut |_| {})
    }

    fn transfer_watched(
        &mut self,
        bursts: &mut [Burst<'_>],
        progress: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let at = |address: &u32| on_board(self.number, *address);
        let moved = bursts.iter_mut().map(|burst| match burst {
            Burst::Read(address, step, words) => Burst::Read(at(address), *step, words),
            Burst::Write(address, step, words) => Burst::Write(at(address), *step, words),
        });
        self.line.lock().transfer_watched(&mut Vec::from_iter(moved), progress)
    }

    fn wait(&mut self, address: u32, mask: u32, value: u32, clocks: u64) -> Result<Option<u32>> {
        let clock_hz = self.clock_hz;
        poll(self, clock_hz, address, mask, value, clocks)
    }
}
