//! Loads a bitstream with openFPGALoader.

mod outcome;
mod target;
mod usb;

use std::{
    io::{self, Read, Write},
    path::{self, Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
};

use serde::Deserialize;

use self::target::Target;
pub use self::usb::{UsbPort, usb_ports};
use crate::{
    Error, Result,
    error::on,
    synth::{REPORT_FILE, Report, read_json},
};

const LOADER: &str = "openFPGALoader";

/// Where a bitstream is to go.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loading {
    /// A serial device of the board, to tell it from others.
    pub device: Option<PathBuf>,
    /// Into its flash memory.
    pub permanent: bool,
    /// Even if that is write-protected.
    pub unprotect: bool,
}

/// The part of a [`Report`] that matters here.
#[derive(Deserialize)]
struct Built {
    version: u32,
    board: Option<String>,
    loader: Option<String>,
    bitstream: Option<String>,
}

/// The reports of 0.1.0 name only the board.
fn released_loader(board: &str) -> Option<&'static str> {
    match board {
        "ulx3s-85f" => Some("ulx3s"),
        "colorlight-i9" => Some("colorlight-i9"),
        "icebreaker" => Some("ice40_generic"),
        _ => None,
    }
}

/// Loads what a [`Job`](crate::synth::Job) left in `folder`, and gives the name of its board. What
/// openFPGALoader says goes to standard error.
pub fn flash(folder: &Path, loading: &Loading) -> Result<String> {
    let refuse = |why: &str| Error::Design(format!("{} {why}", folder.display()));
    if !folder.join(REPORT_FILE).is_file() {
        return Err(refuse("holds no report.json: name the folder that `troop synth` wrote"));
    }
    let Built { version, board, loader, bitstream } = read_json(&folder.join(REPORT_FILE))?;
    if version != Report::VERSION {
        return Err(refuse("was written by another version of Troop: synthesise again"));
    }
    let board = board.ok_or_else(|| refuse("holds a lone block, which is for no board"))?;
    let loader = loader.as_deref().or(released_loader(&board)).ok_or_else(|| {
        refuse(&format!("does not say what {LOADER} calls the {board}: synthesise again"))
    })?;
    let bitstream = bitstream.ok_or_else(|| refuse("holds no bitstream, since timing failed"))?;
    let bitstream = path::absolute(folder.join(bitstream)).map_err(on(folder))?;
    bitstream.metadata().map_err(on(&bitstream))?;

    let (target, mut command) = (Target::new(&board, loader), Command::new(LOADER));
    let memory = target.memory(loading)?;
    command.args(["--board", loader]).args(target.choice(loading.device.as_deref())?);
    command.args(memory).arg(bitstream);
    let (status, said) = run(command).map_err(|cause| {
        Error::Tool(format!(
            "cannot run {LOADER}: {cause}. Most systems have it as the package openfpgaloader"
        ))
    })?;
    match outcome::failure(status, &said, &board) {
        Some(why) => Err(Error::Tool(format!("{LOADER} {why}"))),
        None => Ok(board),
    }
}

/// Shows all that it says as it comes, and gives that too.
fn run(mut command: Command) -> io::Result<(ExitStatus, String)> {
    let (mut reader, writer) = io::pipe()?;
    let mut child =
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds the pipe's other end, and the reading below lasts until that closes.
    drop(command);
    let (mut said, mut buffer) = (Vec::new(), [0; 1024]);
    while let count @ 1.. = reader.read(&mut buffer)? {
        // A write to flash must not be cut short for want of a reader.
        let _ = io::stderr().write_all(&buffer[..count]);
        said.extend(&buffer[..count]);
    }
    Ok((child.wait()?, String::from_utf8_lossy(&said).into()))
}
