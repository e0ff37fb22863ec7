//! The register map of a station. Addresses count bytes; every access moves whole 32-bit words.
//!
//! The bus answers every request. An address that leads nowhere reads as zero and ignores writes.

pub mod ape;
pub mod header;
pub mod identity;
pub mod net;
pub mod sdram;
pub mod station;
pub mod wapers;

use std::sync::LazyLock;

use crate::{
    Field, ecc,
    isa::{self, MadOp, Transfer, ZOp, lookup, timing},
};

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
    header::BLOCK,
    wapers::BLOCK,
    net::BLOCK,
    net::net_out::BLOCK,
    net::fifo::BLOCK,
    net::net_in::BLOCK,
];

/// A CRC-32 of the map, the encodings and the latencies: equal in host and hardware only if they
/// were built from the same description. The [network interface](net::hash) and the
/// [WAPERS port](wapers::hash) have their own.
pub fn hash() -> u32 {
    static HASH: LazyLock<u32> = LazyLock::new(|| {
        let blocks = [identity::BLOCK, station::BLOCK, ape::BLOCK];
        hash_of(&blocks, &[isa::z_fields::ALL, isa::mad_fields::ALL], |note| {
            ZOp::ALL.iter().for_each(|it| note(it.name(), &[it.code(), it.latency().unwrap_or(0)]));
            MadOp::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
            Transfer::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
            note("clocks", &[timing::OPERATION, timing::LOAD, timing::STORE_TO_LOAD]);
            note(
                "words",
                &[timing::DIVIDE, timing::VOTE, timing::DELAY_SLOTS, timing::FAULT_DELAY],
            );
            note("check bits", &ecc::ROWS);
            note("seeds", &lookup::RECIPROCALS.map(u32::from));
            note("seeds", &lookup::INVERSE_ROOTS.map(u32::from));
        })
    });
    *HASH
}

/// Adds a name and its numbers to a hash.
type Note<'a> = &'a mut dyn FnMut(&str, &[u32]);

/// A CRC-32 of `blocks`, of the fields of other `words`, and of whatever `more` notes.
fn hash_of(blocks: &[Block], words: &[&[Field]], more: impl FnOnce(Note<'_>)) -> u32 {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
    let mut digest = crc.digest();
    let mut note = |name: &str, numbers: &[u32]| {
        digest.update(name.as_bytes());
        numbers.iter().for_each(|number| digest.update(&number.to_le_bytes()));
    };
    let registers = blocks.iter().flat_map(|block| block.registers);
    registers.clone().for_each(|it| note(it.name, &[it.address, it.access as u32]));
    let windows = blocks.iter().flat_map(|block| block.windows);
    windows.for_each(|it| note(it.name, &[it.base, it.words, it.access as u32]));
    let fields = registers.map(|register| register.fields).chain(words.iter().copied());
    fields.flatten().for_each(|it| note(it.name, &[it.offset, it.width]));
    more(&mut note);
    digest.finalize()
}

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
    fn nothing_overlaps_and_windows_are_aligned() {
        let mut spans = vec![(USER.base.into(), 4 * u64::from(USER.words))];
        for block in BLOCKS {
            spans.extend(block.registers.iter().map(|it| (u64::from(it.address), 4)));
            spans.extend(block.windows.iter().map(|it| (it.base.into(), 4 * u64::from(it.words))));
        }
        spans.sort_unstable();
        assert!(spans.iter().all(|&(base, bytes)| bytes.is_power_of_two() && base % bytes == 0));
        assert!(spans.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0));
    }
}
