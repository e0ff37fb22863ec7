//! Files of any format: one that is read is known by how it starts, and one that is written by its name.

use std::{
    io::{self, Cursor, Read},
    path::Path,
};

use crate::{
    Array, Kind, Picture,
    gauge::{self, Gauge},
    npy,
};

/// Enough of a file to tell its format.
const SIGNATURE: u64 = 64;

/// Why a file cannot be read or made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is explained by its message")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Npy(#[from] npy::Error),
    #[error(transparent)]
    Gauge(#[from] gauge::Error),
    #[error("there is nothing to draw")]
    Empty,
}

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// NumPy's.
    Npy,
    /// A [`Picture`].
    Png,
    /// One for gauge fields.
    Gauge(gauge::Format),
}

impl Format {
    /// Each format's name, which is also its extension.
    pub const NAMES: [(&str, Self); 6] = [
        ("npy", Self::Npy),
        ("png", Self::Png),
        ("milc", Self::Gauge(gauge::Format::Milc)),
        ("nersc", Self::Gauge(gauge::Format::Nersc)),
        ("ildg", Self::Gauge(gauge::Format::Ildg)),
        ("lime", Self::Gauge(gauge::Format::Ildg)),
    ];

    /// The format of this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|it| it.1)
    }

    /// The format that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// Checks that an array of this kind and shape can be written in it.
    pub fn holds(self, kind: Kind, shape: &[usize]) -> Result<(), Error> {
        match self {
            Self::Gauge(_) => Ok(gauge::extents(kind, shape).map(drop)?),
            _ => Ok(()),
        }
    }

    /// The file for `array`.
    pub fn encode(self, array: &Array) -> Result<Vec<u8>, Error> {
        Ok(match self {
            Self::Npy => npy::encode(array),
            Self::Png => Picture::of(array).ok_or(Error::Empty)?.png()?,
            Self::Gauge(format) => Gauge::from_array(array)?.encode(format),
        })
    }
}

/// A file that has been opened, so that a wrong shape can be refused.
#[non_exhaustive]
pub enum Reader<R> {
    /// A `.npy` file, whose data is yet to be read.
    Npy(npy::Reader<io::Chain<Cursor<Vec<u8>>, R>>),
    /// A gauge file.
    Gauge(Gauge),
}

impl<R: Read> Reader<R> {
    /// Reads as much as it takes to know the shape.
    pub fn new(mut source: R) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        source.by_ref().take(SIGNATURE).read_to_end(&mut bytes)?;
        let Some(format) = gauge::Format::of(&bytes) else {
            return Ok(Self::Npy(npy::Reader::new(Cursor::new(bytes).chain(source))?));
        };
        source.read_to_end(&mut bytes)?;
        Ok(Self::Gauge(Gauge::decode(&bytes, format)?))
    }

    /// The extents of its array.
    pub fn shape(&self) -> Vec<usize> {
        match self {
            Self::Npy(reader) => reader.shape().into(),
            Self::Gauge(gauge) => gauge.shape(),
        }
    }

    /// Whether its reals are wider than the machine's.
    pub fn is_double(&self) -> bool {
        match self {
            Self::Npy(reader) => reader.is_double(),
            Self::Gauge(gauge) => gauge.is_double(),
        }
    }

    /// Its array, as `kind` unless it is a gauge field, which is complex.
    pub fn read(self, kind: Kind) -> Result<Array, Error> {
        match self {
            Self::Npy(reader) => Ok(reader.read(kind)?),
            Self::Gauge(gauge) => Ok(gauge.to_array()),
        }
    }
}
