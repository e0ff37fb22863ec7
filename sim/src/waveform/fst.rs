//! Verilator's VCD to FST, a block at a time.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufRead, BufWriter, Write},
};

use fst_writer::{
    FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalType, FstVarDirection,
    FstVarType, FstWriteError,
};
use vcd::{Command, Parser, Value};

/// So many bytes of changes are held before they are compressed and written.
const BLOCK_BYTES: usize = 32 << 20;

pub fn convert(vcd: impl BufRead, file: File) -> io::Result<()> {
    write(Parser::new(vcd), file).map_err(|error| match error {
        FstWriteError::Io(cause) => cause,
        other => io::Error::other(other),
    })
}

fn write(mut vcd: Parser<impl BufRead>, file: File) -> fst_writer::Result<()> {
    let info = FstInfo {
        start_time: 0,
        // As Verilator is told in `build/compile.rs`.
        timescale_exponent: -9,
        version: "Troop".into(),
        date: String::new(),
        file_type: FstFileType::Verilog,
    };
    let mut header = FstHeaderWriter::new(BufWriter::new(file), &info)?;
    let mut signals = BTreeMap::new();
    for command in vcd.by_ref() {
        match command? {
            Command::ScopeDef(_, name) => header.scope(name, "", FstScopeType::Module)?,
            Command::Upscope => header.up_scope()?,
            Command::VarDef(_, width, code, name, index) => {
                let name = index.map_or(name.clone(), |index| format!("{name} {index}"));
                let (bits, alias) = (FstSignalType::bit_vec(width), signals.get(&code).copied());
                let signal =
                    header.var(name, bits, FstVarType::Wire, FstVarDirection::Implicit, alias)?;
                signals.insert(code, signal);
            }
            Command::Enddefinitions => break,
            _ => {}
        }
    }

    let (mut body, mut digits) = (header.finish()?, Vec::new());
    // Verilator has no other values.
    let digit = |bit| if bit == Value::V1 { b'1' } else { b'0' };
    for command in vcd {
        match command? {
            Command::Timestamp(time) => {
                if body.size() > BLOCK_BYTES {
                    body.flush()?;
                }
                body.time_change(time)?;
            }
            Command::ChangeScalar(code, bit) => {
                body.signal_change(signals[&code], &[digit(bit)])?
            }
            Command::ChangeVector(code, bits) => {
                digits.clear();
                digits.extend(bits.iter().map(digit));
                body.signal_change(signals[&code], &digits)?;
            }
            _ => {}
        }
    }
    Ok(body.finish()?.flush()?)
}
