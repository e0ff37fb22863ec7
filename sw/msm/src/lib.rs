//! MSM: channels that a [`Writer`] publishes in frames, of which a [`Reader`] always sees one whole and
//! the latest. Either may start first, stop, or crash.
//!
//! ```
//! use troop_msm::{Ends, Reader, Settings, Shape, Writer};
//!
//! let (shape, settings) = (Shape::new(100, 48)?, Settings::default());
//! let mut writer = Writer::connect(Ends::new(250, 0, 251, 1), shape, &settings)?;
//! let mut reader = Reader::connect(Ends::new(251, 1, 250, 0), shape, &settings)?;
//!
//! writer.frame().channel_mut(34).fill(7); // dropping a frame ends it
//! let frame = reader.frame();
//! assert_eq!(Vec::from_iter(frame.news()), [34]);
//! assert_eq!(frame.channel(34), [7; 48]);
//! # Ok::<(), troop_msm::Error>(())
//! ```
//!
//! No channel can be touched outside a frame:
//!
//! ```compile_fail,E0505
//! # fn example(reader: &mut troop_msm::Reader) {
//! let frame = reader.frame();
//! let channel = frame.channel(0);
//! drop(frame);
//! println!("{channel:?}");
//! # }
//! ```

mod error;
mod frame;
mod link;
mod os;
mod protocol;
mod reader;
mod routes;
mod settings;
mod shape;
mod status;
mod writer;

pub use error::{Error, Result};
pub use frame::{ReadFrame, Reader, WriteFrame, Writer};
pub use link::Rn1Interface;
pub use routes::Routes;
pub use settings::{Ends, PORTS, Settings};
pub use shape::Shape;
pub use status::{State, Status};

/// Connections whose frames are begun and ended by calls, for bindings to other languages.
pub mod raw {
    pub use crate::{reader::Reader, writer::Writer};
}
