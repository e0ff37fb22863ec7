//! Variables in files.

use std::{fs::File, path::Path};

use troop_fields::{Array, Format, Reader, write_atomically};

use crate::{Error, Result, Variable};

fn within(path: &Path, doing: &'static str) -> impl Fn(Error) -> Error {
    move |cause| Error::File { doing, path: path.into(), cause: cause.into() }
}

impl Variable<'_> {
    /// The array for it in a `.npy` file or a gauge file.
    pub fn read_file(self, path: &Path) -> Result<Array> {
        let read = || {
            let reader = Reader::new(File::open(path).map_err(troop_fields::Error::from)?)?;
            self.accepts(&reader.shape())?;
            let array = reader.read(self.kind())?;
            self.check_kind(&array).map(|()| array)
        };
        read().map_err(within(path, "read"))
    }

    /// The same, from the contents of one.
    pub fn read_bytes(self, file: &[u8]) -> Result<Array> {
        let reader = Reader::new(file)?;
        self.accepts(&reader.shape())?;
        Ok(reader.read(self.kind())?)
    }

    /// Checks, before a run, that the format which `path` names can hold it.
    pub fn fits_file(self, path: &Path) -> Result<()> {
        Format::for_output(path)
            .and_then(|format| format.holds(self.kind(), &self.shape()))
            .map_err(Error::from)
            .map_err(within(path, "write"))
    }
}

/// Writes a whole file or none, in the format [that its name gives](Format::for_output).
pub fn write_file(array: &Array, path: &Path) -> Result<()> {
    let written = Format::for_output(path)
        .and_then(|format| format.encode(array))
        .and_then(|bytes| Ok(write_atomically(path, &bytes)?));
    written.map_err(Error::from).map_err(within(path, "write"))
}
