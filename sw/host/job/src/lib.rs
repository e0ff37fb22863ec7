//! From the name of a program to its results, on any back end: what the command line, Python and sweeps share.
//!
//! ```
//! use troop_job::{Backend, Job, Request, Source};
//!
//! let mut source = Source::new("sum.tao");
//! source.text = Some("write global_sum(node_id)".into());
//! let mut run = Job::new(&source, &Backend::Model, Request::default())?.load(None)?;
//! let mut lines = Vec::new();
//! run.finish(&mut lines)?;
//! assert_eq!(lines, ["28.0"]);
//! # anyhow::Ok(())
//! ```

mod checkpoints;
mod extension;
mod files;
mod job;
mod label;
mod live;
mod paths;
mod run;
mod seed;
pub mod source;
#[cfg(feature = "sweep")]
pub mod sweep;

pub use job::Job;
pub use live::{CallId, Live, State};
pub use paths::{Paths, Role};
pub use run::{Run, Stats, Watcher};
use seed::fresh_seed;
pub use source::Source;
pub use troop_backend::{Backend, Request};
pub use troop_tao::Passed;

/// Choices that are right one by one, and make no sense together.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);
