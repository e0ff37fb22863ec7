//! Troop's benchmarks, each beside its peer in the same run.

mod afapi;
mod board;
mod cosim;
mod model;
mod msm;
mod net;
mod tao;
mod timing;
mod tnt;

pub use afapi::Afapi;
pub use board::Boards;
pub use cosim::Cosim;
pub use model::Model;
pub use msm::Msm;
pub use net::Network;
pub use tao::Tao;
pub use tnt::Tnt;
