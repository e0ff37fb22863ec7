//! One direction of a link, on one wire between boards that share no clock.
//!
//! A symbol travels as a UART's byte does, with its control bit where the stop bit would be and a stop
//! bit after that. Only data and changes of mark are sent; the far end fills the gaps with `hold`, or
//! with `idle` after an idle. Nothing holds a sender up, so it must pace itself with dummy cycles.

mod inbound;
mod outbound;

pub use self::{inbound::Inbound, outbound::Outbound};
