//! The nodes as the host reaches them, between traces. Another rank's node reads as zero.
//!
//! The memory's code is not computed as words come and go. A word that the host damages is decoded there and
//! then; what a reader would get is stored, and its health noted on the side.

use std::ops::Range;

use troop_spec::{ecc::Health, map::ape::node_status};

use super::{Nodes, step::*, tile::Magnitude};

impl Nodes {
    pub fn count(&self) -> u32 {
        self.mesh.nodes()
    }

    fn column(&self, node: u32) -> Option<usize> {
        self.own.contains(&node).then(|| self.cells.column((node - self.own.start) as usize))
    }

    /// Rows from `first` on, of one node.
    fn get(&self, node: u32, first: u32, values: &mut [u32]) {
        let Some(column) = self.column(node) else { return values.fill(0) };
        let cells = self.cells.words()[column + first as usize * self.cells.lanes..]
            .iter()
            .step_by(self.cells.lanes);
        values.iter_mut().zip(cells).for_each(|(value, cell)| *value = *cell);
    }

    fn set(&mut self, node: u32, first: u32, values: &[u32]) {
        let (Some(column), lanes) = (self.column(node), self.cells.lanes) else { return };
        let tile = (node - self.own.start) as usize / lanes;
        self.magnitudes[tile * self.cells.rows + first as usize..][..values.len()]
            .fill(Magnitude::UNKNOWN);
        let copies = if node + 1 == self.own.end { lanes - column % lanes } else { 1 };
        for column in column..column + copies {
            let cells =
                self.cells.words_mut()[column + first as usize * lanes..].iter_mut().step_by(lanes);
            cells.zip(values).for_each(|(cell, value)| *cell = *value);
        }
    }

    pub(super) fn fill(&mut self, row: u32, value: u32) {
        let lanes = self.cells.lanes;
        for tile in 0..self.cells.tiles {
            let start = self.cells.column(tile * lanes) + row as usize * lanes;
            self.cells.words_mut()[start..start + lanes].fill(value);
            self.magnitudes[start / lanes] = Magnitude::UNKNOWN;
        }
    }

    pub fn register(&self, node: u32, row: u32) -> u32 {
        let mut value = [0];
        self.get(node, row, &mut value);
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
        self.fill(FLAGS, 0);
    }

    pub fn reset(&mut self) {
        [FLAGS, DISABLED, CORRECTED].into_iter().for_each(|row| self.fill(row, 0));
    }

    pub fn read(&self, node: u32, first: u32, words: &mut [u32]) {
        self.get(node, MEMORY + first, words);
    }

    /// Writes to one node, or else to all.
    pub fn write(&mut self, node: Option<u32>, first: u32, words: &[u32]) {
        match node {
            Some(node) => self.set(node, MEMORY + first, words),
            None => (MEMORY + first..).zip(words).for_each(|(row, &word)| self.fill(row, word)),
        }
    }

    pub fn set_health(&mut self, node: Option<u32>, word: u32, health: Health) {
        self.write(node, self.words + word, &[health as u32]);
    }

    /// Takes note that the host has read a word, and gives whether it is lost. All ranks do so together.
    pub fn inspect(&mut self, node: u32, word: u32) -> bool {
        let mut health = [self.register(node, MEMORY + self.words + word)];
        self.ranks.merge(&mut health);
        let corrected =
            self.register(node, CORRECTED) + u32::from(health == [Health::Corrected as u32]);
        self.set(node, CORRECTED, &[corrected.min(node_status::CORRECTED.get(u32::MAX))]);
        health == [Health::Lost as u32]
    }

    /// What a checkpoint keeps of a node: the registers, [`DISABLED`], [`FLAGS`] and [`CORRECTED`]; the words
    /// that are used; and their health, if any has been damaged.
    fn kept(&self, words: u32, is_damaged: bool) -> [Range<u32>; 3] {
        let health = MEMORY + self.words;
        [0..CORRECTED + 1, MEMORY..MEMORY + words, health..health + words * u32::from(is_damaged)]
    }

    /// Adds all nodes' state, one after another. All ranks do so together, and the first gets it.
    pub fn save(&self, words: u32, is_damaged: bool, bytes: &mut Vec<u8>) {
        let mut values = Vec::new();
        for (node, rows) in
            (0..self.count()).flat_map(|node| self.kept(words, is_damaged).map(|rows| (node, rows)))
        {
            values.resize(rows.len(), 0);
            self.get(node, rows.start, &mut values);
            self.ranks.merge(&mut values);
            if self.ranks.rank == 0 {
                bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
        }
    }

    /// Takes what [`save`](Self::save) gave, unless it has another length.
    pub fn restore(&mut self, words: u32, is_damaged: bool, bytes: &[u8]) -> Option<()> {
        let kept = (words <= self.words).then(|| self.kept(words, is_damaged))?;
        let each: usize = kept.iter().map(Range::len).sum();
        (bytes.len() == 4 * each * self.count() as usize).then_some(())?;
        for node in self.own.clone() {
            let mut values = bytes[4 * each * node as usize..]
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u32::from_le_bytes);
            kept.iter().for_each(|rows| {
                self.set(node, rows.start, &Vec::from_iter(values.by_ref().take(rows.len())))
            });
        }
        Some(())
    }
}
