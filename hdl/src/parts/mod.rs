//! The vocabulary in which the blocks are written: bundles, registers, constants and memories.

pub(crate) mod attribute;
mod bundle;
mod code;
pub(crate) mod crc32;
mod delay_line;
mod layout;
mod parameter;
mod ram;
mod stage;
mod table;

pub(crate) use attribute::Attribute;
pub(crate) use bundle::{Bundle, Source, bundle, constants, namespace};
pub(crate) use code::{MadCode, ZCode, code, mad_ops, z_ops};
pub(crate) use delay_line::DelayLine;
pub(crate) use layout::{Layout, Pack, Raw, Unpack, layout};
pub(crate) use parameter::Parameter;
pub use ram::RamStyle;
pub(crate) use ram::{ADDRESS_BITS, Ram};
pub(crate) use stage::{Relay, Stage};
pub(crate) use table::{INDEX_BITS, Table};

pub(crate) fn several<T: Default>(count: usize) -> Vec<T> {
    (0..count).map(|_| T::default()).collect()
}
