//! Which loads and stores may touch the same word.
//!
//! Accesses of different *families* never do. Within a family, those of one *group* share their
//! address registers, so their offsets tell; of two groups nothing is known. A direction is part of
//! a register, which makes a neighbour's word a possible alias of the node's own, as it must be.

use rustc_hash::FxHashMap;
use troop_spec::isa::{Transfer, ZOp};

use super::ir::{Area, AreaId, Instr, Op, Reg};

/// Whether it is on the nodes, and an area or else all that references reach.
pub type Family = (bool, Option<AreaId>);
pub type Group = (Option<AreaId>, [Reg; 2]);

/// A load or a store, in either memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access {
    pub family: Family,
    pub group: Group,
    pub word: i32,
}

impl Access {
    pub fn of(instr: &Instr, areas: &[Area]) -> Option<Self> {
        let [a, x, _] = instr.args;
        let (on_nodes, registers, offset) = match instr.op {
            Op::Transfer(Transfer::Send, _) => return None,
            Op::Transfer(_, offset) => (true, [a, x], offset),
            Op::Z(ZOp::Load, offset) => (false, [a, x], offset),
            Op::Z(ZOp::Store, offset) => (false, [x, Reg::ZERO], offset),
            _ => return None,
        };
        let family = (on_nodes, offset.area.filter(|area| !areas[area.0 as usize].escapes));
        Some(Self { family, group: (offset.area, registers), word: offset.words })
    }

    pub fn on_nodes(&self) -> bool {
        self.family.0
    }

    /// Whether its address is known when compiling.
    pub fn is_static(&self) -> bool {
        self.group.1 == [Reg::ZERO; 2]
    }
}

/// Something known of each of some words.
#[derive(Default)]
pub struct Words<T>(FxHashMap<Family, FxHashMap<Group, FxHashMap<i32, T>>>);

impl<T> Words<T> {
    pub fn get(&self, access: &Access) -> Option<&T> {
        self.0.get(&access.family)?.get(&access.group)?.get(&access.word)
    }

    pub fn insert(&mut self, access: &Access, known: T) {
        let groups = self.0.entry(access.family).or_default();
        groups.entry(access.group).or_default().insert(access.word, known);
    }

    /// Forgets every word that `access` may touch.
    pub fn forget(&mut self, access: &Access) {
        let own = self.0.remove(&access.family).and_then(|mut groups| groups.remove(&access.group));
        if let Some(mut words) = own {
            words.remove(&access.word);
            self.0.entry(access.family).or_default().insert(access.group, words);
        }
    }
}
