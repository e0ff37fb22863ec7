//! Seeds for the runs that are given none.

use anyhow::{Context, Result};

/// So few that a seed survives JSON's doubles and a spreadsheet's 15 digits.
pub const SEED_BITS: u32 = 48;

/// It comes from the system each time, since a process that forks would copy a generator of its own.
pub fn fresh_seed() -> Result<u64> {
    Ok(getrandom::u64().context("the system gives no random seed")? >> (u64::BITS - SEED_BITS))
}
