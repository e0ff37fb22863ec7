//! The log of net-out's attempts.

use troop_spec::{
    map::net::log::*,
    net::{Kind, Status},
};

pub struct Log {
    count: u32,
    /// Each has its word of the three windows.
    entries: Vec<[u32; 3]>,
}

impl Log {
    pub fn new() -> Self {
        Self { count: 0, entries: vec![[0; 3]; ENTRIES as usize] }
    }

    pub fn add(&mut self, status: Status, kind: Kind, stages: u32, now: u64) {
        let detail = high(now) | detail::KIND.put(kind.code()) | detail::STAGES.put(stages);
        self.entries[(self.count % ENTRIES) as usize] = [status.0, now as u32, detail];
        self.count = self.count.wrapping_add(1);
    }

    pub fn read(&self, address: u32, now: u64) -> u32 {
        let mut windows = [LOG_STATUSES, LOG_CLOCKS, LOG_DETAILS].into_iter().enumerate();
        match windows.find_map(|(at, window)| Some((at, window.index_of(address)?))) {
            Some((at, index)) => self.entries[index as usize][at],
            None if address == LOG_COUNT.address => self.count,
            None if address == LOG_NOW_LOW.address => now as u32,
            None if address == LOG_NOW_HIGH.address => high(now),
            None => 0,
        }
    }
}

fn high(clocks: u64) -> u32 {
    detail::CLOCKS_HIGH.get((clocks >> 32) as u32)
}
