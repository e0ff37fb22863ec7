//! FST, through `fst-reader`, a block at a time. `wellen` would hold every time in the file.

use std::{
    fs::File,
    io::{self, BufReader, Seek},
    path::Path,
};

use fst_reader::{
    FstFilter, FstHierarchyEntry, FstReader, FstSignalHandle, FstSignalValue, ReadSignalsError,
    ReaderError,
};

use crate::wave::{
    Error, Timescale, Visitor, Waveform, attempts::Decoder, error::parsing, signals::Signals,
};

pub fn read(path: &Path, mut file: BufReader<File>, visit: Visitor<'_>) -> Result<Waveform, Error> {
    file.rewind().map_err(|_| io::Error::other("FST cannot be read from a pipe; give the file"))?;
    parsing(|| {
        // Until a simulation ends, GTKWave's library keeps the names in a file of their own.
        let mut reader = match File::open(path.with_extension("fst.hier")) {
            Ok(names) => FstReader::open_incomplete(file, BufReader::new(names)),
            Err(_) => FstReader::open(file),
        }
        .map_err(damaged)?;
        let (header, found) = (reader.get_header(), declarations(&mut reader)?.finish()?);
        let mut decoder = Decoder::new(found, Timescale::new(1, header.timescale_exponent), visit);
        let watched = decoder.watched().map(FstSignalHandle::from_index).collect();
        let mut last = 0;
        let outcome =
            reader.read_signals(&FstFilter::new(0, u64::MAX, watched), |time, at, value| {
                let FstSignalValue::String(digits) = value else { return Ok(()) };
                last = time;
                decoder.change(time, at.get_index(), digits)
            });
        match outcome {
            Ok(()) => {
                // A block holds whole moments.
                let mut waveform = decoder.finish(u64::MAX, false);
                // A writer states the end last of all.
                waveform.is_cut_off |= header.end_time < last || header.var_count == 0;
                Ok(waveform)
            }
            Err(ReadSignalsError::CallbackError(())) => Ok(decoder.abandon()),
            Err(ReadSignalsError::ReadError(cause)) => Err(damaged(cause)),
        }
    })
    .map_err(Error::Fst)?
}

fn damaged(cause: ReaderError) -> Error {
    Error::Fst(cause.to_string())
}

fn declarations(reader: &mut FstReader<BufReader<File>>) -> Result<Signals, Error> {
    let (mut signals, mut scopes) = (Signals::default(), Vec::new());
    let declare = |entry| match entry {
        FstHierarchyEntry::Scope { name, .. } => {
            signals.scope(&name);
            scopes.push(name);
        }
        FstHierarchyEntry::UpScope => drop(scopes.pop()),
        FstHierarchyEntry::Var { name, length, handle, .. } => {
            let (name, range) = name.split_once('[').unwrap_or((&name, ""));
            let ends = range.split([':', ']']).filter_map(|end| end.trim().parse().ok());
            let bits = (ends.min().unwrap_or(0), length);
            signals.variable(|| scopes.join("."), name, bits, handle.get_index());
        }
        _ => {}
    };
    reader.read_hierarchy(declare).map_err(damaged)?;
    Ok(signals)
}
