//! The ten types that can travel, and the forms in which they do.

/// By [`Bits::CODE`].
pub const TYPE_NAMES: [&str; 11] =
    ["", "8", "8u", "16", "16u", "32", "32u", "64", "64u", "32f", "64f"];

/// An integer of 8 to 64 bits, `f32` or `f64`.
pub trait Value: Bits {}

/// An integer of 8 to 64 bits.
pub trait Integer: Value {
    /// The one with every bit set.
    const ONES: Self;
}

/// The low `bits` bits.
pub const fn ones(bits: u32) -> u64 {
    if bits == 0 { 0 } else { u64::MAX >> (64 - bits) }
}

/// What the crate needs of a [`Value`]. No other crate can name it, so none can add a type.
pub trait Bits: Copy {
    const CODE: u16;
    const BITS: u32;
    const ZERO: Self;
    const ONE: Self;
    const LEAST: Self;
    const GREATEST: Self;

    fn raw(self) -> u64;
    fn of_raw(raw: u64) -> Self;
    /// Bits that are few for everyday values: small integers of either sign, and round reals.
    fn packed(self) -> u64;
    fn of_packed(packed: u64) -> Self;
    /// Bits that are in the order of the values, with −0 below +0.
    fn key(self) -> u64;
    fn of_key(key: u64) -> Self;
    fn add(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;

    fn is_nan(self) -> bool {
        false
    }

    /// Itself; but every NaN is the same one, which processors do not see to.
    fn canonical(self) -> Self {
        self
    }

    /// Like the key, but the two zeros are equal, and so are all NaNs, which come last.
    fn standing(self) -> u64 {
        self.add(Self::ZERO).canonical().key()
    }
}

macro_rules! integers {
    ($($code:literal: $kind:ty, $unsigned:ty;)+) => {$(
        impl Value for $kind {}
        impl Integer for $kind {
            const ONES: Self = !0;
        }

        impl Bits for $kind {
            const CODE: u16 = $code;
            const BITS: u32 = <$kind>::BITS;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const LEAST: Self = <$kind>::MIN;
            const GREATEST: Self = <$kind>::MAX;

            fn raw(self) -> u64 {
                (self as $unsigned).into()
            }

            fn of_raw(raw: u64) -> Self {
                raw as Self
            }

            fn packed(self) -> u64 {
                if Self::MIN == 0 { self.raw() } else { (self << 1 ^ self >> (Self::BITS - 1)).raw() }
            }

            fn of_packed(packed: u64) -> Self {
                Self::of_raw(if Self::MIN == 0 { packed } else { packed >> 1 ^ (packed & 1).wrapping_neg() })
            }

            fn key(self) -> u64 {
                (self ^ Self::MIN).raw()
            }

            fn of_key(key: u64) -> Self {
                Self::of_raw(key) ^ Self::MIN
            }

            fn add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn mul(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )+};
}

integers! {
    1: i8, u8; 2: u8, u8; 3: i16, u16; 4: u16, u16; 5: i32, u32; 6: u32, u32; 7: i64, u64; 8: u64, u64;
}

macro_rules! reals {
    ($($code:literal: $kind:ty, $unsigned:ty;)+) => {$(
        impl Value for $kind {}

        impl Bits for $kind {
            const CODE: u16 = $code;
            const BITS: u32 = <$unsigned>::BITS;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const LEAST: Self = <$kind>::NEG_INFINITY;
            const GREATEST: Self = <$kind>::INFINITY;

            fn raw(self) -> u64 {
                self.to_bits().into()
            }

            fn of_raw(raw: u64) -> Self {
                Self::from_bits(raw as $unsigned)
            }

            fn packed(self) -> u64 {
                self.to_bits().reverse_bits().into()
            }

            fn of_packed(packed: u64) -> Self {
                Self::from_bits((packed as $unsigned).reverse_bits())
            }

            fn key(self) -> u64 {
                if self.is_sign_negative() { (!self.to_bits()).into() } else { (-self).raw() }
            }

            fn of_key(key: u64) -> Self {
                let upper = Self::of_raw(key);
                if upper.is_sign_negative() { -upper } else { Self::of_raw(!key) }
            }

            fn add(self, other: Self) -> Self {
                self + other
            }

            fn mul(self, other: Self) -> Self {
                self * other
            }

            fn is_nan(self) -> bool {
                self.is_nan()
            }

            fn canonical(self) -> Self {
                let quiet = Self::INFINITY.to_bits() | 1 << (Self::MANTISSA_DIGITS - 2);
                if self.is_nan() { Self::from_bits(quiet) } else { self }
            }
        }
    )+};
}

reals! { 9: f32, u32; 10: f64, u64; }
