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
    /// The sum of two reals: the one that is nearest to it, and then what that lacks.
    Double,
    /// Two doubles, the real part first.
    DoubleComplex,
}

impl Element {
    /// All five.
    pub const ALL: [Self; 5] =
        [Self::Integer, Self::Real, Self::Complex, Self::Double, Self::DoubleComplex];

    /// Its keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::Real => "real",
            Self::Complex => "complex",
            Self::Double => "double_real",
            Self::DoubleComplex => "double_complex",
        }
    }

    /// The words that one takes.
    pub const fn words(self) -> u32 {
        self.part_words() << self.is_complex() as u32
    }

    /// The words of one, or of each part of a complex one.
    pub const fn part_words(self) -> u32 {
        1 + self.is_double() as u32
    }

    /// What each part of a complex one is; any other is its own part.
    pub const fn part(self) -> Self {
        match self {
            Self::Complex => Self::Real,
            Self::DoubleComplex => Self::Double,
            other => other,
        }
    }

    /// Whether it has a real and an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex | Self::DoubleComplex)
    }

    /// Whether it is made of doubles.
    pub const fn is_double(self) -> bool {
        matches!(self, Self::Double | Self::DoubleComplex)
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
