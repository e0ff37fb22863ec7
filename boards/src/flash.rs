//! Loads a bitstream with openFPGALoader.

use std::{
    io,
    path::{self, Path},
    process::{Command, Stdio},
};

use serde::Deserialize;

use crate::{
    Board, Error, Result,
    error::on,
    synth::{REPORT_FILE, Report, read_json},
};

const LOADER: &str = "openFPGALoader";

/// The part of a [`Report`] that matters here.
#[derive(Deserialize)]
struct Built {
    version: u32,
    board: Option<String>,
    bitstream: Option<String>,
}

/// Loads what a [`Job`](crate::synth::Job) left in `folder`, and tells onto which board. What
/// openFPGALoader says goes to standard error. `device` picks one of several boards, and a
/// `permanent` design goes into flash memory.
pub fn flash(folder: &Path, device: Option<&Path>, permanent: bool) -> Result<Board> {
    let refuse = |why: &str| Error::Design(format!("{} {why}", folder.display()));
    if !folder.join(REPORT_FILE).is_file() {
        return Err(refuse("holds no report.json: name the folder that `troop synth` wrote"));
    }
    let Built { version, board, bitstream } = read_json(&folder.join(REPORT_FILE))?;
    if version != Report::VERSION {
        return Err(refuse("was written by another version of Troop: synthesise again"));
    }
    let board = board.ok_or_else(|| refuse("holds a lone block, which is for no board"))?;
    let board = Board::named(&board).map_err(|cause| refuse(&format!("is of no use: {cause}")))?;
    let bitstream = bitstream.ok_or_else(|| refuse("holds no bitstream, since timing failed"))?;
    let bitstream = path::absolute(folder.join(bitstream)).map_err(on(folder))?;
    bitstream.metadata().map_err(on(&bitstream))?;

    let mut loader = Command::new(LOADER);
    loader.args(["--board", &board.loader]);
    if let Some(device) = device {
        loader.arg("--device").arg(device);
    }
    loader.args(permanent.then_some("--write-flash")).arg(bitstream);
    match loader.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => Ok(board),
        Ok(status) => Err(Error::Tool(format!(
            "{LOADER} failed ({status}): is the {} plugged in, and may you use its USB device?",
            board.name
        ))),
        Err(cause) => Err(Error::Tool(format!(
            "cannot run {LOADER}: {cause}. Most systems have it as the package openfpgaloader"
        ))),
    }
}
