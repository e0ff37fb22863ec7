//! Gives each module its share of the three memories. Node memory has all the near sections first, the
//! smallest in front, so that displacements still reach them.

use std::ops::Range;

use troop_spec::isa::Address;

use super::{Named, calls::pieces};
use crate::{Preset, Program, Sizes, Target};

/// What to add to a module's own addresses.
#[derive(Default)]
pub struct Placement {
    pub near: u32,
    pub far: u32,
    pub data: u32,
    pub presets: u32,
    /// To its trap codes.
    pub service: u32,
    near_words: u32,
    /// The words of each piece, and where it starts now if it is kept.
    pieces: Vec<(Range<u32>, Option<u32>)>,
}

impl Placement {
    pub fn address(&self, on_nodes: bool, address: u32) -> u32 {
        let node = if address < self.near_words { self.near } else { self.far };
        address.saturating_add(if on_nodes { node } else { self.data })
    }

    fn find(&self, word: u32) -> Option<u32> {
        let after = self.pieces.partition_point(|(words, _)| words.start <= word);
        let (words, start) = &self.pieces[after - 1];
        Some((*start)?.wrapping_add(word - words.start))
    }

    pub fn keeps(&self, word: u32) -> bool {
        self.find(word).is_some()
    }

    /// Where a word of the program has gone; 0 if it was left out.
    pub fn word(&self, word: u32) -> u32 {
        self.find(word).unwrap_or(0)
    }
}

/// Takes `words` from the `end` of a memory.
fn take(end: &mut u32, words: u32) -> u32 {
    std::mem::replace(end, end.saturating_add(words))
}

/// Each module's placement, and a program that has room for them all and nothing in it.
pub fn place(modules: &[&Named], kept: &[Vec<bool>]) -> (Vec<Placement>, Program) {
    let (mut sizes, mut words, mut services) = (Sizes::default(), 0, 0);
    let mut placements = Vec::new();
    for ((_, module), kept) in modules.iter().zip(kept) {
        let pieces = pieces(module).into_iter().zip(kept);
        let pieces =
            pieces.map(|(it, kept)| (it.clone(), kept.then(|| take(&mut words, it.len() as u32))));
        placements.push(Placement {
            pieces: pieces.collect(),
            data: take(&mut sizes.data_words, module.program.sizes.data_words),
            service: take(&mut services, module.program.services.len() as u32),
            near_words: module.near_words,
            ..Placement::default()
        });
    }
    let mut by_size: Vec<_> = placements.iter_mut().collect();
    by_size.sort_by_key(|placement| placement.near_words);
    let end = &mut sizes.node_words;
    for placement in by_size.into_iter().filter(|it| it.near_words > 0) {
        *end = end.checked_next_multiple_of(Address::GRAIN as u32).unwrap_or(u32::MAX);
        placement.near = take(end, placement.near_words);
    }
    for (placement, (_, module)) in placements.iter_mut().zip(modules) {
        let far = take(end, module.program.sizes.node_words - module.near_words);
        placement.far = far - module.near_words;
    }
    let mut program = Program::new(modules[0].1.program.mesh);
    if modules.iter().flat_map(|it| &it.1.relocations).any(|it| it.target == Target::Presets) {
        let start = take(end, Preset::ALL.len() as u32);
        placements.iter_mut().for_each(|placement| placement.presets = start);
        program.presets.extend((start..=u32::MAX).zip(Preset::ALL));
    }
    (placements, Program { sizes, ..program })
}
