//! The calls on MPI.

use mpi::{
    Threading, collective::SystemOperation, environment::Universe, topology::SimpleCommunicator,
    traits::*,
};

use super::Ranks;
use crate::Error;

/// MPI counts elements in an `int`.
const MAX_ELEMENTS: usize = 1 << 28;

/// Dropping it finalises MPI.
pub type World = Universe;

pub fn join() -> Result<(World, Ranks), Error> {
    let started = mpi::initialize_with_threading(Threading::Serialized)
        .filter(|it| it.1 >= Threading::Serialized);
    let (universe, _) = started
        .ok_or(Error::Setting("MPI is in use already, or takes no calls from threads".into()))?;
    let world = universe.world();
    let neighbours = world.split_shared(0).size() as usize;
    Ok((universe, Ranks { rank: world.rank() as usize, count: world.size() as usize, neighbours }))
}

/// Gives every rank the first one's bytes.
pub fn broadcast(bytes: &mut Vec<u8>) {
    let (world, mut length) = (SimpleCommunicator::world(), bytes.len() as u64);
    world.process_at_rank(0).broadcast_into(&mut length);
    bytes.resize(length as usize, 0);
    bytes.chunks_mut(MAX_ELEMENTS).for_each(|part| world.process_at_rank(0).broadcast_into(part));
}

pub fn merge(words: &mut [u32]) {
    for part in words.chunks_mut(MAX_ELEMENTS) {
        SimpleCommunicator::world().all_reduce_into(
            &part.to_vec()[..],
            part,
            SystemOperation::bitwise_or(),
        );
    }
}

/// Only neighbours hear from each other.
pub fn swap(sent: &[Vec<u32>], received: &mut [Vec<u32>]) {
    let world = SimpleCommunicator::world();
    mpi::request::scope(|scope| {
        let sent = (0..).zip(sent).filter(|(_, words)| !words.is_empty());
        let sends: Vec<_> = sent
            .map(|(rank, words)| world.process_at_rank(rank).immediate_send(scope, &words[..]))
            .collect();
        for (rank, words) in (0..).zip(received).filter(|(_, words)| !words.is_empty()) {
            world.process_at_rank(rank).receive_into(&mut words[..]);
        }
        sends.into_iter().for_each(|send| send.wait_without_status());
    });
}
