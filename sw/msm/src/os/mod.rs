//! What lets a connection outlive a `fork`: its state is in shared memory, under a lock that
//! processes share, and its thread is started again in a child.

#![allow(unsafe_code, reason = "no library shares memory and locks with a forked child")]

mod lock;
mod shared;
mod worker;

use std::hash::{BuildHasher, RandomState};

pub use self::{
    lock::{Guarded, Lock},
    shared::Shared,
    worker::{Rest, Task, Worker},
};

/// A number that is not zero, and that no other call is likely to give, in any process.
pub fn nonce() -> u32 {
    (RandomState::new().hash_one((std::process::id(), std::time::Instant::now())) as u32).max(1)
}
