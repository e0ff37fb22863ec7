//! The one description of Troop: every address, field, encoding and latency.
//!
//! Hardware, models, drivers, the scheduler and the reference docs all derive from this crate.

pub mod cache;
mod config;
pub mod ecc;
#[cfg(feature = "export")]
pub mod export;
mod field;
pub mod isa;
pub mod line;
pub mod map;
mod mesh;
pub mod net;
pub mod sdram;
pub mod wapers;

pub use cache::Caches;
pub use config::{ApeConfig, ClusterConfig, ConfigError, SdramConfig, StationConfig};
pub use field::Field;
pub use mesh::{Direction, Mesh, MeshError};
