//! The header: a magic number, a version, a length, and a Python dictionary with three keys.
//!
//! The dictionary is flat for every array of numbers, so it is searched and not parsed as Python:
//! no nesting can then cost time or stack. `npyz` does parse it, and checks neither its length
//! nor the product of its shape.

use std::io::Read;

use super::{Error, dtype::Dtype};
use crate::Shape;

const MAGIC: &[u8] = b"\x93NUMPY";
/// Several times what NumPy itself will load.
const MAX_BYTES: usize = 1 << 16;
/// NumPy's own limit.
const MAX_AXES: usize = 64;
/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;

#[derive(Debug)]
pub struct Header {
    pub dtype: Dtype,
    pub fortran_order: bool,
    /// Its product, even in bytes, does not overflow.
    pub shape: Vec<usize>,
}

fn up_to(source: &mut impl Read, count: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    source.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn exactly(source: &mut impl Read, count: usize) -> Result<Vec<u8>, Error> {
    Some(up_to(source, count)?).filter(|bytes| bytes.len() == count).ok_or(Error::NoHeader)
}

impl Header {
    pub fn read(source: &mut impl Read) -> Result<Self, Error> {
        let magic = up_to(source, MAGIC.len())?;
        if !MAGIC.starts_with(&magic) {
            return Err(if magic.starts_with(b"PK\x03\x04") {
                Error::Archive
            } else {
                Error::Foreign
            });
        }
        let length = match exactly(source, 2)?[0] {
            1 => exactly(source, 2)?,
            2 | 3 => exactly(source, 4)?,
            version => return Err(Error::Version(version)),
        };
        let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
        if length > MAX_BYTES {
            return Err(Error::Header("it claims to be longer than 65536 bytes"));
        }
        Self::parse(&String::from_utf8_lossy(&exactly(source, length)?))
    }

    fn parse(text: &str) -> Result<Self, Error> {
        let text: String = text.replace('"', "'").split_whitespace().collect();
        let after = |key: &str| text.split_once(key).map(|(_, rest)| rest);
        let between = |key, end| after(key)?.split_once(end).map(|(value, _)| value);

        if after("'descr':[").is_some() {
            return Err(Error::Dtype("records".into()));
        }
        let descr = between("'descr':'", '\'').ok_or(Error::Header("it names no dtype"))?;
        let dtype = Dtype::parse(descr)?;
        let fortran_order = match after("'fortran_order':") {
            Some(value) if value.starts_with("True") => true,
            Some(value) if value.starts_with("False") => false,
            _ => return Err(Error::Header("it names no memory order")),
        };

        let extents = between("'shape':(", ')').ok_or(Error::Header("it names no shape"))?;
        // Python 2 wrote long integers as `3L`.
        let extents = extents.split_terminator(',').map(|it| it.trim_end_matches('L').parse().ok());
        let fits = |shape: &Vec<usize>| {
            let mut extents = shape.iter().map(|&extent| extent.max(1));
            shape.len() <= MAX_AXES && extents.try_fold(dtype.bytes(), usize::checked_mul).is_some()
        };
        let shape = extents.collect::<Option<_>>().filter(fits);
        Ok(Self {
            dtype,
            fortran_order,
            shape: shape.ok_or(Error::Header("its shape is impossible"))?,
        })
    }
}

pub fn encode(descr: &str, shape: &[usize]) -> Vec<u8> {
    let text =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {}, }}", Shape(shape));
    let preamble = MAGIC.len() + 4;
    let length = (preamble + text.len() + 1).next_multiple_of(ALIGNMENT) - preamble;
    let padded = format!("{text:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
