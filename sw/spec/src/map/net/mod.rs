//! A station's network interface. It has a hash of its own, so that adding or changing it leaves the
//! bitstreams without one valid.

pub mod fifo;
pub mod net_in;
pub mod net_out;

use crate::{
    field::fields,
    net::{self, Function, Kind, Mark, Operation},
};

/// The words of address space that it takes, from its first register.
pub const WORDS: u32 = 0x400;

fields! {
    /// The fields of [`EVENTS`].
    events {
        /// Net-out is not busy.
        READY "ready" = 0..1;
        /// Net-in holds words for the host.
        MAIL "mail" = 1..2;
        /// One of the two, so that a host can wait for both at once.
        EITHER "either" = 2..3;
    }
}

super::block! {
    "net" at 0xfe00_0000;
    registers {
        /// A hash of the interface's registers and encodings; 0 where a station has no interface.
        MAP_HASH "map_hash" = 0, ReadOnly;
        /// What awaits the host.
        EVENTS "events" = 1, ReadOnly, events::ALL;
    }
    windows {}
}

/// What [`MAP_HASH`] holds.
pub fn hash() -> u32 {
    let blocks = [BLOCK, net_out::BLOCK, fifo::BLOCK, net_in::BLOCK];
    super::hash_of(&blocks, &[net::header::ALL, net::report::ALL], |note| {
        Mark::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        Kind::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        Function::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        Operation::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        net_out::Phase::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        net_out::Cause::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
        net_in::Move::ALL.iter().for_each(|it| note(it.name(), &[it.code()]));
    })
}
