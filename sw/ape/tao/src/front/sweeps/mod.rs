//! What makes a lattice program's result the same on every mesh.
//!
//! A sweep's body is one *pass* for each site. `survey` runs it on symbols, and so learns which
//! sites it touches (`order`) and what it does to the other variables (`roles`). A real that it sums
//! holds a *share* on each node, which `shares` follows through the program. Last, `rewrite` adds
//! what the sweeps need when they run: checks, accurate `sums`, the results that they `gather`, and each
//! site's random numbers. It nests the loops as `interchange` has chosen.

mod additions;
mod gather;
mod interchange;
mod order;
mod rewrite;
mod roles;
mod shares;
mod sums;
mod survey;
mod values;

use std::collections::BTreeMap;

use troop_zz::{Error, Result};

use super::kernel::Kernel;
use crate::Level;
use crate::tree::*;
use crate::walk::statements;
pub use shares::{Crossings, Demand, Held};

/// The steps that checking may take.
const STEPS: u64 = 30_000_000;
/// A longer run of words is taken as a whole.
const MAX_RUN: u32 = 256;

/// What is known of a sweep.
struct Plan {
    targets: Vec<roles::Target>,
    /// For each value that a statement adds to its own place, what it adds.
    terms: BTreeMap<RealId, RealId>,
    /// Likewise for the additions in loops that make up one pass's part of a sum.
    inner_terms: BTreeMap<RealId, RealId>,
    /// The variables of the nodes that its pass names, apart from the fields.
    named: Vec<VariableId>,
    clashes: Vec<order::Clash>,
    draws: bool,
    /// The axes of its loops, from the outermost.
    axes: Vec<usize>,
}

/// The plans, by the sweeps' outermost counters.
type Plans = BTreeMap<VariableId, Plan>;

/// The steps that are left.
struct Budget(u64);

impl Budget {
    fn spend(&mut self, steps: usize, kernel: &Kernel, at: Location) -> Result<(), Error> {
        self.0 = self.0.checked_sub(steps as u64).ok_or_else(|| {
            let message = format!("checking the sweeps takes more than the limit of {STEPS} steps");
            kernel.error_at(at, message, "nest the loops and the calls less deeply")
        })?;
        Ok(())
    }
}

/// Checks the sweeps of a linked program, and completes them. `order` has each subroutine after
/// those that it calls. The program may be the host's call of one.
pub fn complete(kernel: &mut Kernel, order: &[SubroutineId], is_call: bool) -> Result<Crossings> {
    if !kernel.build.tree.has_lattice {
        return Ok(Crossings::default());
    }
    let (routines, main) = (kernel.build.tree.subroutines.clone(), kernel.build.tree.body.clone());
    let bodies = routines.iter().map(|it| &it.body).chain([&main]);
    let mut found: Vec<_> = bodies.flat_map(|body| statements(body)).collect();
    found.retain(|it| kernel.lattice.sweep(&it.action).is_some());
    found.sort_by_key(|it| it.at);

    let (mut plans, mut budget) = (Plans::new(), Budget(STEPS));
    for statement in found {
        if let Some((counter, sweep)) = kernel.lattice.sweep(&statement.action) {
            let sweep = sweep.clone();
            plans.insert(counter, survey::plan(kernel, &routines, statement, &sweep, &mut budget)?);
        }
    }
    if kernel.build.tree.options.level.is_some_and(|it| it < Level::Balanced) {
        plans.values_mut().for_each(|plan| plan.axes.sort_unstable());
    }
    let (needs, crossings) = shares::follow(kernel, &plans, is_call, &mut budget)?;
    rewrite::program(kernel, &plans, &needs, order);
    Ok(crossings)
}
