//! One mesh across the ranks of `mpirun`.
//!
//! The first rank runs the host's program, and tells the others of every call on a station. Each rank has the
//! whole Z-CPU, which is cheap and makes the same choices everywhere, and a range of the nodes.

#[cfg(feature = "mpi")]
mod mpi;
#[cfg(not(feature = "mpi"))]
#[path = "alone.rs"]
mod mpi;
mod orders;

use std::{env, ops::Range, sync::OnceLock};

use troop_spec::Mesh;

pub(crate) use self::orders::{Order, announce};
use crate::Error;

/// What Open MPI and MPICH call the number of ranks.
const SIZES: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];

static JOINED: OnceLock<Ranks> = OnceLock::new();

/// This process among those that share each mesh.
#[derive(Clone, Copy)]
pub(crate) struct Ranks {
    pub rank: usize,
    pub count: usize,
    /// How many of them run on this host.
    pub neighbours: usize,
}

/// The first rank. While it lives, the mesh of each new [`Station`](crate::Station) is split.
pub struct Leader(Option<mpi::World>);

/// Whether `mpirun` has started this process as one of several.
pub fn is_one_of_many() -> bool {
    SIZES.iter().find_map(|name| env::var(name).ok()).is_some_and(|size| size != "1")
}

/// Joins the other ranks, if there are any. The first is made the leader. The others do their share, and get
/// `None` once it is dropped. They are to ignore the signals that the leader handles.
pub fn join() -> Result<Option<Leader>, Error> {
    if !is_one_of_many() {
        return Ok(Some(Leader(None)));
    }
    let (world, ranks) = mpi::join()?;
    JOINED.get_or_init(|| ranks);
    if ranks.rank > 0 {
        orders::follow(ranks);
    }
    Ok((ranks.rank == 0).then(|| Leader(Some(world))))
}

impl Drop for Leader {
    fn drop(&mut self) {
        if self.0.is_some() {
            drop(announce(Ranks::current(), 0, || Order::Quit));
        }
    }
}

impl Ranks {
    pub const ALONE: Self = Self { rank: 0, count: 1, neighbours: 1 };

    pub fn current() -> Self {
        JOINED.get().copied().unwrap_or(Self::ALONE)
    }

    /// The nodes that this rank has.
    pub fn share(self, mesh: Mesh) -> Range<u32> {
        let first = |rank: usize| (rank * mesh.nodes() as usize).div_ceil(self.count) as u32;
        first(self.rank)..first(self.rank + 1)
    }

    pub fn owner(self, mesh: Mesh, node: u32) -> usize {
        node as usize * self.count / mesh.nodes() as usize
    }

    /// Leaves every rank with the OR of all ranks' words.
    pub fn merge(self, words: &mut [u32]) {
        if self.count > 1 && !words.is_empty() {
            mpi::merge(words);
        }
    }

    /// Each rank's words.
    pub fn gather<const N: usize>(self, own: [u32; N]) -> Vec<[u32; N]> {
        let mut all = vec![[0; N]; self.count];
        all[self.rank] = own;
        self.merge(all.as_flattened_mut());
        all
    }

    /// Sends each rank its words, and gives those that each has sent here, of which so many are `expected`.
    pub fn swap(self, sent: &[Vec<u32>], expected: &[usize]) -> Vec<Vec<u32>> {
        let mut received: Vec<_> = expected.iter().map(|&count| vec![0; count]).collect();
        mpi::swap(sent, &mut received);
        received
    }
}
