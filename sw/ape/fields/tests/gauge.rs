//! Gauge files put together by the rules of their formats, apart from the crate's own writers.

use std::f64::consts::TAU;

use num_complex::Complex64;
use rstest::rstest;
use troop_fields::{Array, Kind, Reader, gauge::Format, gauge::Gauge};

const EXTENTS: [usize; 4] = [3, 1, 2, 4];
/// Of [`link`]: a sixth of the planes have (1 + 2 cos ⅓·2π) / 3 = 0, and the rest 1.
const PLAQUETTE: &str = "0.8333333333";
/// A quarter of the links have the mean (1 + 2 ⟨cos⟩) / 3 = ⅓, and the rest 1.
const LINK_TRACE: &str = "0.8333333333";

/// A constant flux through the planes of x and y: the links along y have a phase that grows with x.
fn link(x: usize, direction: usize, colours: usize) -> Vec<f64> {
    let phase = Complex64::cis(if direction == 1 { TAU * x as f64 / 3.0 } else { 0.0 });
    let diagonal = |row| [phase, phase.conj()].get(row).copied().unwrap_or(1.0.into());
    let element = |n| if n % (colours + 1) == 0 { diagonal(n / colours) } else { 0.0.into() };
    (0..colours * colours).map(element).flat_map(|z| [z.re, z.im]).collect()
}

fn reals(colours: usize, rows: usize) -> Vec<f64> {
    let links = (0..24 * 4).map(|n| link(n / 4 % 3, n % 4, colours));
    links.flat_map(|link| link.into_iter().take(2 * colours * rows)).collect()
}

fn bytes(reals: &[f64], bits: usize, is_big: bool) -> Vec<u8> {
    let one = |&real: &f64| {
        let mut bytes = match bits {
            32 => (real as f32).to_be_bytes().to_vec(),
            _ => real.to_be_bytes().to_vec(),
        };
        if !is_big {
            bytes.reverse();
        }
        bytes
    };
    reals.iter().flat_map(one).collect()
}

/// The lines of `changes` come last, and so count.
fn nersc(reals: &[f64], bits: usize, is_big: bool, changes: &str) -> Vec<u8> {
    let words = bytes(reals, bits, false);
    let sum =
        words.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).fold(0, u32::wrapping_add);
    let header = format!(
        "BEGIN_HEADER\nDATATYPE = 4D_SU3_GAUGE_3x3\nDIMENSION_1 = 3\nDIMENSION_2 = 1\nDIMENSION_3 = 2\n\
         DIMENSION_4 = 4\nCHECKSUM = {sum:x}\nPLAQUETTE  = {PLAQUETTE}\nLINK_TRACE = {LINK_TRACE}\n\
         FLOATING_POINT = IEEE{bits}\n{changes}\nEND_HEADER\n"
    );
    [header.into_bytes(), bytes(reals, bits, is_big)].concat()
}

fn stating(changes: &str) -> Vec<u8> {
    nersc(&reals(3, 3), 64, true, changes)
}

fn record(name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let (content, name) = (content.as_ref(), format!("{name:\0<128}"));
    let (length, padding) = (content.len() as u64, vec![0; content.len().wrapping_neg() % 8]);
    [b"\x45\x67\x89\xab\0\x01\0\0", &length.to_be_bytes()[..], name.as_bytes(), content, &padding]
        .concat()
}

fn ildg(field: &str, more: &str, data: &[u8]) -> Vec<u8> {
    let format = format!(
        "<ildgFormat xmlns='http://www.lqcd.org/ildg'><field> {field} </field>{more}\
         <precision>64</precision><lx>3</lx><ly>1</ly><lz>2</lz><lt>4</lt></ildgFormat>"
    );
    [record("ildg-format", format), record("ildg-binary-data", data)].concat()
}

fn lattice(dims: &str, volfmt: u8) -> Vec<u8> {
    let xml = format!("<scidacFile><dims>{dims} </dims><volfmt>{volfmt}</volfmt></scidacFile>\0");
    [record("scidac-private-file-xml", xml), record("scidac-file-xml", "no <XML")].concat()
}

/// One message of a SciDAC file, with `count` matrices at each site.
fn message(reals: &[f64], bits: usize, count: usize, about: &str) -> Vec<u8> {
    let (data, precision) = (bytes(reals, bits, true), if bits == 64 { 'D' } else { 'F' });
    let site = format!(
        "<scidacRecord><datatype>Matrix</datatype><precision>{precision}</precision>\
         <typesize>{}</typesize><datacount>{count}</datacount></scidacRecord>\0",
        data.len() / 24 / count
    );
    let sum = |period| {
        let sites = data.chunks(data.len() / 24).map(crc32fast::hash);
        (0..).zip(sites).fold(0, |sum, (n, crc): (u32, u32)| sum ^ crc.rotate_left(n % period))
    };
    let sums = format!("<s><suma>{:x}</suma><sumb>{:x}</sumb></s>\0", sum(29), sum(31));
    [
        record("scidac-private-record-xml", site),
        record("scidac-record-xml", about),
        record("scidac-binary-data", &data),
        record("scidac-checksum", sums),
    ]
    .concat()
}

fn scidac(bits: usize, about: &str) -> Vec<u8> {
    [lattice("3 1\n2 4", 0), message(&reals(3, 3), bits, 4, about)].concat()
}

fn usqcd(plaquette: &str, trace: &str) -> String {
    format!("<usqcdInfo><plaq>{plaquette}</plaq><linktr>{trace}</linktr></usqcdInfo>")
}

fn changed(at: usize, real: f64) -> Vec<f64> {
    let mut reals = reals(3, 3);
    reals[at] = real;
    reals
}

fn read(file: &[u8]) -> Result<Gauge, String> {
    Reader::new(file).and_then(Reader::into_gauge).map_err(|error| error.to_string())
}

fn holds(file: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(file).contains(text)
}

#[rstest]
#[case::big(stating("FLOATING_POINT = IEEE64BIG"))]
#[case::little(nersc(&reals(3, 3), 32, false, "floating_point = ieee32little"))]
#[case::plain_as_milc_means_it(nersc(&reals(3, 2), 32, true, "DATATYPE = 4D_SU3_GAUGE"))]
#[case::plain_as_grid_means_it(nersc(&reals(3, 3), 64, false, ""))]
#[case::few_digits(stating("PLAQUETTE = 0.8333\nLINK_TRACE = 8.33E-01"))]
#[case::no_traces(stating("PLAQUETTE =\nLINK_TRACE ="))]
#[case::two_rows(ildg("su3gauge", "<rows>2</rows>", &bytes(&reals(3, 2), 64, true)))]
#[case::line_feed([ildg("su3gauge", "", &bytes(&reals(3, 3), 64, true)), b"\n".into()].concat())]
#[case::scidac(scidac(32, &usqcd("0.833333", "0.833333")))]
#[case::unmeasured(scidac(64, &usqcd("0", "0")))]
#[case::deep_xml(scidac(64, &"<a>".repeat(100_000)))]
#[case::beside_other_data([scidac(64, ""), message(&[1.0; 24], 32, 1, "")].concat())]
fn every_form_gives_the_field(#[case] file: Vec<u8>) {
    let array = read(&file).unwrap().to_array();
    assert_eq!(array.shape(), [3, 1, 2, 4, 4, 3, 3]);
    let expected = (0..24 * 4).flat_map(|n| link(n / 32, n % 4, 3));
    for (&word, real) in array.words().iter().zip(expected) {
        assert!((f64::from(f32::from_bits(word)) - real).abs() < 1e-7);
    }
}

#[rstest]
#[case(
    stating("DIMENSION_1 = 1\nDIMENSION_2 = 3"),
    "its header states the plaquette 0.8333333333, and its data give 1.00000000"
)]
#[case(
    stating("LINK_TRACE = 0.83335"),
    "its header states the link trace 0.83335, and its data give 0.83333333"
)]
#[case(stating("PLAQUETTE = 1"), "its header states the plaquette 1.0,")]
#[case(stating("PLAQUETTE = nan"), "its header states the plaquette NaN,")]
#[case(stating("PLAQUETTE = 0,83"), "its header cannot be used: its plaquette is \"0,83\"")]
#[case(stating("FLOATING_POINT = IEEE64LITTLE"), "the file is damaged: its checksum is")]
#[case(scidac(64, &usqcd("0.5", "0.833333")), "its header states the plaquette 0.5,")]
#[case([record("grid-format", "<a><link_trace>0.1</link_trace></a>"), scidac(64, "")].concat(), "its header states the link trace 0.1,")]
#[case(nersc(&changed((11 * 4 + 3) * 18, f64::NAN), 64, true, ""), "the link at the site (2, 0, 1, 1) in direction 3 is not finite")]
#[case(nersc(&changed(0, 1e300), 64, true, ""), "the link at the site (0, 0, 0, 0) in direction 0 is not finite")]
#[case(ildg("su3gauge", "", &bytes(&changed(20, 0.5), 64, true)), "the link at the site (0, 0, 0, 0) in direction 1 is not in SU(3)")]
#[case(ildg("su2gauge", "", &bytes(&reals(2, 2), 64, true)), "it holds an SU(2) field, and only a single SU(3) gauge field can be read")]
#[case(ildg("u1phase", "", &[]), "it holds a field of the type \"u1phase\",")]
#[case(stating("DATATYPE = 4D_SU4_GAUGE_4x4"), "it holds an SU(4) field,")]
#[case(nersc(&reals(2, 2), 64, true, ""), "it holds the data of an SU(2) field,")]
#[case(nersc(&reals(4, 4), 32, true, ""), "it holds the data of an SU(4) field,")]
#[case([lattice("3 1 2 4", 0), message(&reals(2, 2), 32, 4, "")].concat(), "it holds the data of an SU(2) field,")]
#[case([lattice("3 1 2 4", 0), message(&reals(3, 3), 32, 3, "")].concat(), "it holds 3 × \"Matrix\" at each site,")]
#[case([scidac(32, ""), message(&reals(3, 3), 64, 4, "")].concat(), "it holds 2 gauge fields,")]
#[case([lattice("3 1 2 4", 2), message(&reals(3, 3), 32, 4, "")].concat(), "its header cannot be used: it is one part of a field")]
#[case([lattice("3 2 4", 0), message(&reals(3, 3), 32, 4, "")].concat(), "its header cannot be used: its lattice has 3 axes, not 4")]
#[case([lattice("1 3 2 4", 0), ildg("su3gauge", "", &[])].concat(), "its header cannot be used: its ildg-format and scidac-private-file-xml records give different extents")]
fn what_contradicts_its_header_is_named(#[case] file: Vec<u8>, #[case] message: &str) {
    let found = read(&file).unwrap_err();
    assert!(found.starts_with(message), "{found}");
}

#[test]
fn a_changed_byte_of_a_scidac_file_gives_the_same_field_or_an_error() {
    let file = scidac(32, &usqcd(PLAQUETTE, LINK_TRACE));
    let field = read(&file).unwrap().to_array();
    for at in (0..1300).chain((1300..file.len()).step_by(7)) {
        let mut file = file.clone();
        file[at] ^= 1 << (at % 8);
        assert!(read(&file).ok().is_none_or(|it| it.to_array() == field), "{at}");
    }
}

#[test]
fn provenance_and_precision_outlast_each_conversion() {
    let lines = "ENSEMBLE_ID = Demo <&>\nENSEMBLE_LABEL = beta=6 END_HEADER\nSEQUENCE_NUMBER = 120\nBOUNDARY_4 = OPEN";
    let first = read(&stating(lines)).unwrap();
    let second = read(&first.encode(Format::Ildg)).unwrap();
    let file = read(&second.encode(Format::Nersc)).unwrap().encode(Format::Nersc);
    let kept = "BOUNDARY_4 = OPEN\nENSEMBLE_ID = Demo <&>\nENSEMBLE_LABEL = beta%3D6 END%5FHEADER\n\
                SEQUENCE_NUMBER = 120\nILDG_LFN = lfn://troop/";
    assert!(holds(&file, kept) && file.ends_with(&bytes(&reals(3, 3), 64, true)));
    assert!(holds(&read(&file).unwrap().encode(Format::Ildg), "beta=6 END_HEADER"));
    assert!(read(&first.to_npy()).unwrap().encode(Format::Nersc).ends_with(&bytes(
        &reals(3, 3),
        64,
        true
    )));

    let lfn = record("ildg-data-lfn", "lfn://demo/120");
    let listed = read(&[scidac(32, ""), lfn].concat()).unwrap().encode(Format::Nersc);
    assert!(holds(&listed, "SEQUENCE_NUMBER = 0\nILDG_LFN = lfn://demo/120\n"));
    assert!(holds(&read(&listed).unwrap().encode(Format::Ildg), "\0lfn://demo/120\0"));
}

#[rstest]
fn links_outside_the_group_come_back_too(
    #[values(Format::Milc, Format::Nersc, Format::Ildg)] format: Format,
) {
    let shape = [&EXTENTS[..], &[4, 3, 3]].concat();
    let array = |real: fn(usize) -> f32| {
        Array::new(Kind::Complex, shape.clone(), (0..24 * 72).map(|n| real(n).to_bits()).collect())
    };
    for array in [array(|_| 0.0), array(|n| (n % 7) as f32)] {
        let file = Gauge::from_array(&array).unwrap().encode(format);
        assert_eq!(read(&file).unwrap().to_array(), array);
    }
    assert!(
        Gauge::from_array(&array(|_| f32::NAN)).unwrap_err().to_string().ends_with("is not finite")
    );
}
