//! Finds net-out's attempts in a waveform: VCD or FST, from any simulator and at any depth of the design.
//!
//! The file is streamed, and four values are kept for each net-out however long it is.

mod attempts;
mod error;
mod fst;
mod gtkwave;
mod recording;
mod signals;
mod skim;
mod summary;
mod text;
mod time;
mod vcd;

use std::{
    fs::File,
    io::{BufRead, BufReader},
    ops::ControlFlow,
    path::Path,
};

pub use attempts::{Attempt, Waveform};
pub use error::Error;
pub use gtkwave::{name_files, save_files};
pub use recording::Recording;
pub use summary::Summary;
pub use time::Timescale;

/// Is shown each attempt, and may end the reading.
type Visitor<'a> = &'a mut dyn FnMut(&Waveform, Attempt) -> ControlFlow<()>;

/// Shows `visit` the attempts in the file at `path`, in the order of their ends.
pub fn read(
    path: &Path,
    mut visit: impl FnMut(&Waveform, Attempt) -> ControlFlow<()>,
) -> Result<Waveform, Error> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    match file.fill_buf()? {
        [] => Err(Error::Empty),
        // The kinds of block that an FST file can begin with, and the top of that block's length.
        [0 | 254, 0, ..] => fst::read(path, file, &mut visit),
        _ => vcd::read(file, &mut visit),
    }
}
