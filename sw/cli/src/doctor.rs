//! `troop doctor`.

use std::path::Path;

use anyhow::{Result, ensure};
use rustix::fs::{Access, access};
use troop_boards::UsbPort;

use crate::console;

/// Reports which tools are installed and which boards you may use, and how to put right what is not
#[derive(clap::Args)]
pub struct Args {}

/// It only asks, since opening a serial device moves its control lines.
fn may_use(device: &Path) -> bool {
    access(device, Access::READ_OK | Access::WRITE_OK).is_ok()
}

fn permissions(UsbPort { serial, id, usb, .. }: &UsbPort) -> String {
    let (name, raw) = (serial.display(), usb.display());
    let line = format!(
        "DENIED    for `--on serial:`: you may not use {name}; run `sudo usermod -aG $(stat -c %G {name}) \
         $USER`, and log in again"
    );
    let loading = format!(
        "DENIED    for `troop flash`: you may not use {raw}, the USB device of {name}; install \
         openFPGALoader's udev rules, join the group plugdev, and plug the board in again"
    );
    match (may_use(serial), may_use(usb)) {
        (true, true) => format!("ok        serial device {name} (USB {id})"),
        (false, true) => line,
        (true, false) => loading,
        (false, false) => format!("{line}\n{loading}"),
    }
}

pub fn execute(_: Args) -> Result<()> {
    let (findings, ports) = (troop_sim::checkup(), troop_boards::usb_ports());
    findings.iter().try_for_each(console::println)?;
    ports.iter().map(permissions).try_for_each(console::println)?;
    if ports.is_empty() {
        console::println("optional  for `--on serial:`: Linux lists no USB serial device")?;
    }
    ensure!(
        !findings.iter().any(troop_sim::Finding::stops_simulation),
        "the hardware cannot be simulated until that is put right; `--on model` needs no tools"
    );
    Ok(())
}
