//! Troop's hardware, in rust-hdl.

mod ape;
pub mod emit;
mod mad;
mod mesh;
mod parts;
mod station;
pub mod wishbone;
mod zcpu;

pub use mad::{Fma, Mad};
pub use mesh::Commuter;
pub use station::Station;
pub use zcpu::Zcpu;
