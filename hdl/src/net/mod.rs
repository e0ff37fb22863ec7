//! The RN1 network, and a station's interface to it. [`troop_spec::net`] describes what travels.
//!
//! ```text
//!  wb ─ FIFO ─ net-out ═ router ═ … ═ router ═ net-in ─ station memory
//!                                                 └──── mailbox ─ wb
//! ```

mod cable;
mod crc;
mod fabric;
mod fifo;
mod interface;
mod lfsr;
mod link;
mod log;
mod net_in;
mod net_out;
mod receive_register;
mod receiver;
mod router;
mod sender;
mod timeout;
mod watchdog;
mod words;

pub(crate) use self::{
    cable::{Inbound, Outbound},
    fabric::{Fabric, Faults},
    interface::Interface,
    link::Symbol,
    net_in::Access,
};
pub use self::{
    fifo::Fifo,
    link::{LinkEnd, LinkStart},
    net_in::NetIn,
    net_out::NetOut,
    router::Router,
};
