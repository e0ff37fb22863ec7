//! Troop's hardware, in rust-hdl.

mod ape;
mod bridge;
pub mod emit;
mod mad;
mod mesh;
mod parts;
mod station;
mod top;
mod uart;
pub mod wishbone;
mod zcpu;

pub use bridge::{Bridge, Pace};
pub use mad::{Fma, Mad};
pub use mesh::Commuter;
pub use station::Station;
pub use top::{Top, TopError};
pub use zcpu::Zcpu;
