//! Troop's benchmarks, each beside its peer in the same run.

mod cosim;
mod timing;

pub use cosim::Cosim;
