//! Gathers accesses into one transfer, since each transfer may be a slow round trip.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use troop_spec::map::Register;

use crate::{Burst, Bus, Result, Step};

#[derive(Debug, Serialize, Deserialize)]
enum Access<'a> {
    Read(u32, Step, u32),
    Write(u32, Step, Cow<'a, [u32]>),
}

/// A transfer that is yet to be made, here or by another process.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Batch<'a>(Vec<Access<'a>>);

impl<'a> Batch<'a> {
    /// The same accesses as `bursts`.
    pub fn of(bursts: &[Burst<'a>]) -> Self {
        let access = |burst: &Burst<'a>| match *burst {
            Burst::Read(at, step, ref words) => Access::Read(at, step, words.len() as u32),
            Burst::Write(at, step, words) => Access::Write(at, step, words.into()),
        };
        Self(bursts.iter().map(access).collect())
    }

    /// Adds a [`Bus::read`].
    pub fn read(&mut self, address: u32, words: usize) -> &mut Self {
        self.0.push(Access::Read(address, Step::Next, words as u32));
        self
    }

    /// Adds a [`Bus::write`].
    pub fn write(&mut self, address: u32, words: impl Into<Cow<'a, [u32]>>) -> &mut Self {
        self.0.push(Access::Write(address, Step::Next, words.into()));
        self
    }

    /// Adds a [`Bus::get`].
    pub fn get(&mut self, register: Register) -> &mut Self {
        self.read(register.address, 1)
    }

    /// Adds a [`Bus::set`].
    pub fn set(&mut self, register: Register, value: u32) -> &mut Self {
        self.write(register.address, vec![value])
    }

    /// How many words it reads.
    pub fn words_read(&self) -> u64 {
        self.0
            .iter()
            .map(|it| if let Access::Read(.., words) = *it { u64::from(words) } else { 0 })
            .sum()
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
            let mut moved = vec![0];
            bursts.iter().for_each(|burst| moved.push(moved[moved.len() - 1] + burst.words()));
            let total = moved[bursts.len()].max(1) as f64;
            bus.transfer_watched(bursts, &mut |done| progress(moved[done] as f64 / total))
        })
    }

    fn run_by(&self, transfer: impl FnOnce(&mut [Burst]) -> Result<()>) -> Result<Vec<u32>> {
        let mut answers = vec![0; self.words_read() as usize];
        let mut rest = answers.as_mut_slice();
        let bursts = self.0.iter().map(|access| match access {
            Access::Write(address, step, words) => Burst::Write(*address, *step, words),
            &Access::Read(address, step, words) => {
                Burst::Read(address, step, rest.split_off_mut(..words as usize).unwrap_or_default())
            }
        });
        transfer(&mut Vec::from_iter(bursts))?;
        Ok(answers)
    }
}
