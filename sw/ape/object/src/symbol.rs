//! Variables as the host sees them.

use serde::{Deserialize, Serialize};

/// What an array is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    /// A signed word of the Z-CPU's data memory.
    Integer,
    /// A binary32 word on every node.
    Real,
    /// Two reals, the real part first.
    Complex,
}

impl Element {
    /// All three.
    pub const ALL: [Self; 3] = [Self::Integer, Self::Real, Self::Complex];

    /// Its keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Real => "real",
            Self::Complex => "complex",
        }
    }

    /// The words that one takes.
    pub const fn words(self) -> u32 {
        if matches!(self, Self::Complex) { 2 } else { 1 }
    }

    /// Whether it lives in node memory, and not in data memory.
    pub const fn on_nodes(self) -> bool {
        !matches!(self, Self::Integer)
    }
}

/// Elements that lie side by side in memory, last index fastest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Array {
    /// What it is made of, which also says which memory holds it.
    pub element: Element,
    /// Its extents on one node; empty for a scalar.
    pub shape: Vec<u32>,
    /// Its first word.
    pub address: u32,
}

impl Array {
    /// The words that it takes.
    pub fn words(&self) -> u32 {
        self.shape.iter().fold(self.element.words(), |words, &extent| words.saturating_mul(extent))
    }
}

/// A named variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// Its storage.
    pub array: Array,
    /// Whether its first three indices are tiled over the mesh.
    pub distributed: bool,
}
