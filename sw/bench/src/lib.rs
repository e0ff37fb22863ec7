//! Troop's benchmarks, each beside its peer in the same run.

mod cosim;
mod net;
mod timing;

pub use cosim::Cosim;
pub use net::Network;
