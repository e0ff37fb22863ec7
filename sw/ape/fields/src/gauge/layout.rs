//! How a header says that its links are stored.

use super::{Encoding, Error, Gauge, MAX_SITES, SITE, links, provenance::Provenance};
use crate::Shape;

#[derive(Clone, Copy)]
pub struct Layout {
    pub extents: [usize; 4],
    pub encoding: Encoding,
    /// Of each link: 2 or 3.
    pub rows: usize,
}

impl Layout {
    pub fn new(extents: [u32; 4], encoding: Encoding, rows: usize) -> Result<Self, Error> {
        let layout = Self { extents: extents.map(|it| it as usize), encoding, rows };
        if (1..=MAX_SITES).contains(&layout.sites()) {
            return Ok(layout);
        }
        let shape = Shape(&layout.extents);
        Err(Error::Header(format!("a lattice of {shape} has no sites, or over {MAX_SITES}")))
    }

    fn sites(self) -> usize {
        self.extents.into_iter().fold(1, usize::saturating_mul)
    }

    pub fn site_bytes(self) -> usize {
        SITE / 3 * self.rows * self.encoding.width()
    }

    /// The data that it promises. Programs for other groups write SU(3)'s headers too, and the length shows it.
    pub fn data(self, bytes: &[u8]) -> Result<&[u8], Error> {
        let (found, needed, links) =
            (bytes.len(), self.sites() * self.site_bytes(), 4 * self.sites());
        let other = Error::of_other_colours(found / links, self.encoding);
        match (other.filter(|_| found.is_multiple_of(links)), bytes.split_at_checked(needed)) {
            (Some(error), _) => Err(error),
            (None, None) => Err(Error::CutOff { part: "data", found, needed }),
            // An editor may have ended the file with a line end.
            (None, Some((data, rest))) if rest.trim_ascii().is_empty() => Ok(data),
            (None, Some(_)) => Err(Error::Surplus { found, needed }),
        }
    }

    /// The field in its [data](Self::data).
    pub fn decode(self, data: &[u8], provenance: Provenance) -> Result<Gauge, Error> {
        let Self { extents, encoding, rows } = self;
        let reals = links::completed(encoding.decode(data), rows);
        let gauge = Gauge { extents, reals, is_double: encoding.is_double, provenance };
        gauge.check_finite().map(|()| gauge)
    }
}
