//! The register map of a station. Addresses count bytes; every access moves whole 32-bit words.
//!
//! The bus answers every request. An address that leads nowhere reads as zero and ignores writes.

pub mod ape;
mod hash;
pub mod header;
pub mod identity;
mod lookup;
pub mod net;
pub mod sdram;
pub mod station;
pub mod wapers;

pub use self::{hash::hash, lookup::Place};
use crate::Field;

/// What the host may do with a register or a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Writes are ignored.
    ReadOnly,
    /// Reads give zero.
    WriteOnly,
    /// Both.
    ReadWrite,
}

/// One word of the map. No read has a side effect, but for those of net-out's data port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    /// Its name within its block.
    pub name: &'static str,
    /// Its address.
    pub address: u32,
    /// What the host may do with it.
    pub access: Access,
    /// Its fields; none if it is one number.
    pub fields: &'static [Field],
    /// What it means.
    pub doc: &'static str,
}

/// A run of words in the map. A station may have fewer behind it than it has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Its name.
    pub name: &'static str,
    /// The address of its first word.
    pub base: u32,
    /// The words that it has room for: a power of two.
    pub words: u32,
    /// What the host may do with it.
    pub access: Access,
    /// What it holds.
    pub doc: &'static str,
}

impl Window {
    /// The address of its word `index`.
    pub const fn at(&self, index: u32) -> u32 {
        self.base + 4 * index
    }

    /// Which of its words is at `address`, if any.
    pub const fn index_of(&self, address: u32) -> Option<u32> {
        let index = address.wrapping_sub(self.base) / 4;
        if index < self.words { Some(index) } else { None }
    }
}

/// The registers and windows of one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Its name.
    pub name: &'static str,
    /// The address of its first register.
    pub base: u32,
    /// Its registers, by rising address.
    pub registers: &'static [Register],
    /// Its windows, by rising address.
    pub windows: &'static [Window],
}

impl Block {
    /// The words from its first register to `register`.
    pub const fn number(&self, register: Register) -> u32 {
        (register.address - self.base) / 4
    }
}

/// The addresses that no device of Troop's will ever take.
pub const USER: Window = Window {
    name: "user",
    base: 0x8000_0000,
    words: 1 << 26,
    access: Access::ReadWrite,
    doc: "For blocks of your own.",
};

/// Every block.
pub const BLOCKS: &[Block] = &[
    identity::BLOCK,
    station::BLOCK,
    ape::BLOCK,
    sdram::BLOCK,
    header::BLOCK,
    wapers::BLOCK,
    net::BLOCK,
    net::net_out::BLOCK,
    net::fifo::BLOCK,
    net::net_in::BLOCK,
    net::log::BLOCK,
];

/// Declares a block's [`Register`] and [`Window`] constants, and `BLOCK` listing them. A register
/// is placed by its word number in the block.
macro_rules! block {
    (
        $block:literal at $base:literal;
        registers {$(
            $(#[doc = $doc:literal])+
            $register:ident $name:literal = $word:literal, $access:ident $(, $fields:path)?;
        )*}
        windows {$(
            $(#[doc = $about:literal])+
            $window:ident $title:literal = $at:literal, $words:expr, $mode:ident;
        )*}
    ) => {
        $($(#[doc = $doc])+
        pub const $register: $crate::map::Register = $crate::map::Register {
            name: $name,
            address: $base + 4 * $word,
            access: $crate::map::Access::$access,
            fields: [$($fields,)? &[] as &[$crate::Field]][0],
            doc: concat!($($doc),+).trim_ascii(),
        };)*
        $($(#[doc = $about])+
        pub const $window: $crate::map::Window = $crate::map::Window {
            name: $title,
            base: $at,
            words: $words,
            access: $crate::map::Access::$mode,
            doc: concat!($($about),+).trim_ascii(),
        };)*
        /// All of this module's registers and windows.
        pub const BLOCK: $crate::map::Block = $crate::map::Block {
            name: $block,
            base: $base,
            registers: &[$($register),*],
            windows: &[$($window),*],
        };
    };
}
use block;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_on_a_board_overlaps_and_windows_are_aligned() {
        let mut spans = vec![(USER.base.into(), 4 * u64::from(USER.words))];
        for (block, number) in BLOCKS.iter().flat_map(|it| [0, 1, 2, 3].map(|number| (it, number)))
        {
            let at = |address| u64::from(header::on_board(number, address));
            spans.extend(block.registers.iter().map(|it| (at(it.address), 4)));
            spans.extend(block.windows.iter().map(|it| (at(it.base), 4 * u64::from(it.words))));
        }
        spans.sort_unstable();
        assert!(spans.iter().all(|&(base, bytes)| bytes.is_power_of_two() && base % bytes == 0));
        assert!(spans.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0));
    }
}
