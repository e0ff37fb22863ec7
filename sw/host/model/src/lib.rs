//! A station's registers in plain Rust: the same bits, flags, counters and faults as the hardware.
//!
//! The model has no pipelines. It runs one word after another, and refuses with
//! [`troop_bus::Error::Undefined`] whatever a pipeline would make differ, such as a result read too early.
//! `docs/guides/model.md` says how it translates programs, and uses vectors, threads and ranks.

mod ape;
mod net;
pub mod ranks;
mod room;
mod settings;
mod station;
mod wapers;

pub use net::Cluster;
pub use settings::{Settings, Translation, Vectors};
pub use station::Station;
use troop_spec::{ConfigError, Mesh};
pub use wapers::{Cable, Registers};

/// Why there can be no such model here.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each field is explained by the message that holds it")]
pub enum Error {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(
        "this program needs {:.1} GiB on a {mesh} mesh, and this host has {:.1} GiB free; use smaller arrays, or more hosts with mpirun",
        gibibytes(*.needed), gibibytes(*.available)
    )]
    TooBig { mesh: Mesh, needed: u64, available: u64 },
    #[error("the system has no memory or threads for the model: {0}")]
    System(#[from] std::io::Error),
    #[error("{0}")]
    Setting(String),
}

fn gibibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 30)
}
