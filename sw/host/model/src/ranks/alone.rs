//! What stands in for MPI without the feature. There is then one rank, which has nothing to tell.

use super::Ranks;
use crate::Error;

pub struct World;

pub fn join() -> Result<(World, Ranks), Error> {
    Err(Error::Setting(
        "this troop cannot split a mesh across ranks; build it with `--features mpi`".into(),
    ))
}

pub fn broadcast(_: &mut Vec<u8>) {}

pub fn merge(_: &mut [u32]) {}

pub fn swap(_: &[Vec<u32>], _: &mut [Vec<u32>]) {}
