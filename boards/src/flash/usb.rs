//! The USB devices that Linux lists in sysfs. Other systems seem to have none.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

/// `TROOP_SYSROOT` names a folder whose `sys` and `dev` stand in for the system's, as in a test.
fn system(path: &str) -> PathBuf {
    PathBuf::from(env::var_os("TROOP_SYSROOT").unwrap_or("/".into())).join(path)
}

fn listing(folder: &str) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(system(folder)).into_iter().flatten().flatten()
}

pub(super) struct Usb {
    /// Its vendor and product, as in `0403:6010`.
    pub id: String,
    pub bus: u32,
    pub number: u32,
}

impl Usb {
    fn at(folder: &Path) -> Option<Self> {
        let read = |name| Some(fs::read_to_string(folder.join(name)).ok()?.trim().to_owned());
        Some(Self {
            id: format!("{}:{}", read("idVendor")?, read("idProduct")?),
            bus: read("busnum")?.parse().ok()?,
            number: read("devnum")?.parse().ok()?,
        })
    }

    pub fn all() -> Vec<Self> {
        listing("sys/bus/usb/devices").filter_map(|entry| Self::at(&entry.path())).collect()
    }

    /// The one that has this serial device, which may be a link such as those of `/dev/serial/by-id`.
    pub fn behind(device: &Path) -> Option<Self> {
        let tty = system("sys/class/tty").join(device.canonicalize().ok()?.file_name()?);
        tty.join("device").canonicalize().ok()?.ancestors().find_map(Self::at)
    }
}

/// A serial device on USB, which may be a board's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct UsbPort {
    /// What `serial:` takes.
    pub serial: PathBuf,
    /// The vendor and product of its USB device, as in `0403:6010`.
    pub id: String,
    /// That device itself, which openFPGALoader opens.
    pub usb: PathBuf,
}

/// All that are plugged in, by name. None is opened.
pub fn usb_ports() -> Vec<UsbPort> {
    let port = |entry: fs::DirEntry| {
        let serial = system("dev").join(entry.file_name());
        let Usb { id, bus, number } = Usb::behind(&serial)?;
        Some(UsbPort { serial, id, usb: system(&format!("dev/bus/usb/{bus:03}/{number:03}")) })
    };
    let mut ports = Vec::from_iter(listing("sys/class/tty").filter_map(port));
    ports.sort();
    ports
}
