//! SU(3) gauge fields, in the formats of MILC, NERSC, the ILDG and SciDAC.
//!
//! All of them list the sites with x fastest, each as four links of 3 × 3 complex numbers, row by row. As
//! an [`Array`], a field has the axes x, y, z, t, direction, row and column.

mod ildg;
mod layout;
mod lime;
mod links;
mod milc;
mod nersc;
mod provenance;
mod reals;

pub use self::provenance::Provenance;
use self::{layout::Layout, reals::Encoding};
use crate::{Array, Kind, Shape, double, npy};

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
    /// The International Lattice Data Grid's LIME records, and SciDAC's.
    Ildg,
}

/// Why a file or an array gives no gauge field.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error("the file is cut off: it has {found} bytes of {part}, and needs {needed}")]
    CutOff { part: &'static str, found: usize, needed: usize },
    #[error("it has more data than an SU(3) field of its extents: {found} bytes, not {needed}")]
    Surplus { found: usize, needed: usize },
    #[error("its header cannot be used: {0}")]
    Header(String),
    #[error("the file is damaged: its checksum is {stated:08x}, and its data give {found:08x}")]
    Checksum { stated: u32, found: u32 },
    #[error("its header states the {name} {stated:?}, and its data give {found:.8}")]
    Trace { name: &'static str, stated: f64, found: f64 },
    #[error("the link at the site {} in direction {direction} {fault}", Shape(.site))]
    Link { site: [usize; 4], direction: usize, fault: &'static str },
    #[error("it holds {0}, and only a single SU(3) gauge field can be read")]
    OtherField(String),
    #[error(
        "a gauge field is complex, of the shape (x, y, z, t, 4, 3, 3); this array is {}, of the shape {}",
        if kind.is_complex() { "complex" } else if *kind == Kind::Integer { "integer" } else { "real" },
        Shape(.shape)
    )]
    NoField { kind: Kind, shape: Vec<usize> },
}

impl Error {
    /// For what a header calls its field, such as `su2gauge` or `4D_SU4_GAUGE`.
    fn other_field(name: &str) -> Self {
        let after = name.to_lowercase().split_once("su").map(|it| it.1.to_owned());
        let colours =
            after.and_then(|it| it.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok());
        match colours {
            Some(colours @ (2 | 4_usize..)) => Self::OtherField(format!("an SU({colours}) field")),
            _ => Self::OtherField(format!("a field of the type {name:?}")),
        }
    }

    /// If links of so many bytes are square matrices, but not of three colours.
    fn of_other_colours(bytes: usize, encoding: Encoding) -> Option<Self> {
        let colours = (bytes / 2 / encoding.width()).isqrt();
        let is_other =
            matches!(colours, 2 | 4..) && bytes == 2 * colours * colours * encoding.width();
        is_other.then(|| Self::OtherField(format!("the data of an SU({colours}) field")))
    }
}

/// A gauge field, in the precision of its file.
#[derive(Clone, Debug)]
pub struct Gauge {
    extents: [usize; 4],
    /// In the order of the files.
    reals: Vec<f64>,
    is_double: bool,
    provenance: Provenance,
}

impl Format {
    /// The format whose files start as `bytes` do.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let is_milc = milc::encoding(bytes).is_some();
        let found = [
            (is_milc, Self::Milc),
            (nersc::starts(bytes), Self::Nersc),
            (lime::starts(bytes), Self::Ildg),
        ];
        found.into_iter().find_map(|(is, format)| is.then_some(format))
    }
}

impl Gauge {
    /// Reads a file, and checks its data against all that its header states.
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

    /// Its reals, in the order of its array.
    fn elements(&self) -> impl Iterator<Item = f64> {
        places(self.extents).flat_map(|site| &self.reals[site * SITE..][..SITE]).copied()
    }

    /// Its array, in single precision.
    pub fn to_array(&self) -> Array {
        let words = self.elements().map(|real| (real as f32).to_bits()).collect();
        Array::new(Kind::Complex, self.shape(), words).with_provenance(self.provenance.unnamed())
    }

    /// Its array, as doubles.
    pub fn to_double_array(&self) -> Array {
        let words = self.elements().flat_map(double::split).collect();
        let provenance = self.provenance.unnamed();
        Array::new(Kind::DoubleComplex, self.shape(), words).with_provenance(provenance)
    }

    /// Its `.npy` file, in its own precision.
    pub fn to_npy(&self) -> Vec<u8> {
        match self.is_double {
            true => npy::encode_complex128(&self.shape(), self.elements()),
            false => npy::encode(&self.to_array()),
        }
    }

    /// The field that `array` holds.
    pub fn from_array(array: &Array) -> Result<Self, Error> {
        let extents = extents(array.kind(), array.shape())?;
        let gauge = Self::from_elements(extents, array.kind().is_double(), |at| array.number(at))?;
        Ok(Self { provenance: array.provenance().clone(), ..gauge })
    }

    /// `real` gives the reals by their place in the field's array.
    pub(crate) fn from_elements(
        extents @ [x, y, z, t]: [usize; 4],
        is_double: bool,
        real: impl Fn(usize) -> f64,
    ) -> Result<Self, Error> {
        // Reversing the axes twice leaves them as they were.
        let reals = places([t, z, y, x]).flat_map(|site| site * SITE..(site + 1) * SITE).map(real);
        let gauge =
            Self { extents, reals: reals.collect(), is_double, provenance: Provenance::default() };
        gauge.check_finite().map(|()| gauge)
    }

    /// How NERSC and the ILDG store it.
    fn big_endian(&self) -> Layout {
        let encoding = Encoding { is_double: self.is_double, is_big: true };
        Layout { extents: self.extents, encoding, rows: 3 }
    }
}

/// The lattice of an array that is a gauge field.
pub(crate) fn extents(kind: Kind, shape: &[usize]) -> Result<[usize; 4], Error> {
    match (kind, shape) {
        (
            Kind::Complex | Kind::DoubleComplex,
            &[x @ 1..=MAX_SITES, y @ 1..=MAX_SITES, z @ 1..=MAX_SITES, t @ 1..=MAX_SITES, 4, 3, 3],
        ) => Ok([x, y, z, t]),
        _ => Err(Error::NoField { kind, shape: shape.into() }),
    }
}

/// For each site, last axis fastest: its number when the first is fastest.
fn places(extents: [usize; 4]) -> impl Iterator<Item = usize> {
    (0..extents.iter().product()).map(move |site| npy::transposed(&extents, site))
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
    let digits =
        text.strip_prefix("0x").or(text.strip_prefix("0X")).filter(|_| radix == 16).unwrap_or(text);
    u32::from_str_radix(digits, radix).map_err(|_| Error::Header(format!("its {name} is {text:?}")))
}
