//! Node addresses: a word number in the low 24 bits, and in the top byte 0 for the node's own
//! memory or the code of a [`Direction`].

use crate::{Direction, field::fields};

fields! {
    /// The top byte of a node address.
    route {
        /// Which direction. Opposite ones differ in the lowest bit.
        WAY "way" = 24..27;
        /// The word is a neighbour's.
        REMOTE "remote" = 27..28;
        /// Zero in every sound address.
        SPARE "spare" = 28..32;
    }
}

/// The bits of the word number.
pub const LOCAL_BITS: u32 = 24;
/// Those bits as a mask.
pub const LOCAL_MASK: u32 = (1 << LOCAL_BITS) - 1;

/// What to add to an address to reach that neighbour's memory: the value of TAO's `right`, `up`…
pub const fn towards(direction: Direction) -> u32 {
    direction.code() << LOCAL_BITS
}

/// The neighbour that `address` names, if any, and its word number. `None` if the top byte is
/// neither zero nor a direction.
#[inline]
pub const fn split(address: u32) -> Option<(Option<Direction>, u32)> {
    let route = address >> LOCAL_BITS;
    match Direction::from_code(route) {
        None if route != 0 => None,
        direction => Some((direction, address & LOCAL_MASK)),
    }
}
