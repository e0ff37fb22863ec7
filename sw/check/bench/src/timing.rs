//! Timing that holds up on a busy machine.

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};

/// The CPU time so far of this process and of the children that it has waited for.
pub fn cpu_seconds() -> nix::Result<f64> {
    let used = |who| getrusage(who).map(|usage| usage.user_time() + usage.system_time());
    let total = used(UsageWho::RUSAGE_SELF)? + used(UsageWho::RUSAGE_CHILDREN)?;
    Ok(total.num_microseconds() as f64 / 1e6)
}

/// The middle one of an odd number of values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
