//! The ILDG's files, which are LIME records. A record's header has a magic number, a version, flags, the
//! length of its content and its type; the content is padded to a multiple of eight bytes.

use crc::{CRC_32_ISO_HDLC, Crc};

use super::{Encoding, Error, Gauge, SITE, data, number, rotated_sums, verify};

const MAGIC: [u8; 4] = [0x45, 0x67, 0x89, 0xab];
const HEADER: usize = 144;
const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

const FORMAT: &str = "ildg-format";
const DATA: &str = "ildg-binary-data";
const CHECKSUM: &str = "scidac-checksum";

pub fn starts(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC)
}

/// Text that may be followed by zeros.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|it: char| it == '\0' || it.is_whitespace()).into()
}

/// The type and the content of each record.
fn records(mut bytes: &[u8]) -> Result<Vec<(String, &[u8])>, Error> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let cut_off = |found, needed| Error::CutOff { part: "a record", found, needed };
        let (header, rest) = bytes.split_at_checked(HEADER).ok_or(cut_off(bytes.len(), HEADER))?;
        if !starts(header) {
            return Err(Error::Header(format!("record {} is not one of LIME", records.len() + 1)));
        }
        let length = u64::from_be_bytes(header.as_chunks().0[1]) as usize;
        records.push((text(&header[16..]), rest.get(..length).ok_or(cut_off(rest.len(), length))?));
        bytes = rest.get(length.next_multiple_of(8)..).unwrap_or_default();
    }
    Ok(records)
}

/// The numbers in some elements of an XML record.
fn numbers<const N: usize>(xml: &[u8], names: [&str; N], radix: u32) -> Result<[u32; N], Error> {
    let xml = text(xml);
    let document =
        roxmltree::Document::parse(&xml).map_err(|error| Error::Header(error.to_string()))?;
    let mut numbers = [0; N];
    for (name, found) in names.into_iter().zip(&mut numbers) {
        let element = document.descendants().find(|node| node.tag_name().name() == name);
        *found = number(&format!("<{name}>"), element.and_then(|it| it.text()), radix)?;
    }
    Ok(numbers)
}

fn checksums(encoding: Encoding, data: &[u8]) -> [u32; 2] {
    rotated_sums(data.chunks(SITE * encoding.width()).map(|site| CRC.checksum(site)))
}

pub fn decode(bytes: &[u8]) -> Result<Gauge, Error> {
    let records = records(bytes)?;
    let find = |wanted: &str| records.iter().position(|(name, _)| name == wanted);
    let need =
        |wanted| find(wanted).ok_or_else(|| Error::Header(format!("it has no {wanted} record")));
    let [bits, extents @ ..] =
        numbers(records[need(FORMAT)?].1, ["precision", "lx", "ly", "lz", "lt"], 10)?;
    if bits != 32 && bits != 64 {
        return Err(Error::Header(format!("its <precision> is {bits}")));
    }
    let (encoding, extents) =
        (Encoding { is_double: bits == 64, is_big: true }, extents.map(|it| it as usize));
    let from_data = &records[need(DATA)?..];
    let data = data(from_data[0].1, extents, SITE * encoding.width())?;
    if data.len() < from_data[0].1.len() {
        return Err(Error::Header("it has more data than an SU(3) field of its extents".into()));
    }
    // The standard leaves the checksum to a catalogue, but most programs add SciDAC's.
    if let Some((_, stated)) = from_data.iter().find(|(name, _)| name == CHECKSUM) {
        verify(numbers(stated, ["suma", "sumb"], 16)?, checksums(encoding, data))?;
    }
    Ok(Gauge { extents, reals: encoding.decode(data), is_double: encoding.is_double })
}

pub fn encode(gauge: &Gauge) -> Vec<u8> {
    const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    /// The flags of a message's first record and of its last.
    const BEGINS: u8 = 0x80;
    const ENDS: u8 = 0x40;
    let (encoding, [x, y, z, t]) = (gauge.big_endian(), gauge.extents);
    let data = encoding.encode(&gauge.reals);
    let ([a, b], bits) = (checksums(encoding, &data), 8 * encoding.width());
    let format = format!(
        "{XML}<ildgFormat xmlns=\"http://www.lqcd.org/ildg\"><version>1.0</version><field>su3gauge</field>\
         <precision>{bits}</precision><lx>{x}</lx><ly>{y}</ly><lz>{z}</lz><lt>{t}</lt></ildgFormat>"
    );
    let checksum = format!(
        "{XML}<scidacChecksum><version>1.0</version><suma>{a:x}</suma><sumb>{b:x}</sumb></scidacChecksum>"
    );
    let mut file = Vec::new();
    for (flags, name, content) in [
        (BEGINS, FORMAT, format.as_bytes()),
        (0, DATA, &data),
        (ENDS, CHECKSUM, checksum.as_bytes()),
    ] {
        let (start, length) = (file.len(), content.len() as u64);
        file.extend(
            [&MAGIC[..], &[0, 1, flags, 0], &length.to_be_bytes(), name.as_bytes()].concat(),
        );
        file.resize(start + HEADER, 0);
        file.extend(content);
        file.resize(file.len().next_multiple_of(8), 0);
    }
    file
}
