//! The memories of all nodes: a row for each word number, with the nodes along it.
//!
//! The code is not computed as words come and go. A word that the host damages is decoded there and
//! then; what a reader would get is stored, and its health noted on the side.

use std::collections::BTreeMap;

use troop_spec::{
    Direction, Mesh,
    ecc::{self, Health},
};

#[derive(Clone)]
pub struct Memory {
    nodes: usize,
    cells: Vec<u32>,
    /// For each direction, each node's neighbour.
    neighbours: Vec<Vec<u32>>,
    /// By word number and node.
    damaged: BTreeMap<(u32, u32), Health>,
}

impl Memory {
    pub fn new(mesh: Mesh, words: u32) -> Self {
        let nodes = mesh.nodes() as usize;
        let towards = |&way| (0..mesh.nodes()).map(|node| mesh.neighbour(node, way)).collect();
        Self {
            nodes,
            cells: vec![0; nodes * words as usize],
            neighbours: Direction::ALL.iter().map(towards).collect(),
            damaged: BTreeMap::new(),
        }
    }

    pub fn has(&self, word: u32) -> bool {
        word as usize * self.nodes < self.cells.len()
    }

    fn route(neighbours: &[Vec<u32>], way: Direction) -> &[u32] {
        &neighbours[(way.code() - Direction::ALL[0].code()) as usize]
    }

    fn reached(&self, node: u32, way: Option<Direction>) -> u32 {
        way.map_or(node, |way| Self::route(&self.neighbours, way)[node as usize])
    }

    /// Gives each node the word of its own memory, or of its neighbour's.
    pub fn load(&self, word: u32, way: Option<Direction>, values: &mut [u32]) {
        let row = &self.cells[word as usize * self.nodes..][..self.nodes];
        let Some(way) = way else { return values.copy_from_slice(row) };
        for (value, &source) in values.iter_mut().zip(Self::route(&self.neighbours, way)) {
            *value = row[source as usize];
        }
    }

    /// The nodes that such a load gives a damaged word.
    pub fn damage(&self, word: u32, way: Option<Direction>) -> impl Iterator<Item = (u32, Health)> {
        let back = way.map(Direction::opposite);
        let row = self.damaged.range((word, 0)..=(word, u32::MAX));
        row.map(move |(&(_, node), &health)| (self.reached(node, back), health))
    }

    pub fn is_sound(&self) -> bool {
        self.damaged.is_empty()
    }

    /// Stores the value of each node that `takes_part`, in its own memory or its neighbour's.
    pub fn store(
        &mut self,
        word: u32,
        way: Option<Direction>,
        values: &[u32],
        takes_part: impl Fn(usize) -> bool,
    ) {
        let row = &mut self.cells[word as usize * self.nodes..][..self.nodes];
        let route = way.map(|way| Self::route(&self.neighbours, way));
        for (node, &value) in values.iter().enumerate().filter(|&(node, _)| takes_part(node)) {
            let target = route.map_or(node, |route| route[node] as usize);
            row[target] = value;
            if !self.damaged.is_empty() {
                self.damaged.remove(&(word, target as u32));
            }
        }
    }

    pub fn read(&self, word: u32, node: u32) -> (u32, Health) {
        let health = self.damaged.get(&(word, node)).copied().unwrap_or(Health::Sound);
        (self.cells[word as usize * self.nodes + node as usize], health)
    }

    /// Writes `value` to some nodes, with these data bits and check bits flipped.
    pub fn write(
        &mut self,
        word: u32,
        nodes: impl Iterator<Item = u32>,
        value: u32,
        (flip_data, flip_check): (u32, u8),
    ) {
        // The code is linear, so the flips can be decoded apart from the value.
        let (error, health) = ecc::decode(flip_data, flip_check);
        for node in nodes {
            self.cells[word as usize * self.nodes + node as usize] = value ^ error;
            if health != Health::Sound {
                self.damaged.insert((word, node), health);
            } else if !self.damaged.is_empty() {
                self.damaged.remove(&(word, node));
            }
        }
    }
}
