//! Troop's hardware, in rust-hdl.

mod ape;
mod bridge;
mod cache;
mod cluster;
pub mod emit;
mod mad;
mod mesh;
mod net;
mod package;
mod parts;
pub mod sdram;
mod station;
mod top;
mod uart;
mod wapers;
pub mod wishbone;
mod zcpu;

pub use bridge::{Bridge, Pace};
pub use cluster::{Cluster, Header, Panel};
pub use mad::{Fma, Mad};
pub use mesh::Commuter;
pub use net::{Fifo, LinkEnd, LinkStart, NetIn, NetOut, Router};
pub use parts::RamStyle;
pub use station::Station;
pub use top::{Top, TopError};
pub use wapers::Wapers;
pub use zcpu::Zcpu;
