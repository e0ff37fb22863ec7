//! Array and picture files.

mod array;
mod atomic;
pub mod npy;
mod picture;

pub use array::{Array, Kind, Shape};
pub use atomic::{check_writable, write_atomically};
pub use picture::Picture;
