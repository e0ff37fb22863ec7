//! The station that `troop launch` has given this process.

use std::{env, io::ErrorKind};

use parking_lot::Mutex;
use troop_bus::{
    launcher::{self, Launcher, Request},
    local::Listener,
};

use crate::{Net, Result, Settings};

/// A message to a station that nobody has opened yet is soon given up.
const RETRIES: u32 = 31;
/// The words of MSM's ports, which lie at the start of station memory whichever stack is the first to take a region.
pub const RESERVED_WORDS: u32 = 128;

impl Net {
    /// The station that `troop launch` has given this process, if any. Every call gives the same handle.
    pub fn launched() -> Result<Option<Self>> {
        static OWN: Mutex<Option<(Net, Listener)>> = Mutex::new(None);
        let mut own = OWN.lock();
        if own.is_none() {
            *own = open()?;
        }
        Ok(own.as_ref().map(|(net, _)| net.clone()))
    }
}

/// The listener keeps this process's children from taking the station over.
fn open() -> Result<Option<(Net, Listener)>> {
    let number =
        env::var(launcher::PROCESS).ok().and_then(|it| it.trim().parse().ok()).unwrap_or(0);
    let Some(mut launcher) = Launcher::find(number)? else { return Ok(None) };
    let [stages, dummy_cycles] = launcher.ask(&Request::Network)?[..] else { return Ok(None) };
    let name = format!("net/{}/{number}", env::var(launcher::VARIABLE).unwrap_or_default());
    let held = Listener::bind(&name).map_err(|cause| {
        troop_bus::Error::Link(match cause.kind() {
            ErrorKind::AddrInUse => format!("another process is using station {number}"),
            _ => format!("cannot take station {number}: {cause}"),
        })
    })?;
    let settings = Settings {
        dummy_cycles,
        retries: RETRIES,
        every_status: false,
        reserved_words: RESERVED_WORDS,
        ..Settings::new(number, stages)
    };
    Ok(Some((Net::open(Box::new(launcher), settings)?, held)))
}
