//! The RN1 network. The card is station memory, which net-in writes with no help from the reader's process.
//!
//! That memory begins with a *door* for each port, so that a writer knows where to look. The door has the
//! sign; the rest of the card lies wherever there was room.
//!
//! Net-in lets any station write any word, and a writer may be held up for any time between reading the
//! sign and writing. So a card is given to nobody else while its writer is on a *visit*:
//!
//! ```text
//!  writer                                    reader, as it leaves
//!  notes the visit at its own door           clears its session
//!  reads the sign, and finds its session     reads the writer's door
//!  writes the card                           frees the card if there is no note, or else asks again
//!  clears the note                              when a port is next opened or closed
//! ```
//!
//! Each end writes before it reads, so one of them sees the other. Net-in answers for a process that is stopped.

mod cards;
mod inlet;
mod interface;
mod outlet;

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

pub use self::{inlet::ReaderEnd, interface::Rn1Interface, outlet::WriterEnd};
use crate::protocol::Sign;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Door {
    sign: Sign,
    /// Set by the writer before its first write. Until then its station, which may be absent, is not asked.
    visited: u32,
    /// At a writer's port, the [`note`] of the visit that it is on; or 0.
    visiting: u32,
}

const VISITED: u32 = offset_of!(Door, visited) as u32 / 4;
const VISITING: u32 = offset_of!(Door, visiting) as u32 / 4;

const fn door(port: u8) -> u32 {
    port as u32 * (size_of::<Door>() / 4) as u32
}

/// Says that a visit is to this port of this station.
fn note(station: u8, port: u8) -> u32 {
    u32::from_be_bytes([0, 1, station, port])
}
