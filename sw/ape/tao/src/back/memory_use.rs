//! What a program's variables hold in memory once it has ended.
//!
//! A store stays only if some load, or the host, may read its word. So a variable of the compiler's own is up to date in
//! just the words that are read.

use std::collections::BTreeSet;

use super::{
    ir::{AreaId, Function, Unit},
    layout::Layout,
    memory::Access,
};
use crate::tree::VariableId;

/// Words of an area. `None` stands for any of them.
type Words = BTreeSet<Option<i32>>;

/// What a program does with one area.
#[derive(Clone, Debug, Default)]
pub struct AreaUse {
    /// Nothing if it is not in memory at all.
    pub address: Option<u32>,
    stored: Words,
    read: Words,
}

#[derive(Clone, Debug, Default)]
pub struct MemoryUse {
    areas: Vec<AreaUse>,
    presets: usize,
}

impl AreaUse {
    fn reads(&self, word: Option<i32>) -> bool {
        self.read.contains(&None) || self.read.contains(&word)
    }

    /// Whether it keeps in memory every word that `later` reads. A word that it never sets counts, if that
    /// `starts_right`.
    pub fn keeps_for(&self, later: &Self, starts_right: bool) -> bool {
        let needed = if starts_right { &self.stored } else { &later.read };
        needed.iter().filter(|&&word| !self.reads(word)).all(|&word| match word {
            Some(_) => !later.reads(word),
            None => later.read.iter().all(|&word| self.reads(word)),
        })
    }
}

impl MemoryUse {
    /// Notes the stores of a unit that still has them all.
    pub(super) fn new(unit: &Unit) -> Self {
        let areas = vec![AreaUse::default(); unit.areas.len()];
        let mut this = Self { areas, presets: unit.presets.0.0 as usize };
        accesses(unit, true).for_each(|(area, word)| _ = this.areas[area].stored.insert(word));
        this
    }

    /// Notes the loads that are left once the needless stores have gone.
    pub(super) fn note_loads(&mut self, unit: &Unit) {
        let open = unit.areas.iter().enumerate().filter(|(_, it)| it.visible || it.escapes);
        for (area, word) in accesses(unit, false).chain(open.map(|(area, _)| (area, None))) {
            self.areas[area].read.insert(word);
        }
    }

    pub(super) fn note_addresses(&mut self, layout: &Layout) {
        (0..).zip(&mut self.areas).for_each(|(id, area)| area.address = layout.address(AreaId(id)));
    }

    pub fn variable(&self, variable: VariableId) -> &AreaUse {
        &self.areas[variable.0 as usize]
    }

    /// The area that has the state of the random numbers.
    pub fn presets(&self) -> &AreaUse {
        &self.areas[self.presets]
    }
}

fn accesses(unit: &Unit, stores: bool) -> impl Iterator<Item = (usize, Option<i32>)> {
    let instrs = unit.functions.iter().flat_map(Function::instrs);
    instrs.filter(move |it| it.stored().is_some() == stores).filter_map(|instr| {
        let access = Access::of(instr, &unit.areas)?;
        Some((access.family.1?.0 as usize, access.is_static().then_some(access.word)))
    })
}
