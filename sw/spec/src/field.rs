//! A named run of bits in a register or an instruction.

/// A named run of bits in a register or an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name in lower case.
    pub name: &'static str,
    /// The number of its lowest bit.
    pub offset: u32,
    /// How many bits it has, at most 32.
    pub width: u32,
    /// What it means.
    pub doc: &'static str,
}

impl Field {
    /// The field's bits, in place in a 32-bit register.
    pub const fn mask(self) -> u32 {
        self.put(u32::MAX)
    }

    /// The field's value in a register.
    pub const fn get(self, word: u32) -> u32 {
        self.extract(word as u64)
    }

    /// `value`, cut to the field's width and moved to its place in a register.
    pub const fn put(self, value: u32) -> u32 {
        self.insert(value) as u32
    }

    /// Whether any of the field's bits is set in a register.
    pub const fn is_set(self, word: u32) -> bool {
        self.get(word) != 0
    }

    pub(crate) const fn extract(self, word: u64) -> u32 {
        ((word >> self.offset) & self.ones()) as u32
    }

    pub(crate) const fn extract_signed(self, word: u64) -> i32 {
        let spare = 32 - self.width;
        ((self.extract(word) << spare) as i32) >> spare
    }

    pub(crate) const fn insert(self, value: u32) -> u64 {
        (value as u64 & self.ones()) << self.offset
    }

    pub(crate) const fn holds_signed(self, value: i32) -> bool {
        self.extract_signed(self.insert(value as u32)) == value
    }

    const fn ones(self) -> u64 {
        (1 << self.width) - 1
    }
}

/// Declares a module of [`Field`] constants, with `ALL` listing them.
macro_rules! fields {
    ($(#[doc = $about:literal])+ $module:ident {
        $($(#[doc = $doc:literal])+ $constant:ident $name:literal = $offset:literal .. $end:literal;)+
    }) => {
        $(#[doc = $about])+
        pub mod $module {
            $($(#[doc = $doc])+
            pub const $constant: $crate::Field = $crate::Field {
                name: $name,
                offset: $offset,
                width: $end - $offset,
                doc: concat!($($doc),+).trim_ascii(),
            };)+
            /// Every field.
            pub const ALL: &[$crate::Field] = &[$($constant),+];
        }
    };
}
pub(crate) use fields;

/// Declares an enum whose variants have a code, a name and a line of documentation.
macro_rules! codes {
    ($(#[doc = $about:literal])+ $enum:ident {
        $($(#[doc = $doc:literal])+ $variant:ident $name:literal = $code:literal,)+
    }) => {
        $(#[doc = $about])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum $enum {
            $($(#[doc = $doc])+ $variant = $code,)+
        }

        impl $enum {
            /// Every variant, by rising code.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The number that stands for it in the hardware.
            #[inline]
            pub const fn code(self) -> u32 {
                self as u32
            }

            /// The variant that `code` stands for, if any.
            #[inline]
            pub const fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)+
                    _ => None,
                }
            }

            /// Its name in listings and messages.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }

            /// What it means.
            pub const fn doc(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($doc),+).trim_ascii(),)+
                }
            }
        }
    };
}
pub(crate) use codes;
