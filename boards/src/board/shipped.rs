//! The files of `constraints/`, built into the program.

use crate::{Error, Result};

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../../../constraints/", $name)))),+] };
}

/// The default board's is first.
const FILES: &[(&str, &str)] = files![
    "ulx3s-85f.toml",
    "ulx3s-45f.toml",
    "ulx3s-25f.toml",
    "ulx3s-12f.toml",
    "colorlight-i9.toml",
    "colorlight-i5.toml",
    "icebreaker.toml",
    "tangnano20k.toml",
    "tangnano9k.toml",
    "colorlight-header.lpf",
    "colorlight-i5.lpf",
    "colorlight-i9-sdram.lpf",
    "colorlight-i9.lpf",
    "icebreaker-header.pcf",
    "icebreaker.pcf",
    "tangnano20k-header.cst",
    "tangnano20k.cst",
    "tangnano9k-header.cst",
    "tangnano9k.cst",
    "ulx3s-85f-header.lpf",
    "ulx3s-85f-sdram.lpf",
    "ulx3s-85f.lpf",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(name, _)| name.strip_suffix(".toml"))
}

pub fn text(name: &str) -> Result<String> {
    let found = FILES.iter().find(|it| it.0 == name).map(|it| it.1.into());
    found.ok_or_else(|| Error::Design(format!("no file {name} comes with Troop")))
}
