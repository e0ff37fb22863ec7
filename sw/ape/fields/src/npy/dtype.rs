//! NumPy's types of numbers, and their conversion to the machine's.

use npyz::{
    Endianness,
    TypeChar::{self, *},
    TypeStr,
};

use super::Error;
use crate::{Kind, double};

#[derive(Clone, Copy, Debug)]
pub struct Dtype {
    class: TypeChar,
    pub bytes: usize,
    big_endian: bool,
}

/// The value that does not convert, and why.
pub type Loss = (String, &'static str);

impl Dtype {
    pub fn new(descr: &TypeStr) -> Result<Self, Error> {
        let (class, bytes) = (descr.type_char(), descr.size_field() as usize);
        let big_endian = descr.endianness() == Endianness::Big;
        match class {
            Bool | Int | Uint | Float | Complex => Ok(Self { class, bytes, big_endian }),
            Object => Err(Error::Dtype("Python objects".into())),
            ByteStr | UnicodeStr => Err(Error::Dtype("text".into())),
            _ => Err(Error::Dtype(format!("the dtype `{descr}`"))),
        }
    }

    /// Whether it has reals of more than single precision.
    pub fn is_double(self) -> bool {
        matches!((self.class, self.bytes), (Float, 8..) | (Complex, 16..))
    }

    fn split(self, element: &[u8]) -> (&[u8], &[u8]) {
        element.split_at(if self.class == Complex { self.bytes / 2 } else { self.bytes })
    }

    /// The real and the imaginary part of one element.
    pub fn parts(self, element: &[u8]) -> [f64; 2] {
        let (re, im) = self.split(element);
        [self.value(re), if im.is_empty() { 0.0 } else { self.value(im) }]
    }

    /// The words of one element, and then some of no use.
    pub fn convert(self, element: &[u8], kind: Kind) -> Result<[u32; 4], Loss> {
        let ((re, im), [x, y]) = (self.split(element), self.parts(element));
        let lose = |cause| {
            let whole = x.fract() == 0.0 && x.abs() < 1e16;
            let shown = if whole { x.to_string() } else { format!("{x:?}") };
            Err((if y == 0.0 { shown } else { format!("({x:?}, {y:?})") }, cause))
        };
        let single = |part: &[u8], value: f64| match self.class {
            // As they are, for a signalling NaN would not survive the way through a double.
            Float | Complex if part.len() == 4 => self.bits(part) as u32,
            _ => (value as f32).to_bits(),
        };
        match kind {
            _ if y != 0.0 && !kind.is_complex() => lose("has an imaginary part"),
            Kind::Integer if x.fract() != 0.0 => lose("is not a whole number"),
            Kind::Integer if f64::from(x as i32) != x => lose("does not fit a 32-bit integer"),
            Kind::Integer => Ok([x as i32 as u32, 0, 0, 0]),
            _ if [x, y].iter().any(|&part| part.is_finite() && (part as f32).is_infinite()) => {
                lose("is too large for a 32-bit real")
            }
            Kind::Real | Kind::Complex => Ok([single(re, x), single(im, y), 0, 0]),
            Kind::Double | Kind::DoubleComplex => {
                let [[a, b], [c, d]] = [x, y].map(double::split);
                Ok([a, b, c, d])
            }
        }
    }

    fn bits(self, part: &[u8]) -> u128 {
        let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
        if self.big_endian { part.iter().fold(0, append) } else { part.iter().rfold(0, append) }
    }

    fn value(self, part: &[u8]) -> f64 {
        let bits = self.bits(part);
        match (self.class, part.len()) {
            (Bool, _) => u8::from(bits != 0).into(),
            (Uint, _) => to_double(false, bits, 0),
            (Int, bytes) => {
                let spare = 128 - 8 * bytes;
                let integer = (bits << spare) as i128 >> spare;
                to_double(integer < 0, integer.unsigned_abs(), 0)
            }
            (_, 2) => binary(bits, 5, 10),
            (_, 4) => f32::from_bits(bits as u32).into(),
            (_, 8) => f64::from_bits(bits as u64),
            // The file does not say which `long double` it holds; like NumPy, take this host's.
            _ if cfg!(target_arch = "x86_64") => {
                binary((bits >> 64 & 0xffff) << 63 | bits & ((1 << 63) - 1), 15, 63)
            }
            _ => binary(bits, 15, 112),
        }
    }
}

/// The number in an IEEE 754 format with so many bits of exponent and of fraction.
fn binary(bits: u128, exponent_bits: u32, fraction_bits: u32) -> f64 {
    let negative = bits >> (exponent_bits + fraction_bits) != 0;
    let top = (1 << exponent_bits) - 1;
    let (exponent, fraction) = ((bits >> fraction_bits) as i32 & top, bits % (1 << fraction_bits));
    match (exponent == top, fraction) {
        (true, 0) => f64::INFINITY.copysign(if negative { -1.0 } else { 1.0 }),
        (true, _) => f64::NAN,
        (false, _) => {
            let significand = fraction | u128::from(exponent != 0) << fraction_bits;
            to_double(negative, significand, exponent.max(1) - top / 2 - fraction_bits as i32)
        }
    }
}

/// ±`significand` × 2^`exponent`, rounded to odd so that rounding on to a single is still correct.
/// Far outside the range of singles only the side matters, and the exponent is clamped.
fn to_double(negative: bool, significand: u128, exponent: i32) -> f64 {
    let excess = (128 - significand.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS);
    let kept = significand >> excess | u128::from(significand.trailing_zeros() < excess);
    let magnitude = kept as f64 * 2f64.powi((exponent + excess as i32).clamp(-900, 900));
    if negative { -magnitude } else { magnitude }
}
