//! Drives a station's net-out and net-in, over any [`Bus`](troop_bus::Bus).
//!
//! A [`Net`] is the one handle of a station. Several stacks share it by cloning it: each takes its own
//! [`Region`] of the window and [serves](Net::serve) its own tags, and they take turns at net-out.
//!
//! ```no_run
//! # fn example(bus: Box<dyn troop_bus::Bus>) -> troop_net::Result<()> {
//! use troop_net::{Answer, Net, Settings};
//!
//! let net = Net::open(bus, Settings::new(3, 2))?; // station 3, of a network of two stages
//! let inbox = net.allot(64)?; // which other stations may now read and write
//! let _where = net.serve(1, move |_| Answer::Final(vec![inbox.first()]))?;
//!
//! let theirs = net.call(7, 1, &[])?.words[0];
//! net.write(7, theirs, &[1, 2, 3])?;
//! # Ok(()) }
//! ```

mod cluster;
mod diagnosis;
mod error;
mod faults;
mod handle;
mod launched;
mod leg;
mod log;
mod region;
mod request;
mod service;
#[cfg(feature = "wave")]
pub mod wave;

pub use cluster::Cluster;
pub use diagnosis::{Diagnosis, Part, Verdict};
pub use error::{Error, Result};
pub use faults::{Fault, Faults};
pub use handle::{Net, Settings};
pub use launched::RESERVED_WORDS;
pub use leg::{Dialogue, Pending, Reply};
pub use log::{Log, Logged};
pub use region::Region;
pub use request::{MAX_WORDS, Request};
pub use service::{Answer, Call, Service};
