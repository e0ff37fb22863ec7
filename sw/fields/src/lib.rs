//! Array, gauge and picture files.

mod array;
mod atomic;
mod file;
pub mod gauge;
pub mod npy;
mod picture;

pub use array::{Array, Kind, Shape};
pub use atomic::{check_writable, write_atomically};
pub use file::{Error, Format, Reader};
pub use picture::Picture;
