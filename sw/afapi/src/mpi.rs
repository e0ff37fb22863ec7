//! MPI, for many machines. A meeting is one all-gather, and each process does its own arithmetic, so
//! the bits are those of every other medium.

use std::time::Duration;

use mpi::{
    Threading,
    environment::{Universe, is_finalized},
    topology::SimpleCommunicator,
    traits::*,
};

use crate::{
    Error, Group, MAX_PROCESSES, Result,
    call::{Call, Function, others},
    medium::{Medium, Need, Offer, Stamp},
    vigil::{Vigil, Watch},
};

struct Mpi {
    /// Dropping it finalises MPI. A program that has started MPI by itself ends it by itself.
    _universe: Option<Universe>,
    watch: Watch,
    /// Each process's stamp and word.
    heard: Vec<u64>,
    /// No other process waits for this one.
    done: bool,
}

pub fn join(timeout: Option<Duration>) -> Result<Group> {
    if is_finalized() {
        return Err(Error::Setup("MPI cannot be joined again once it has been left".into()));
    }
    let _universe = mpi::initialize_with_threading(Threading::Serialized).map(|(it, _)| it);
    let world = SimpleCommunicator::world();
    let (iproc, nproc) = (world.rank() as usize, world.size() as usize);
    if nproc > MAX_PROCESSES {
        return Err(Error::Setup(format!(
            "a group has at most {MAX_PROCESSES} processes, not {nproc}"
        )));
    }
    let (watch, heard) = (Watch { launcher: None, timeout }, vec![0; 2 * nproc]);
    Ok(Group::new(Mpi { _universe, watch, heard, done: false }, iproc, nproc))
}

impl Medium for Mpi {
    fn meet(&mut self, offer: &Offer, words: &mut [u64]) -> Result<u32> {
        let (world, own) = (SimpleCommunicator::world(), [Stamp::of(offer).0, offer.word]);
        mpi::request::scope(|scope| {
            let mut request = world.immediate_all_gather_into(scope, &own[..], &mut self.heard[..]);
            let mut vigil = Vigil::new(offer.call);
            while let Err(pending) = request.test() {
                request = pending;
                // A collective cannot be taken back, so nothing is left but to end them all.
                if let Err(error) = vigil.pause(&mut self.watch, others) {
                    eprintln!("afapi: process {}: {error}", world.rank());
                    world.abort(1);
                }
            }
        });
        let pairs = self.heard.as_chunks().0;
        words.iter_mut().zip(pairs).for_each(|(word, [_, theirs])| *word = *theirs);
        Stamp::verdict(&Vec::from_iter(pairs.iter().map(|&[stamp, _]| Stamp(stamp))))
    }

    fn fail(&mut self, error: Error) -> Error {
        self.done = true;
        error
    }

    fn leave(&mut self) -> Result<()> {
        self.done = true;
        Ok(())
    }
}

/// Finalising waits for all. So a process that goes early first meets the others, who then name it.
impl Drop for Mpi {
    fn drop(&mut self) {
        if !self.done && !is_finalized() {
            let call = Call::new(Function::Exit);
            let offer = Offer { call, need: Need::And, bits: 0, word: 0, signal: 0 };
            let _ = self.meet(&offer, &mut []);
        }
    }
}
