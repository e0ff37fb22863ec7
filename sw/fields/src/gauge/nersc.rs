//! NERSC's files: lines of `KEY = value` up to `END_HEADER`, and then the links, with two rows or three.

use std::collections::HashMap;

use num_complex::Complex64;

use super::{Encoding, Error, Gauge, LINK, SITE, data, number, verify};

const BEGIN: &[u8] = b"BEGIN_HEADER";
/// Far more than any header's lines.
const MAX_LINES: usize = 10_000;

type Matrix = [[Complex64; 3]; 3];

pub fn starts(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().get(..BEGIN.len()).is_some_and(|word| word.eq_ignore_ascii_case(BEGIN))
}

/// The keys and values in capitals, and what follows them.
fn header(bytes: &[u8]) -> Result<(HashMap<String, String>, &[u8]), Error> {
    let (mut keys, mut length) = (HashMap::new(), 0);
    for line in bytes.split_inclusive(|&byte| byte == b'\n').take(MAX_LINES) {
        length += line.len();
        let line = String::from_utf8_lossy(line).to_uppercase();
        if line.trim() == "END_HEADER" {
            return Ok((keys, &bytes[length..]));
        }
        keys.extend(
            line.split_once('=').map(|(key, value)| (key.trim().into(), value.trim().into())),
        );
    }
    Err(Error::Header("it has no END_HEADER".into()))
}

fn checksum(encoding: Encoding, data: &[u8]) -> u32 {
    encoding.words(data).fold(0, u32::wrapping_add)
}

pub fn decode(bytes: &[u8]) -> Result<Gauge, Error> {
    let (keys, rest) = header(bytes)?;
    let get = |key: &str| keys.get(key).map(String::as_str);
    let unknown = |key| Error::Header(format!("its {key} is {:?}", get(key).unwrap_or_default()));
    let rows = match get("DATATYPE") {
        Some("4D_SU3_GAUGE_3X3") => 3,
        Some("4D_SU3_GAUGE") => 2,
        _ => return Err(unknown("DATATYPE")),
    };
    // The oldest files have only the one form, and do not name it.
    let encoding = match get("FLOATING_POINT").unwrap_or("IEEE32").split_at_checked(6) {
        Some((width @ ("IEEE32" | "IEEE64"), order @ ("" | "BIG" | "LITTLE"))) => {
            Encoding { is_double: width == "IEEE64", is_big: order != "LITTLE" }
        }
        _ => return Err(unknown("FLOATING_POINT")),
    };
    let mut extents = [0; 4];
    for (axis, extent) in (1..).zip(&mut extents) {
        let key = format!("DIMENSION_{axis}");
        *extent = number(&key, get(&key), 10)? as usize;
    }
    let data = data(rest, extents, SITE / 3 * rows * encoding.width())?;
    verify([number("CHECKSUM", get("CHECKSUM"), 16)?], [checksum(encoding, data)])?;
    let mut reals = encoding.decode(data);
    if rows == 2 {
        reals = reals.chunks(LINK / 3 * 2).flat_map(completed).collect();
    }
    Ok(Gauge { extents, reals, is_double: encoding.is_double })
}

/// Two rows and then the third, which is the conjugate of their cross product.
fn completed(rows: &[f64]) -> impl Iterator<Item = f64> {
    let at = |row: usize, column: usize| element(rows, row, column % 3);
    let third =
        (0..3).map(move |n| (at(0, n + 1) * at(1, n + 2) - at(0, n + 2) * at(1, n + 1)).conj());
    rows.iter().copied().chain(third.flat_map(|z| [z.re, z.im]))
}

fn element(link: &[f64], row: usize, column: usize) -> Complex64 {
    Complex64::new(link[6 * row + 2 * column], link[6 * row + 2 * column + 1])
}

/// The means of a link's trace and of the plaquette, divided by 3. Other programs check them.
fn traces(gauge: &Gauge) -> [f64; 2] {
    let link = |site: usize, axis: usize| &gauge.reals[site * SITE + axis * LINK..];
    let path = |site: usize, first: usize, second: usize| -> Matrix {
        let (stride, extent) =
            (gauge.extents[..first].iter().product::<usize>(), gauge.extents[first]);
        let place = site / stride % extent;
        let (a, b) = (
            link(site, first),
            link(site - place * stride + (place + 1) % extent * stride, second),
        );
        [0, 1, 2]
            .map(|i| [0, 1, 2].map(|j| (0..3).map(|k| element(a, i, k) * element(b, k, j)).sum()))
    };
    let (sites, mut sums) = (gauge.reals.len() / SITE, [0.0; 2]);
    for (site, mu) in (0..sites).flat_map(|site| (0..4).map(move |mu| (site, mu))) {
        sums[0] += (0..3).map(|i| element(link(site, mu), i, i).re).sum::<f64>() / 12.0;
        for nu in 0..mu {
            let (one, other) = (path(site, mu, nu), path(site, nu, mu));
            let pairs = one.as_flattened().iter().zip(other.as_flattened());
            sums[1] += pairs.map(|(a, b)| (a * b.conj()).re).sum::<f64>() / 18.0;
        }
    }
    sums.map(|sum| sum / sites as f64)
}

pub fn encode(gauge: &Gauge) -> Vec<u8> {
    let encoding = gauge.big_endian();
    let data = encoding.encode(&gauge.reals);
    let [link_trace, plaquette] = traces(gauge);
    let axes = (1..).zip(gauge.extents);
    let axes: String = axes
        .map(|(n, extent)| format!("DIMENSION_{n} = {extent}\nBOUNDARY_{n} = PERIODIC\n"))
        .collect();
    let header = format!(
        "BEGIN_HEADER\nHDR_VERSION = 1.0\nDATATYPE = 4D_SU3_GAUGE_3x3\n{axes}CHECKSUM = {:08x}\n\
         LINK_TRACE = {link_trace:.12}\nPLAQUETTE = {plaquette:.10}\nFLOATING_POINT = IEEE{}BIG\nEND_HEADER\n",
        checksum(encoding, &data),
        8 * encoding.width(),
    );
    [header.into_bytes(), data].concat()
}
