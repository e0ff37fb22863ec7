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
    #[error("no .{0} file can be written; end the name in .npy, .png, .milc, .nersc or .ildg")]
    Extension(String),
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
        Self::named(&extension(path)?)
    }

    /// The format in which to write a file of this name: its extension's, or `.npy` if it has none. Any other
    /// extension is refused, so that no file is other than it says.
    pub fn for_output(path: &Path) -> Result<Self, Error> {
        extension(path).map_or(Ok(Self::Npy), |it| Self::named(&it).ok_or(Error::Extension(it)))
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

/// Numbers do not count, as in `field.nersc.120` and `beta5.7_hot`.
fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    let is_digit = |it: char| it.is_ascii_digit();
    let is_number = |before: &str, part: &str| {
        part.chars().all(is_digit) || before.ends_with(is_digit) && part.starts_with(is_digit)
    };
    let parts = name.split('.').zip(name.split('.').skip(1));
    parts.filter(|(before, part)| !is_number(before, part)).last().map(|it| it.1.into())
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

    /// Whether its reals are wider than binary32.
    pub fn is_double(&self) -> bool {
        match self {
            Self::Npy(reader) => reader.is_double(),
            Self::Gauge(gauge) => gauge.is_double(),
        }
    }

    /// Its gauge field, in its own precision.
    pub fn into_gauge(self) -> Result<Gauge, Error> {
        let (shape, is_double) = (self.shape(), self.is_double());
        match self {
            Self::Npy(reader) => {
                let (extents, reals) =
                    (gauge::extents(Kind::Complex, &shape)?, reader.read_complex128()?);
                Ok(Gauge::from_elements(extents, is_double, |at| reals[at])?)
            }
            Self::Gauge(gauge) => Ok(gauge),
        }
    }

    /// Its array, as `kind` unless it is a gauge field, which is complex.
    pub fn read(self, kind: Kind) -> Result<Array, Error> {
        match self {
            Self::Npy(reader) => Ok(reader.read(kind)?),
            Self::Gauge(gauge) if kind.is_double() => Ok(gauge.to_double_array()),
            Self::Gauge(gauge) => Ok(gauge.to_array()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_own_format_or_none() {
        let format = |name| Format::for_output(Path::new(name)).map_err(|it| it.to_string());
        for name in ["u.npy", "u.csv.NPY", "u", "run.d/u", "beta5.7", "m1.5e-3_hot", "/dev/stdout"]
        {
            assert_eq!(format(name), Ok(Format::Npy), "{name}");
        }
        assert_eq!(format("u.nersc.120"), Ok(Format::Gauge(gauge::Format::Nersc)));
        for (name, extension) in
            [("u.csv", "csv"), ("u2.npz", "npz"), ("u.7z", "7z"), ("u.npy.gz", "gz")]
        {
            let advice = "end the name in .npy, .png, .milc, .nersc or .ildg";
            assert_eq!(format(name), Err(format!("no .{extension} file can be written; {advice}")));
        }
    }
}
