//! NERSC's files: lines of `KEY = value` up to `END_HEADER`, and then the links, with two rows or three.

use std::collections::HashMap;

use super::{Encoding, Error, Gauge, Layout, number, provenance::Provenance, verify};

const BEGIN: &[u8] = b"BEGIN_HEADER";
/// Far more than any header's lines.
const MAX_LINES: usize = 10_000;
/// What other readers would take for the header's own syntax, and how a value spells it.
const ESCAPES: [(&str, &str); 2] = [("=", "%3D"), ("END_HEADER", "END%5FHEADER")];

pub fn starts(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().get(..BEGIN.len()).is_some_and(|word| word.eq_ignore_ascii_case(BEGIN))
}

/// The keys, in capitals, with their values; and what follows them.
fn header(bytes: &[u8]) -> Result<(HashMap<String, String>, &[u8]), Error> {
    let (mut keys, mut length) = (HashMap::new(), 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n').take(MAX_LINES) {
        length += line.len();
        let line = String::from_utf8_lossy(line);
        if line.trim().eq_ignore_ascii_case("END_HEADER") {
            return Ok((keys, &bytes[length..]));
        }
        let pair = line.split_once('=');
        keys.extend(pair.map(|(key, value)| (key.trim().to_uppercase(), value.trim().into())));
    }
    Err(Error::Header("it has no END_HEADER".into()))
}

fn checksum(encoding: Encoding, data: &[u8]) -> u32 {
    encoding.words(data).fold(0, u32::wrapping_add)
}

pub fn decode(bytes: &[u8]) -> Result<Gauge, Error> {
    let (keys, rest) = header(bytes)?;
    let get = |key: &str| keys.get(key).map(String::as_str);
    let datatype = get("DATATYPE").ok_or(Error::Header("it has no DATATYPE".into()))?;
    let rows = match &*datatype.to_uppercase() {
        "4D_SU3_GAUGE_3X3" => 3,
        "4D_SU3_GAUGE" => 2,
        _ => return Err(Error::other_field(datatype)),
    };
    // The oldest files have only single precision, and do not say so.
    let reals = get("FLOATING_POINT").unwrap_or("IEEE32").to_uppercase();
    let Some((width @ ("IEEE32" | "IEEE64"), order @ ("" | "BIG" | "LITTLE"))) =
        reals.split_at_checked(6)
    else {
        return Err(Error::Header(format!("its FLOATING_POINT is {reals:?}")));
    };
    let [x, y, z, t] =
        [1, 2, 3, 4].map(|axis| format!("DIMENSION_{axis}")).map(|key| number(&key, get(&key), 10));
    let encoding = Encoding { is_double: width == "IEEE64", is_big: order != "LITTLE" };
    let mut layout = Layout::new([x?, y?, z?, t?], encoding, rows)?;
    let (data, stated) = (layout.data(rest)?, number("CHECKSUM", get("CHECKSUM"), 16)?);
    // A file that names no order is big-endian to MILC and little-endian to Grid, so its checksum decides.
    if order.is_empty() {
        layout.encoding.is_big = checksum(encoding, data) == stated;
    }
    verify([stated], [checksum(layout.encoding, data)])?;

    let unescaped = |value: &str| {
        ESCAPES.iter().fold(value.into(), |it: String, (to, from)| it.replace(from, to))
    };
    let gauge = layout.decode(data, Provenance::read(|key| get(key).map(unescaped)))?;
    gauge.check_traces(get("PLAQUETTE"), get("LINK_TRACE")).map(|()| gauge)
}

/// MILC needs one space on each side of `=`, and takes no byte order but big-endian.
pub fn encode(gauge: &Gauge) -> Vec<u8> {
    let (encoding, traces) = (gauge.big_endian().encoding, gauge.traces_to_state());
    let data = encoding.encode(&gauge.reals);
    let mut header = String::from("BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\n");
    for (axis, extent) in (1..).zip(gauge.extents) {
        header += &format!("DIMENSION_{axis} = {extent}\n");
    }
    header += &format!("CHECKSUM = {:08x}\n", checksum(encoding, &data));
    header += &format!("LINK_TRACE = {:?}\nPLAQUETTE = {:?}\n", traces.link, traces.plaquette);
    for (key, value) in gauge.provenance.entries() {
        let value =
            ESCAPES.iter().fold(value.into(), |it: String, (from, to)| it.replace(from, to));
        header += &format!("{key} = {value}\n");
    }
    header += &format!("FLOATING_POINT = IEEE{}BIG\nEND_HEADER\n", 8 * encoding.width());
    [header.into_bytes(), data].concat()
}
