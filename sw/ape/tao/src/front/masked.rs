//! Refuses to read an integer after a `where` that has set it.
//!
//! Integers are the Z-CPU's, so the `where` has no say over them, which its author has missed.
//! A loop's counter is not meant to heed it, and gets only a warning.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use troop_zz::{Error, Result};

use super::kernel::Kernel;
use crate::tree::*;

/// Warnings that are given at most.
const SHOWN: usize = 20;

/// What a run of statements does to integers, with the first statement that does so.
#[derive(Clone, Default)]
struct Effects {
    /// Those that it may read before it has set them.
    reads: BTreeMap<VariableId, Location>,
    sets: BTreeMap<VariableId, Location>,
    /// The scalars that it is sure to set.
    replaces: BTreeSet<VariableId>,
    /// Those that it may leave with a value set inside a `where`.
    masked: BTreeMap<VariableId, Location>,
}

struct Walk<'a> {
    tree: &'a Tree,
    kernel: &'a Kernel,
    /// The loops, each with its counter.
    counters: FxHashSet<(Location, VariableId)>,
    subroutines: FxHashMap<SubroutineId, Effects>,
    /// For each statement that sets such an integer, one that reads it.
    found: BTreeMap<(Location, VariableId), Location>,
}

/// Gives the warnings. `order` has each subroutine after those that it calls.
pub fn check(kernel: &Kernel, order: &[SubroutineId]) -> Result<Vec<Error>> {
    let (tree, (counters, subroutines, found)) = (&kernel.build.tree, Default::default());
    let mut walk = Walk { tree, kernel, counters, subroutines, found };
    for &id in order {
        let mut effects = walk.block(&tree[id].body);
        for own in tree[id].parameters.iter().chain(&tree[id].locals) {
            for map in [&mut effects.reads, &mut effects.sets, &mut effects.masked] {
                map.remove(own);
            }
        }
        walk.subroutines.insert(id, effects);
    }
    walk.block(&tree.body);
    let warning = |((set, variable), read): ((Location, VariableId), Location)| {
        let (name, line) = (&tree[variable].name, read.line);
        let message =
            format!("the integer `{name}` is set inside `where`, and read after it on line {line}");
        let hint = "integers are set whatever the condition; use a real, or `if (any(…))`";
        let complaint = kernel.error_at(set, message, hint);
        if walk.counters.contains(&(set, variable)) { Ok(complaint) } else { Err(complaint) }
    };
    let mut warnings = walk.found.into_iter().map(warning).collect::<Result<Vec<_>>>()?;
    warnings.truncate(SHOWN);
    Ok(warnings)
}

fn merge(into: &mut BTreeMap<VariableId, Location>, from: BTreeMap<VariableId, Location>) {
    for (variable, at) in from {
        into.entry(variable).or_insert(at);
    }
}

impl Walk<'_> {
    fn block(&mut self, body: &[Statement]) -> Effects {
        let mut effects = Effects::default();
        for statement in body {
            self.statement(statement, &mut effects);
        }
        effects
    }

    fn read(&mut self, so_far: &mut Effects, variable: VariableId, at: Location) {
        if let Some(set) = so_far.masked.remove(&variable) {
            self.found.entry((set, variable)).or_insert(at);
        }
        if !so_far.replaces.contains(&variable) {
            so_far.reads.entry(variable).or_insert(at);
        }
    }

    fn append(&mut self, so_far: &mut Effects, next: Effects) {
        for (variable, at) in next.reads {
            self.read(so_far, variable, at);
        }
        for variable in next.replaces {
            so_far.masked.remove(&variable);
            so_far.replaces.insert(variable);
        }
        merge(&mut so_far.sets, next.sets);
        merge(&mut so_far.masked, next.masked);
    }

    fn set(&mut self, so_far: &mut Effects, variable: VariableId, at: Location) {
        if !self.tree[variable].element.on_nodes() {
            so_far.sets.entry(variable).or_insert(at);
            if self.tree[variable].shape.is_empty() {
                so_far.masked.remove(&variable);
                so_far.replaces.insert(variable);
            }
        }
    }

    fn statement(&mut self, statement: &Statement, so_far: &mut Effects) {
        let Statement { action, at } = statement;
        let read = self.tree.places(action).into_iter().filter(|(_, writes)| !writes);
        let read = read.map(|(place, _)| place.variable);
        let reads: Vec<_> = read.filter(|&it| !self.tree[it].element.on_nodes()).collect();
        for &variable in &reads {
            self.read(so_far, variable, *at);
        }
        match action {
            Action::SetInt(to, _)
            | Action::Copy { to, .. }
            | Action::Timer(to)
            | Action::File { save: false, variable: to, .. } => self.set(so_far, to.variable, *at),
            Action::Do { counter, body, .. } => {
                self.set(so_far, *counter, *at);
                self.counters.insert((*at, *counter));
                let mut pass = self.block(body);
                pass.masked.remove(counter);
                self.repeat(so_far, pass, &[], *at);
            }
            Action::While { body, .. } => {
                let pass = self.block(body);
                self.repeat(so_far, pass, &reads, *at);
            }
            Action::If { arms, otherwise } => {
                let mut any = self.block(otherwise);
                for arm in arms {
                    let one = self.block(&arm.body);
                    any.replaces.retain(|variable| one.replaces.contains(variable));
                    merge(&mut any.reads, one.reads);
                    merge(&mut any.sets, one.sets);
                    merge(&mut any.masked, one.masked);
                }
                self.append(so_far, any);
            }
            Action::Where { condition, then, otherwise } => {
                let (mut both, second) = (self.block(then), self.block(otherwise));
                self.append(&mut both, second);
                if !self.kernel.lattice.parity_masks.contains(condition) {
                    both.masked = both.sets.clone();
                }
                self.append(so_far, both);
            }
            Action::Call(id, arguments) => {
                self.append(so_far, self.subroutines[id].clone());
                for (parameter, argument) in self.tree[*id].parameters.iter().zip(arguments) {
                    if let (Argument::Reference(to), true) =
                        (argument, self.kernel.changed.contains(parameter))
                    {
                        self.set(so_far, to.variable, *at);
                    }
                }
            }
            _ => {}
        }
    }

    /// A loop, which reads `tested` between its passes and may make none.
    fn repeat(
        &mut self,
        so_far: &mut Effects,
        mut pass: Effects,
        tested: &[VariableId],
        at: Location,
    ) {
        let next = tested.iter().map(|variable| (*variable, at)).chain(pass.reads.clone());
        for (variable, at) in next {
            self.read(&mut pass, variable, at);
        }
        pass.replaces.clear();
        self.append(so_far, pass);
    }
}
