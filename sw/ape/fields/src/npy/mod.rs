//! NumPy's `.npy` files, versions 1 to 3.

mod dtype;
mod header;

use std::io::{self, Read};

use crate::{Array, Kind, Shape, array::indices};
use dtype::Loss;
use header::Header;

/// Why a file gives no array.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(
        "this is not a .npy file, nor a MILC, NERSC, ILDG or SciDAC gauge file; write one with numpy.save"
    )]
    Foreign,
    #[error("this is a .npz or zip archive; write the one array with numpy.save")]
    Archive,
    #[error("this .npy file has version {0}, and only 1 to 3 are known")]
    Version(u8),
    #[error("the file is cut off in its header")]
    NoHeader,
    #[error("the file is cut off: it has {found} bytes of data, and its shape needs {needed}")]
    CutOff { found: usize, needed: usize },
    #[error("its header is damaged: {0}")]
    Header(&'static str),
    #[error("it holds {0}, not real, integer, boolean or complex numbers")]
    Dtype(String),
    #[error("element {} is {value}, which {cause}", Shape(.index))]
    Lossy { index: Vec<usize>, value: String, cause: &'static str },
}

/// A file whose header has been read, so that a wrong shape can be refused before the data.
#[derive(Debug)]
pub struct Reader<R> {
    header: Header,
    source: R,
}

impl<R: Read> Reader<R> {
    /// Reads the header.
    pub fn new(mut source: R) -> Result<Self, Error> {
        Ok(Self { header: Header::read(&mut source)?, source })
    }

    /// The extents of the array.
    pub fn shape(&self) -> &[usize] {
        &self.header.shape
    }

    pub(crate) fn is_double(&self) -> bool {
        self.header.dtype.is_double()
    }

    /// Reads the elements as `kind`. Reals are rounded once; any other loss is an error.
    pub fn read(self, kind: Kind) -> Result<Array, Error> {
        let (dtype, shape, mut words) = (self.header.dtype, self.header.shape.clone(), Vec::new());
        self.for_each(|element| {
            dtype.convert(element, kind).map(|parts| words.extend(&parts[..kind.words()]))
        })?;
        Ok(Array::new(kind, shape, words))
    }

    /// The real and the imaginary part of each element.
    pub(crate) fn read_complex128(self) -> Result<Vec<f64>, Error> {
        let (dtype, mut reals) = (self.header.dtype, Vec::new());
        self.for_each(|element| {
            reals.extend(dtype.parts(element));
            Ok(())
        })?;
        Ok(reals)
    }

    /// Gives `take` the bytes of each element, last index fastest.
    fn for_each(self, mut take: impl FnMut(&[u8]) -> Result<(), Loss>) -> Result<(), Error> {
        let Header { dtype, fortran_order, shape } = self.header;
        let count: usize = shape.iter().product();
        let needed = count * dtype.bytes;
        let mut bytes = Vec::new();
        let found = self.source.take(needed as u64).read_to_end(&mut bytes)?;
        if found < needed {
            return Err(Error::CutOff { found, needed });
        }
        (0..count).try_for_each(|position| {
            let stored = if fortran_order { transposed(&shape, position) } else { position };
            take(&bytes[stored * dtype.bytes..][..dtype.bytes]).map_err(|(value, cause)| {
                Error::Lossy { index: indices(&shape, position), value, cause }
            })
        })
    }
}

/// Where element `position` lies when the first index runs fastest.
pub(crate) fn transposed(shape: &[usize], position: usize) -> usize {
    let digit = |(rest, stored), &extent: &usize| (rest / extent, stored * extent + rest % extent);
    shape.iter().rev().fold((position, 0), digit).1
}

/// The file for `array`: `int32`, `float32`, `complex64`, `float64` or `complex128`, little-endian, in C order.
pub fn encode(array: &Array) -> Vec<u8> {
    let descr = match array.kind() {
        Kind::Integer => "<i4",
        Kind::Real => "<f4",
        Kind::Complex => "<c8",
        Kind::Double => "<f8",
        Kind::DoubleComplex => "<c16",
    };
    let mut file = header::encode(descr, array.shape());
    match array.kind().is_double() {
        true => file.extend(array.numbers().flat_map(f64::to_le_bytes)),
        false => file.extend(array.words().iter().flat_map(|word| word.to_le_bytes())),
    }
    file
}

/// Likewise, of the real and the imaginary part of each element.
pub(crate) fn encode_complex128(shape: &[usize], reals: impl Iterator<Item = f64>) -> Vec<u8> {
    header::encode("<c16", shape).into_iter().chain(reals.flat_map(f64::to_le_bytes)).collect()
}
