//! SU(3) gauge fields, in the formats of MILC, NERSC and the ILDG.
//!
//! All three list the sites with x fastest, each as four links of 3 × 3 complex numbers, row by row. As
//! an [`Array`], a field has the axes x, y, z, t, direction, row and column.

mod ildg;
mod milc;
mod nersc;
mod reals;

use self::reals::Encoding;
use crate::{Array, Kind, Shape};

/// The reals of one link, and of one site.
const LINK: usize = 18;
const SITE: usize = 4 * LINK;
/// The most sites of a field: 128⁴.
const MAX_SITES: usize = 1 << 28;

/// A kind of gauge file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// MILC's binary files, in single precision.
    Milc,
    /// The archive format of NERSC's Gauge Connection.
    Nersc,
    /// The International Lattice Data Grid's LIME records.
    Ildg,
}

/// Why a file or an array gives no gauge field.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error("the file is cut off: it has {found} bytes of {part}, and needs {needed}")]
    CutOff { part: &'static str, found: usize, needed: usize },
    #[error("its header cannot be used: {0}")]
    Header(String),
    #[error("the file is damaged: its checksum is {stated:08x}, and its data give {found:08x}")]
    Checksum { stated: u32, found: u32 },
    #[error(
        "a gauge field is complex, of the shape (x, y, z, t, 4, 3, 3); this array is {}, of the shape {}",
        format!("{kind:?}").to_lowercase(),
        Shape(.shape)
    )]
    NoField { kind: Kind, shape: Vec<usize> },
}

/// A gauge field, in the precision of its file.
#[derive(Clone, Debug)]
pub struct Gauge {
    extents: [usize; 4],
    /// In the order of the files.
    reals: Vec<f64>,
    is_double: bool,
}

impl Format {
    /// The format whose files start as `bytes` do.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let is_milc = milc::encoding(bytes).is_some();
        let found = [
            (is_milc, Self::Milc),
            (nersc::starts(bytes), Self::Nersc),
            (ildg::starts(bytes), Self::Ildg),
        ];
        found.into_iter().find_map(|(is, format)| is.then_some(format))
    }
}

impl Gauge {
    /// Reads a file, and verifies its checksums.
    pub fn decode(bytes: &[u8], format: Format) -> Result<Self, Error> {
        match format {
            Format::Milc => milc::decode(bytes),
            Format::Nersc => nersc::decode(bytes),
            Format::Ildg => ildg::decode(bytes),
        }
    }

    /// Its file, in its own precision if the format has that.
    pub fn encode(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Milc => milc::encode(self),
            Format::Nersc => nersc::encode(self),
            Format::Ildg => ildg::encode(self),
        }
    }

    /// Whether it was read in double precision.
    pub fn is_double(&self) -> bool {
        self.is_double
    }

    /// The shape of its array.
    pub fn shape(&self) -> Vec<usize> {
        [&self.extents[..], &[4, 3, 3]].concat()
    }

    /// Its array, in single precision.
    pub fn to_array(&self) -> Array {
        let sites = places(self.extents).flat_map(|site| &self.reals[site * SITE..][..SITE]);
        let words = sites.map(|&real| (real as f32).to_bits()).collect();
        Array::new(Kind::Complex, self.shape(), words)
    }

    /// The field that `array` holds.
    pub fn from_array(array: &Array) -> Result<Self, Error> {
        let [x, y, z, t] = extents(array.kind(), array.shape())?;
        // Reversing the axes twice leaves them as they were.
        let sites = places([t, z, y, x]).flat_map(|site| &array.words()[site * SITE..][..SITE]);
        let reals = sites.map(|&word| f32::from_bits(word).into()).collect();
        Ok(Self { extents: [x, y, z, t], reals, is_double: false })
    }

    /// How NERSC and the ILDG store it.
    fn big_endian(&self) -> Encoding {
        Encoding { is_double: self.is_double, is_big: true }
    }
}

/// The lattice of an array that is a gauge field.
pub(crate) fn extents(kind: Kind, shape: &[usize]) -> Result<[usize; 4], Error> {
    match (kind, shape) {
        (
            Kind::Complex,
            &[x @ 1..=MAX_SITES, y @ 1..=MAX_SITES, z @ 1..=MAX_SITES, t @ 1..=MAX_SITES, 4, 3, 3],
        ) => Ok([x, y, z, t]),
        _ => Err(Error::NoField { kind, shape: shape.into() }),
    }
}

/// For each site, last axis fastest: its number when the first is fastest.
fn places([a, b, c, d]: [usize; 4]) -> impl Iterator<Item = usize> {
    (0..a * b * c * d)
        .map(move |n| n / (b * c * d) + a * (n / (c * d) % b + b * (n / d % c + c * (n % d))))
}

/// The data that a header promises: `each` bytes for every site.
fn data(bytes: &[u8], extents: [usize; 4], each: usize) -> Result<&[u8], Error> {
    let sites = extents.into_iter().fold(1, usize::saturating_mul);
    if !(1..=MAX_SITES).contains(&sites) {
        return Err(Error::Header(format!(
            "a lattice of {} has no sites, or over {MAX_SITES}",
            Shape(&extents)
        )));
    }
    bytes.get(..sites * each).ok_or(Error::CutOff {
        part: "data",
        found: bytes.len(),
        needed: sites * each,
    })
}

/// The two sums of MILC and of SciDAC: the XOR of the words, each rotated by its number modulo 29 or 31.
fn rotated_sums(words: impl Iterator<Item = u32>) -> [u32; 2] {
    words.enumerate().fold([0; 2], |[a, b], (n, word)| {
        [a ^ word.rotate_left((n % 29) as u32), b ^ word.rotate_left((n % 31) as u32)]
    })
}

fn verify<const N: usize>(stated: [u32; N], found: [u32; N]) -> Result<(), Error> {
    let wrong = stated.into_iter().zip(found).find(|(stated, found)| stated != found);
    wrong.map_or(Ok(()), |(stated, found)| Err(Error::Checksum { stated, found }))
}

/// A number in a header.
fn number(name: &str, text: Option<&str>, radix: u32) -> Result<u32, Error> {
    let text = text.ok_or_else(|| Error::Header(format!("it has no {name}")))?.trim();
    let digits = text.strip_prefix("0x").filter(|_| radix == 16).unwrap_or(text);
    u32::from_str_radix(digits, radix).map_err(|_| Error::Header(format!("its {name} is {text:?}")))
}
