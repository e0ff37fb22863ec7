//! The header: a magic number, a version, a length, and a Python dictionary with three keys.

use std::io::Read;

use npyz::{DType, Endianness, NpyHeader, Order};

use super::{Error, dtype::Dtype};
use crate::Shape;

const MAGIC: &[u8] = b"\x93NUMPY";
/// Several times what NumPy itself will load.
const MAX_BYTES: usize = 1 << 16;
/// NumPy's own limit.
const MAX_AXES: usize = 64;
/// Those of the largest element.
const ELEMENT_BYTES: usize = 32;
/// The data starts at a multiple of this.
const ALIGNMENT: usize = 64;
const NO_DICTIONARY: Error = Error::Header("it gives no dtype, memory order and shape");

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
        let text = screen(&String::from_utf8_lossy(&exactly(source, length)?))?;
        let file = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        let header = NpyHeader::from_reader(&file[..]).map_err(|_| NO_DICTIONARY)?;
        let DType::Plain(descr) = header.dtype() else { return Err(NO_DICTIONARY) };
        let shape = header.shape().iter().map(|&extent| extent as usize).collect();
        let fortran_order = header.order() == Order::Fortran;
        Ok(Self { dtype: Dtype::new(&descr)?, fortran_order, shape })
    }
}

/// Makes the dictionary fit for `npyz`, which has no limit on nesting, multiplies the extents unchecked, and
/// knows neither Python 2's `3L` nor a dtype without a byte order.
fn screen(text: &str) -> Result<String, Error> {
    let text = String::from_iter(text.replace('"', "'").split_whitespace());
    let text = text.replace("L,", ",").replace("L)", ")");
    if text.contains('[') {
        return Err(Error::Dtype("records or times".into()));
    }
    let is_flat = text.matches(['{', '(', ')']).eq(["{", "(", ")"]);
    let extents = text.split(['(', ')']).nth(1).filter(|_| is_flat).ok_or(NO_DICTIONARY)?;
    let times =
        |bytes: usize, extent: &str| bytes.checked_mul(extent.parse::<usize>().ok()?.max(1));
    let mut extents = extents.split_terminator(',');
    if extents.clone().count() > MAX_AXES || extents.try_fold(ELEMENT_BYTES, times).is_none() {
        return Err(Error::Header("its shape is impossible"));
    }
    let (before, descr) = text.split_once("'descr':'").ok_or(NO_DICTIONARY)?;
    let order = if descr.starts_with(['<', '>']) { "" } else { Endianness::of_machine().to_str() };
    Ok(format!("{before}'descr':'{order}{}", descr.trim_start_matches(['|', '='])))
}

/// Byte for byte as NumPy writes it; `npyz` spells the shape otherwise.
pub fn encode(descr: &str, shape: &[usize]) -> Vec<u8> {
    let text =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {}, }}", Shape(shape));
    let preamble = MAGIC.len() + 4;
    let length = (preamble + text.len() + 1).next_multiple_of(ALIGNMENT) - preamble;
    let padded = format!("{text:0$}\n", length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat()
}
