//! The vocabulary in which the blocks are written: bundles, registers, constants and memories.

mod bundle;
mod code;
pub(crate) mod crc32;
mod layout;
mod parameter;
mod ram;
mod ring;
mod stage;

pub(crate) use bundle::{Bundle, Source, bundle, constants, namespace};
pub(crate) use code::{MadCode, ZCode, code, mad_ops, z_ops};
pub(crate) use layout::{Layout, Pack, Raw, Unpack, layout};
pub(crate) use parameter::Parameter;
pub(crate) use ram::{ADDRESS_BITS, Ram};
pub(crate) use ring::Ring;
pub(crate) use stage::{Relay, Stage};
