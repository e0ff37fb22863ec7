//! MILC's files. The header has a magic number, four extents, a date of 64 bytes, a word that is zero if
//! the sites are in their natural order, and two checksums.

use super::{Encoding, Error, Gauge, Layout, Provenance, rotated_sums, verify};

const MAGIC: u32 = 20103;
const HEADER: usize = 96;

/// The byte order that the magic number shows, if it is there.
pub fn encoding(bytes: &[u8]) -> Option<Encoding> {
    let orders = [false, true].map(|is_big| Encoding { is_double: false, is_big });
    orders.into_iter().find(|order| order.words(bytes).next() == Some(MAGIC))
}

pub fn decode(bytes: &[u8]) -> Result<Gauge, Error> {
    let cut_off = Error::CutOff { part: "header", found: bytes.len(), needed: HEADER };
    let (header, rest) = bytes.split_at_checked(HEADER).ok_or(cut_off)?;
    let encoding = encoding(header).ok_or(Error::Header("it is not MILC's".into()))?;
    let header: Vec<_> = encoding.words(header).collect();
    let [_, x, y, z, t, .., 0, first, second] = header[..] else {
        return Err(Error::Header("its sites are not in their natural order".into()));
    };
    let layout = Layout::new([x, y, z, t], encoding, 3)?;
    let data = layout.data(rest)?;
    verify([first, second], rotated_sums(encoding.words(data)))?;
    layout.decode(data, Provenance::default())
}

/// The date is left empty, so that a field always gives the same file.
pub fn encode(gauge: &Gauge) -> Vec<u8> {
    let encoding = Encoding { is_double: false, is_big: false };
    let data = encoding.encode(&gauge.reals);
    let (extents, sums) = (gauge.extents.map(|it| it as u32), rotated_sums(encoding.words(&data)));
    let header = [&[MAGIC][..], &extents, &[0; 17], &sums].concat();
    header.into_iter().flat_map(u32::to_le_bytes).chain(data).collect()
}
