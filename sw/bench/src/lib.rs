//! Troop's benchmarks, each beside its peer in the same run.

mod afapi;
mod cosim;
mod net;
mod timing;

pub use afapi::Afapi;
pub use cosim::Cosim;
pub use net::Network;
