//! An array on the host, in the machine's own number formats.

use std::fmt;

use crate::gauge::Provenance;

/// What an array is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A signed word.
    Integer,
    /// A binary32 word.
    Real,
    /// Two reals, the real part first.
    Complex,
}

impl Kind {
    /// The words that one element takes.
    pub const fn words(self) -> usize {
        if matches!(self, Self::Complex) { 2 } else { 1 }
    }
}

/// Elements of one kind, last index fastest, kept as their bits.
#[derive(Clone, Debug)]
pub struct Array {
    kind: Kind,
    shape: Vec<usize>,
    words: Vec<u32>,
    provenance: Provenance,
}

impl Eq for Array {}

/// Where they have come from does not count.
impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.shape, &self.words) == (other.kind, &other.shape, &other.words)
    }
}

impl Array {
    /// The array with these words.
    ///
    /// # Panics
    /// If they are too few or too many for `shape`.
    pub fn new(kind: Kind, shape: Vec<usize>, words: Vec<u32>) -> Self {
        assert_eq!(words.len(), kind.words() * shape.iter().product::<usize>());
        Self { kind, shape, words, provenance: Provenance::default() }
    }

    /// The same, with boundaries and an ensemble for a gauge file to state.
    pub fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance, ..self }
    }

    /// What its gauge file has stated, if it is from one.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// What it is made of.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its extents; none for a scalar.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The bits of its elements.
    pub fn words(&self) -> &[u32] {
        &self.words
    }
}

/// Prints extents, or indices, as NumPy does: `()`, `(3,)`, `(2, 3)`.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a>(pub &'a [usize]);

impl fmt::Display for Shape<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let extents: Vec<_> = self.0.iter().map(usize::to_string).collect();
        write!(f, "({}{})", extents.join(", "), if extents.len() == 1 { "," } else { "" })
    }
}

/// The indices of element `position` in an array of `shape`.
pub(crate) fn indices(shape: &[usize], mut position: usize) -> Vec<usize> {
    let mut indices = vec![0; shape.len()];
    for (index, &extent) in indices.iter_mut().zip(shape).rev() {
        (position, *index) = (position / extent, position % extent);
    }
    indices
}
