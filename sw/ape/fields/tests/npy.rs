//! `.npy` files put together by the rules of NumPy's format, apart from the crate's own writer.

use rstest::rstest;
use troop_fields::{Array, Kind, Reader, npy};

fn file(version: u8, header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), b"\n", data].concat()
}

fn plain(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    file(1, &format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"), data)
}

fn read(bytes: &[u8], kind: Kind) -> Result<Array, String> {
    npy::Reader::new(bytes).and_then(|it| it.read(kind)).map_err(|error| error.to_string())
}

#[rstest]
#[case("b1", &[1], 1.0)]
#[case("i1", &[0xfd], -3.0)]
#[case("u1", &[0xfd], 253.0)]
#[case("i2", &(-300_i16).to_be_bytes(), -300.0)]
#[case("u4", &u32::MAX.to_be_bytes(), 4_294_967_296.0)]
#[case("i8", &i64::MIN.to_be_bytes(), -9.223_372e18)]
// Just above a tie, by less than a double can hold.
#[case("u8", &((1_u64 << 63) + (1 << 39) + 1).to_be_bytes(), 9.223_373e18)]
#[case("f2", &[0xc1, 0x00], -2.5)]
#[case("f2", &[0x00, 0x01], 5.960_464_5e-8)]
#[case("f2", &[0xfc, 0x00], f32::NEG_INFINITY)]
#[case("f4", &(-0.0_f32).to_be_bytes(), -0.0)]
#[case("f4", &[0x7f, 0x80, 0, 1], f32::from_bits(0x7f80_0001))]
#[case("f8", &0.1_f64.to_be_bytes(), 0.1)]
#[case("f8", &1e-300_f64.to_be_bytes(), 0.0)]
fn every_number_is_rounded_once_from_either_byte_order(
    #[case] dtype: &str,
    #[case] big_endian: &[u8],
    #[case] value: f32,
) {
    let little_endian: Vec<_> = big_endian.iter().rev().copied().collect();
    for (order, data) in [('>', big_endian), ('<', &little_endian)] {
        let bytes = plain(&format!("{order}{dtype}"), "()", data);
        assert_eq!(read(&bytes, Kind::Real).unwrap().words(), [value.to_bits()]);
        assert_eq!(read(&bytes, Kind::Complex).unwrap().words(), [value.to_bits(), 0]);
    }
}

#[test]
fn the_parts_of_a_complex_number_are_swapped_each_by_itself() {
    let bytes = plain(">c16", "(1,)", [1.5_f64, -2.0].map(f64::to_be_bytes).as_flattened());
    assert_eq!(read(&bytes, Kind::Complex).unwrap().words(), [1.5, -2.0].map(f32::to_bits));
}

#[test]
fn reals_are_double_by_the_width_of_each_part() {
    let is_double = |descr| Reader::new(&plain(descr, "()", &[])[..]).unwrap().is_double();
    assert_eq!(["<f4", "<c8", "<f8", "<c16"].map(is_double), [false, false, true, true]);
}

#[test]
fn fortran_order_has_the_first_index_fastest() {
    let mut data = Vec::new();
    for k in 0..4 {
        data.extend((0..3).flat_map(|j| (0..2).map(move |i| (i * 3 + j) * 4 + k)));
    }
    let bytes = file(1, "{'descr': '|u1', 'fortran_order': True, 'shape': (2, 3, 4), }", &data);
    let expected = Array::new(Kind::Integer, vec![2, 3, 4], (0..24).collect());
    assert_eq!(read(&bytes, Kind::Integer), Ok(expected));
}

#[rstest]
#[case(2, "{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }      ")]
#[case(3, r#"{"shape":(2 ,),"descr":"u1","fortran_order":False}"#)]
#[case(1, "{'descr': '|u1', 'fortran_order': False, 'shape': (2L,), }")]
fn other_writers_spell_the_header_otherwise(#[case] version: u8, #[case] header: &str) {
    assert_eq!(read(&file(version, header, &[7, 8]), Kind::Integer).unwrap().words(), [7, 8]);
}

#[test]
fn a_file_is_written_as_numpy_writes_it() {
    let array = Array::new(Kind::Complex, vec![1], vec![1, 2]);
    let header = format!("{:117}", "{'descr': '<c8', 'fortran_order': False, 'shape': (1,), }");
    assert_eq!(npy::encode(&array), file(1, &header, &[1, 0, 0, 0, 2, 0, 0, 0]));
}

#[rstest]
#[case("<f8", [1.0, 2.5], Kind::Integer, "element (1,) is 2.5, which is not a whole number")]
#[case("<f8", [f64::NAN, 0.0], Kind::Integer, "element (0,) is NaN, which is not a whole number")]
#[case("<f8", [0.0, 3e9], Kind::Integer, "element (1,) is 3000000000, which does not fit a 32-bit integer")]
#[case("<f8", [0.0, 1e39], Kind::Real, "element (1,) is 1e39, which is too large for a 32-bit real")]
#[case("<c16", [1.0, 2.0], Kind::Real, "element (0,) is (1.0, 2.0), which has an imaginary part")]
fn nothing_but_precision_is_lost_in_silence(
    #[case] descr: &str,
    #[case] values: [f64; 2],
    #[case] kind: Kind,
    #[case] message: &str,
) {
    let shape = if descr == "<c16" { "(1,)" } else { "(2,)" };
    let bytes = plain(descr, shape, values.map(f64::to_le_bytes).as_flattened());
    assert_eq!(read(&bytes, kind).unwrap_err(), message);
}

#[rstest]
#[case(b"1,2,3\n4,5,6".into(), "this is not a .npy file, nor a MILC, NERSC, ILDG or SciDAC gauge file; write one with numpy.save")]
#[case(b"PK\x03\x04....".into(), "this is a .npz or zip archive; write the one array with numpy.save")]
#[case(file(4, "", &[]), "this .npy file has version 4, and only 1 to 3 are known")]
#[case(plain("|O", "()", &[]), "it holds Python objects, not real, integer, boolean or complex numbers")]
#[case(plain("<U3", "()", &[]), "it holds text, not real, integer, boolean or complex numbers")]
#[case(plain("<M8[s]", "()", &[]), "it holds records or times, not real, integer, boolean or complex numbers")]
#[case(plain("<f4", &"(".repeat(30_000), &[]), "its header is damaged: it gives no dtype, memory order and shape")]
#[case(plain("<f4", "(0xffffffffff, 0xffffffffff)", &[]), "its header is damaged: its shape is impossible")]
#[case(plain("<f4", "(-1,)", &[]), "its header is damaged: its shape is impossible")]
#[case(plain("<f4", "(4294967296, 4294967296)", &[]), "its header is damaged: its shape is impossible")]
#[case(
    plain("<f4", "(1000000000000,)", &[0]),
    "the file is cut off: it has 1 bytes of data, and its shape needs 4000000000000"
)]
fn what_is_no_array_is_named(#[case] bytes: Vec<u8>, #[case] message: &str) {
    assert_eq!(read(&bytes, Kind::Real).unwrap_err(), message);
}

#[test]
fn every_cut_is_called_one_and_no_changed_byte_panics() {
    let bytes = plain("<f8", "(2, 1)", &[0; 16]);
    for end in 0..bytes.len() {
        let message = read(&bytes[..end], Kind::Real).unwrap_err();
        assert!(message.starts_with("the file is cut off"), "{end}: {message}");
        for byte in 0..=u8::MAX {
            let changed = [&bytes[..end], &[byte], &bytes[end + 1..]].concat();
            let words = read(&changed, Kind::Real).map_or(0, |array| array.words().len());
            assert!(words <= 4, "16 bytes hold no more");
        }
    }
}
