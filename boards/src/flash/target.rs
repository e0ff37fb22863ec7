//! What openFPGALoader must be told, so that it writes the memory that is meant on the board that is meant.

use std::{ffi::OsString, path::Path};

use super::{LOADER, Loading, usb::Usb};
use crate::{Error, Result};

/// The USB vendor whose chips `--busdev-num` can choose among.
const FTDI: &str = "0403:";

/// A board, by its name here and its name in openFPGALoader.
pub(super) struct Target<'a> {
    board: &'a str,
    loader: &'a str,
}

impl<'a> Target<'a> {
    pub fn new(board: &'a str, loader: &'a str) -> Self {
        Self { board, loader }
    }

    /// The USB identity that openFPGALoader looks for, where Troop knows it.
    fn probe(&self) -> Option<&'static str> {
        match self.loader {
            "ulx3s" => Some("0403:6015"),
            "ice40_generic" | "tangnano9k" | "tangnano20k" => Some("0403:6010"),
            "colorlight-i5" | "colorlight-i9" => Some("0d28:0204"),
            _ => None,
        }
    }

    /// It has no JTAG: the loader reaches its flash memory by SPI, or through a boot loader.
    fn has_only_flash(&self) -> bool {
        ["ice40_generic", "icebreaker-bitsy", "fomu", "orangeCrab"].contains(&self.loader)
            || self.loader.to_lowercase().ends_with("dfu")
    }

    /// The arguments that choose between the FPGA and its flash memory.
    pub fn memory(&self, loading: &Loading) -> Result<&'static [&'static str]> {
        Ok(match loading {
            Loading { permanent: true, unprotect: true, .. } => {
                &["--write-flash", "--verify", "--unprotect-flash"]
            }
            Loading { permanent: true, .. } => &["--write-flash", "--verify"],
            _ if self.has_only_flash() => {
                return Err(Error::Design(format!(
                    "the {} can be loaded only through its flash memory; add --permanent to replace \
                     what that holds",
                    self.board
                )));
            }
            // Left to itself, it writes the flash of any board that it reaches by SPI.
            _ if self.probe().is_none() => &["--write-sram"],
            _ => &[],
        })
    }

    /// The arguments that choose the board of `device`; or the only one, since the loader would take any.
    pub fn choice(&self, device: Option<&Path>) -> Result<Vec<OsString>> {
        let Some(device) = device else {
            return self.probe().map_or(Ok(()), |id| self.is_alone(id)).map(|()| Vec::new());
        };
        // It heeds `--device` only for JTAG through an FTDI chip, and elsewhere ignores it in silence.
        if ["ulx3s", "tangnano9k", "tangnano20k"].contains(&self.loader) {
            if let Some(usb) = Usb::behind(device) {
                self.is_probe(device, &usb)?;
            }
            return Ok(vec!["--device".into(), device.into()]);
        }
        let usb = Usb::behind(device).ok_or_else(|| {
            Error::Design(format!(
                "{} is not a USB serial device that Linux lists; `troop doctor` shows those",
                device.display()
            ))
        })?;
        self.is_probe(device, &usb)?;
        if usb.id.starts_with(FTDI) {
            return Ok(vec!["--busdev-num".into(), format!("{}:{}", usb.bus, usb.number).into()]);
        }
        self.is_alone(&usb.id).map(|()| Vec::new())
    }

    /// Once it is given a device, the loader drives its pins whatever it is.
    fn is_probe(&self, device: &Path, usb: &Usb) -> Result<()> {
        match self.probe() {
            Some(id) if id != usb.id => Err(Error::Design(format!(
                "{} is no {}: its USB identity is {}, not {id}",
                device.display(),
                self.board,
                usb.id
            ))),
            _ => Ok(()),
        }
    }

    fn is_alone(&self, id: &str) -> Result<()> {
        let advice = if id.starts_with(FTDI) {
            "name a serial device of the right one with --device".into()
        } else {
            format!("{LOADER} cannot choose among these, so unplug the others")
        };
        match Usb::all().iter().filter(|usb| usb.id == id).count() {
            0 | 1 => Ok(()),
            count => Err(Error::Design(format!(
                "{count} USB devices could be the {}; {advice}",
                self.board
            ))),
        }
    }
}
