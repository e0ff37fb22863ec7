//! Array, gauge and picture files.

mod array;
mod atomic;
pub mod double;
mod file;
pub mod gauge;
pub mod npy;
mod picture;
#[cfg(feature = "plot")]
pub mod plot;

pub use array::{Array, Kind, Shape};
pub use atomic::{can_be_replaced, check_writable, destination, is_same_file, write_atomically};
pub use file::{Error, Format, Reader};
pub use picture::Picture;
