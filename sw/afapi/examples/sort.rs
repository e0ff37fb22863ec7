//! Sorts one number a process, so that process 0 ends with the least.

use troop_afapi::{Group, Result};

fn main() -> Result<()> {
    let mut group = Group::join()?;
    let number = (group.iproc() as i32 * 37 + 61) % 100;

    // A vote for my rank tells that process where to fetch its number.
    let rank = group.rank(number)?;
    let source = group.vote(rank)?.trailing_zeros() as usize;
    let sorted = group.putget(number, source)?;

    let (before, after) = (group.gather(number)?, group.gather(sorted)?);
    if group.iproc() == 0 {
        println!("{before:?} sorted is {after:?}");
    }
    group.leave()
}
