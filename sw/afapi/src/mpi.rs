//! MPI, for many machines. A meeting is one all-gather, and each process does its own arithmetic, so
//! the bits are those of every other medium.

use std::{
    mem, thread,
    time::{Duration, Instant},
};

use mpi::{
    Rank, Tag, Threading,
    environment::{Universe, is_finalized},
    request::StaticScope,
    topology::SimpleCommunicator,
    traits::*,
};

use crate::{
    Error, Group, MAX_PROCESSES, Result,
    call::{Call, Function, others, processes},
    medium::{Medium, Need, Offer, Stamp},
    variable,
    wait::{Waiter, Watch},
};

/// A collective does not tell who is missing. So a process whose time is up sends all a message with this
/// tag, and each that is waiting too answers with one, within this time.
const ROLL_CALL: Tag = 0x7afa;
const HEARING: Duration = Duration::from_millis(500);

struct Mpi {
    /// Dropping it finalises MPI. A program that has started MPI by itself ends it by itself.
    _universe: Option<Universe>,
    watch: Watch,
    /// Each process's stamp and word.
    heard: Vec<u64>,
    /// No other process waits for this one.
    done: bool,
}

/// `given` is the number and the size that the variables give, which must be MPI's.
pub fn join(given: Option<(usize, usize)>, timeout: Option<Duration>) -> Result<Group> {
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
    if let Some((number, size)) = given.filter(|&given| given != (iproc, nproc)) {
        // Finalising would wait for the others.
        mem::forget(_universe);
        let (first, second) = (variable::IPROC, variable::NPROC);
        return Err(Error::Setup(format!(
            "{first} and {second} say process {number} of {size}, but MPI says {iproc} of {nproc}"
        )));
    }
    let (watch, heard) = (Watch { launcher: None, timeout, is_blind: false }, vec![0; 2 * nproc]);
    Ok(Group::new(Mpi { _universe, watch, heard, done: false }, iproc, nproc))
}

fn peers(world: &SimpleCommunicator) -> impl Iterator<Item = Rank> {
    (0..world.size()).filter(|&rank| rank != world.rank())
}

fn is_present(world: &SimpleCommunicator, rank: Rank) -> bool {
    world.process_at_rank(rank).immediate_probe_with_tag(ROLL_CALL).is_some()
}

/// The job is about to be aborted, so no message need be completed.
fn say_present(world: &SimpleCommunicator) {
    for rank in peers(world) {
        mem::forget(world.process_at_rank(rank).immediate_send_with_tag(
            StaticScope,
            &0_u8,
            ROLL_CALL,
        ));
    }
}

/// Names the processes that are not waiting.
fn call_roll(world: &SimpleCommunicator) -> String {
    say_present(world);
    let (since, mut late) = (Instant::now(), Vec::from_iter(peers(world)));
    while since.elapsed() < HEARING {
        thread::sleep(HEARING / 100);
        late.retain(|&rank| !is_present(world, rank));
    }
    if late.is_empty() { others() } else { processes(late.into_iter().map(|rank| rank as usize)) }
}

impl Medium for Mpi {
    fn meet(&mut self, offer: &Offer, words: &mut [u64]) -> Result<u32> {
        let (world, own) = (SimpleCommunicator::world(), [Stamp::of(offer).0, offer.word]);
        mpi::request::scope(|scope| {
            let mut request = world.immediate_all_gather_into(scope, &own[..], &mut self.heard[..]);
            let (mut waiter, mut has_answered) = (Waiter::new(offer.call), false);
            while let Err(pending) = request.test() {
                request = pending;
                // A collective cannot be taken back, so nothing is left but to end them all.
                let is_due =
                    waiter.pause(&mut self.watch, || call_roll(&world)).unwrap_or_else(|error| {
                        // In one piece, since the others are saying the same.
                        let line = format!("afapi: process {}: {error}\n", world.rank());
                        eprint!("{line}");
                        world.abort(1)
                    });
                if is_due && !has_answered && peers(&world).any(|rank| is_present(&world, rank)) {
                    has_answered = true;
                    say_present(&world);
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
