//! The nodes as the host reaches them, between traces. Another rank's node reads as zero.
//!
//! The memory's code is not computed as words come and go. A word that the host damages is decoded there and
//! then; what a reader would get is stored, and its health noted on the side.

use std::ops::Range;

use troop_spec::{ecc::Health, map::ape::node_status};

use super::{
    Nodes,
    cells::{CORRECTED, DISABLED, FLAGS, HEALTH, Layout, MEMORY},
};
use crate::room;

impl Nodes {
    pub fn count(&self) -> u32 {
        self.mesh.nodes()
    }

    fn place(&self, node: u32) -> Option<usize> {
        self.own.contains(&node).then(|| (node - self.own.start) as usize)
    }

    /// Rows from `first` on, of one node.
    fn get(&self, node: u32, plane: usize, first: u32, values: &mut [u32]) {
        let Some(place) = self.place(node) else { return values.fill(0) };
        let start = self.cells.layout.column(place) + self.cells.offset(plane, first);
        let cells = self.cells.words()[start..].iter().step_by(self.lanes());
        values.iter_mut().zip(cells).for_each(|(value, cell)| *value = *cell);
    }

    fn set(&mut self, node: u32, plane: usize, first: u32, values: &[u32]) {
        let (Some(place), layout) = (self.place(node), self.cells.layout) else { return };
        let tile = place % layout.tiles;
        let start = layout.column(tile) + self.cells.offset(plane, first);
        for lane in (0..layout.lanes).filter(|&lane| layout.place(tile, lane) == place) {
            let cells = self.cells.words_mut()[start + lane..].iter_mut().step_by(layout.lanes);
            cells.zip(values).for_each(|(cell, value)| *cell = *value);
        }
    }

    /// The same on every node.
    pub fn fill(&mut self, plane: usize, first: u32, values: &[u32]) {
        let (layout, offset) = (self.cells.layout, self.cells.offset(plane, first));
        for tile in
            self.cells.words_mut()[offset..].chunks_mut(layout.tile_cells).take(layout.tiles)
        {
            tile.chunks_mut(layout.lanes).zip(values).for_each(|(row, &value)| row.fill(value));
        }
    }

    pub fn register(&self, node: u32, row: u32) -> u32 {
        let mut value = [0];
        self.get(node, 0, row, &mut value);
        value[0]
    }

    pub fn status(&self, node: u32) -> u32 {
        let [flags, disabled, corrected] =
            [FLAGS, DISABLED, CORRECTED].map(|row| self.register(node, row));
        node_status::FLAGS.put(flags)
            | node_status::ENABLED.put((disabled == 0 && self.own.contains(&node)).into())
            | node_status::CORRECTED.put(corrected)
    }

    pub fn clear_flags(&mut self) {
        self.fill(0, FLAGS, &[0]);
    }

    pub fn reset(&mut self) {
        [FLAGS, DISABLED, CORRECTED].into_iter().for_each(|row| self.fill(0, row, &[0]));
    }

    pub fn read(&self, node: u32, first: u32, words: &mut [u32]) {
        self.get(node, 0, MEMORY + first, words);
    }

    /// Writes to one node, or else to all.
    pub fn write(&mut self, node: Option<u32>, first: u32, words: &[u32]) {
        self.write_plane(node, 0, first, words);
    }

    pub fn set_health(&mut self, node: Option<u32>, word: u32, health: Health) {
        self.write_plane(node, HEALTH, word, &[health as u32]);
    }

    fn write_plane(&mut self, node: Option<u32>, plane: usize, first: u32, words: &[u32]) {
        match node {
            Some(node) => self.set(node, plane, MEMORY + first, words),
            None => self.fill(plane, MEMORY + first, words),
        }
    }

    /// Takes note that the host has read a word, and gives whether it is lost. All ranks do so together.
    pub fn inspect(&mut self, node: u32, word: u32) -> bool {
        let mut health = [0];
        self.get(node, HEALTH, MEMORY + word, &mut health);
        self.ranks.merge(&mut health);
        let corrected =
            self.register(node, CORRECTED) + u32::from(health == [Health::Corrected as u32]);
        self.set(node, 0, CORRECTED, &[corrected.min(node_status::CORRECTED.get(u32::MAX))]);
        health == [Health::Lost as u32]
    }

    /// Copies the registers and the first `words` of memory, if every rank has room. All ranks do so together.
    pub fn keep_copy(&mut self, words: u32) -> bool {
        let (Layout { tiles, tile_cells, .. }, each) =
            (self.cells.layout, self.cells.offset(0, MEMORY + words));
        let more = (tiles * each).saturating_sub(self.copy.capacity()) * self.ranks.neighbours;
        let fits = room::check(self.mesh, 4 * more as u64).is_ok();
        if self.ranks.gather([fits.into()]).contains(&[0]) {
            return false;
        }
        self.copy.clear();
        self.copy.reserve_exact(tiles * each);
        for tile in 0..tiles {
            self.copy.extend_from_slice(&self.cells.words()[tile * tile_cells..][..each]);
        }
        true
    }

    /// Goes back to that copy, now that `words` have been used.
    pub fn go_back(&mut self, words: u32) {
        let (Layout { tiles, tile_cells, .. }, used) =
            (self.cells.layout, self.cells.offset(0, MEMORY + words));
        for tile in 0..tiles {
            let each = self.copy.len() / tiles;
            let (kept, since) =
                self.cells.words_mut()[tile * tile_cells..][..used].split_at_mut(each);
            kept.copy_from_slice(&self.copy[tile * each..][..each]);
            since.fill(0);
        }
    }

    /// What a checkpoint keeps of a node, by planes: the registers, [`DISABLED`], [`FLAGS`] and [`CORRECTED`];
    /// the words that are used; and their health, if any has been damaged.
    fn kept(words: u32, is_damaged: bool) -> [(usize, Range<u32>); 3] {
        let healths = words * u32::from(is_damaged);
        [(0, 0..CORRECTED + 1), (0, MEMORY..MEMORY + words), (HEALTH, MEMORY..MEMORY + healths)]
    }

    /// Adds all nodes' state, one after another. All ranks do so together, and the first gets it.
    pub fn save(&self, words: u32, is_damaged: bool, bytes: &mut Vec<u8>) {
        let mut values = Vec::new();
        for node in 0..self.count() {
            for (plane, rows) in Self::kept(words, is_damaged) {
                values.resize(rows.len(), 0);
                self.get(node, plane, rows.start, &mut values);
                self.ranks.merge(&mut values);
                if self.ranks.rank == 0 {
                    bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
                }
            }
        }
    }

    /// Takes what [`save`](Self::save) gave, unless it has another length.
    pub fn restore(&mut self, words: u32, is_damaged: bool, bytes: &[u8]) -> Option<()> {
        let kept = (words <= self.words).then(|| Self::kept(words, is_damaged))?;
        let each: usize = kept.iter().map(|(_, rows)| rows.len()).sum();
        (bytes.len() == 4 * each * self.count() as usize).then_some(())?;
        for node in self.own.clone() {
            let mut values = bytes[4 * each * node as usize..]
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u32::from_le_bytes);
            kept.iter().for_each(|(plane, rows)| {
                self.set(
                    node,
                    *plane,
                    rows.start,
                    &Vec::from_iter(values.by_ref().take(rows.len())),
                )
            });
        }
        Some(())
    }
}
