//! Gathers accesses into one transfer, since each transfer may be a slow round trip.

use std::borrow::Cow;

use troop_bus::{Burst, Bus, Result, Step};
use troop_spec::map::Register;

enum Access<'a> {
    Read(u32, usize),
    Write(u32, Cow<'a, [u32]>),
}

#[derive(Default)]
pub struct Batch<'a> {
    accesses: Vec<Access<'a>>,
    words_read: usize,
}

impl<'a> Batch<'a> {
    pub fn read(&mut self, address: u32, words: usize) -> &mut Self {
        self.accesses.push(Access::Read(address, words));
        self.words_read += words;
        self
    }

    pub fn write(&mut self, address: u32, words: impl Into<Cow<'a, [u32]>>) -> &mut Self {
        self.accesses.push(Access::Write(address, words.into()));
        self
    }

    pub fn get(&mut self, register: Register) -> &mut Self {
        self.read(register.address, 1)
    }

    pub fn set(&mut self, register: Register, value: u32) -> &mut Self {
        self.write(register.address, vec![value])
    }

    /// Gives all the words read, in order.
    pub fn run(&self, bus: &mut impl Bus) -> Result<Vec<u32>> {
        self.run_by(|bursts| bus.transfer(bursts))
    }

    /// The same, and tells `progress` now and then what share of the words has been moved.
    pub fn run_watched(
        &self,
        bus: &mut impl Bus,
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<u32>> {
        self.run_by(|bursts| {
            let total = bursts.iter().map(Burst::words).sum::<usize>().max(1) as f64;
            let mut moved = vec![0];
            bursts.iter().for_each(|burst| moved.push(moved[moved.len() - 1] + burst.words()));
            bus.transfer_watched(bursts, &mut |done| progress(moved[done] as f64 / total))
        })
    }

    fn run_by(&self, transfer: impl FnOnce(&mut [Burst]) -> Result<()>) -> Result<Vec<u32>> {
        let mut answers = vec![0; self.words_read];
        let mut rest = answers.as_mut_slice();
        let bursts = self.accesses.iter().map(|access| match access {
            Access::Write(address, words) => Burst::Write(*address, Step::Next, words),
            &Access::Read(address, words) => {
                Burst::Read(address, Step::Next, rest.split_off_mut(..words).unwrap_or_default())
            }
        });
        transfer(&mut bursts.collect::<Vec<_>>())?;
        Ok(answers)
    }
}
