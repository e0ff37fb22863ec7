//! Verilator's VCD to FST, a block at a time.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufWriter, Write},
};

use fst_writer::{
    FstFileType, FstHeaderWriter, FstInfo, FstScopeType, FstSignalType, FstVarDirection,
    FstVarType, FstWriteError,
};
use vcd::{Command, IdCode, Parser};

/// So many bytes of changes are held before they are compressed and written.
const BLOCK_BYTES: usize = 32 << 20;

pub fn convert(vcd: impl BufRead, file: File) -> io::Result<()> {
    write(vcd, file).map_err(|error| match error {
        FstWriteError::Io(cause) => cause,
        other => io::Error::other(other),
    })
}

fn write(mut vcd: impl BufRead, file: File) -> fst_writer::Result<()> {
    let info = FstInfo {
        start_time: 0,
        // As Verilator is told in `build/compile.rs`.
        timescale_exponent: -9,
        version: "Troop".into(),
        date: String::new(),
        file_type: FstFileType::Verilog,
    };
    let mut header = FstHeaderWriter::new(BufWriter::new(file), &info)?;
    let mut signals = HashMap::new();
    for command in Parser::new(&mut vcd) {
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

    // Verilator writes a line for each time and each change, and FST takes the digits as they stand.
    let (mut body, mut line) = (header.finish()?, String::new());
    while vcd.read_line(&mut line)? > 0 {
        let change = line.trim_ascii_end();
        let change = match change.split_at_checked(1) {
            Some(("#", time)) => {
                if body.size() > BLOCK_BYTES {
                    body.flush()?;
                }
                body.time_change(time.parse().map_err(io::Error::other)?)?;
                None
            }
            Some(("b", rest)) => rest.rsplit_once(' '),
            scalar @ Some(("0" | "1", _)) => scalar,
            _ => None,
        };
        if let Some((digits, code)) = change {
            let code: IdCode = code.parse().map_err(io::Error::other)?;
            body.signal_change(signals[&code], digits.as_bytes())?;
        }
        line.clear();
    }
    Ok(body.finish()?.flush()?)
}
