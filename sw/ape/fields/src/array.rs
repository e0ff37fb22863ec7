//! An array on the host, in the machine's own number formats.

use std::fmt;

use crate::{double, gauge::Provenance};

/// What an array is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A signed word.
    Integer,
    /// A binary32 word.
    Real,
    /// Two reals, the real part first.
    Complex,
    /// The sum of two reals, as [`double`] makes them.
    Double,
    /// Two doubles, the real part first.
    DoubleComplex,
}

impl Kind {
    /// The words that one element takes.
    pub const fn words(self) -> usize {
        1 << (self.is_complex() as u32 + self.is_double() as u32)
    }

    /// Whether it has a real and an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::Complex | Self::DoubleComplex)
    }

    /// Whether it is made of doubles.
    pub const fn is_double(self) -> bool {
        matches!(self, Self::Double | Self::DoubleComplex)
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

    /// The same numbers as doubles, if they are reals or complex.
    pub fn widened(&self) -> Option<Self> {
        let kind = match self.kind {
            Kind::Real => Kind::Double,
            Kind::Complex => Kind::DoubleComplex,
            _ => return None,
        };
        let words = self.words.iter().flat_map(|&word| [word, 0]).collect();
        Some(Self::new(kind, self.shape.clone(), words).with_provenance(self.provenance.clone()))
    }

    /// Its number at `position`, where each part of a complex element counts as one.
    pub fn number(&self, position: usize) -> f64 {
        match self.kind {
            Kind::Integer => (self.words[position] as i32).into(),
            Kind::Real | Kind::Complex => f32::from_bits(self.words[position]).into(),
            Kind::Double | Kind::DoubleComplex => double::join(self.words.as_chunks().0[position]),
        }
    }

    /// All of those, in order.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        (0..self.words.len() >> u32::from(self.kind.is_double())).map(|at| self.number(at))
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
