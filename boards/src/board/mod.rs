//! What there is to know about a board, which is read from its file.

mod file;
mod shipped;
mod template;

use std::{fs, path::Path};

use serde::Deserialize;
use strum::{Display, EnumString, IntoStaticStr, VariantNames};
use troop_spec::{ClusterConfig, sdram};

use self::file::Spelt;
use crate::{Chip, Error, Result, error::on};

/// An FPGA, and how it is wired.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Board {
    /// The name of its file, without the extension.
    pub name: String,
    /// Its FPGA.
    pub chip: Chip,
    /// The frequency at the pin `oscillator`.
    pub oscillator_mhz: f64,
    /// The rate of its serial adapter: one of [`troop_spec::line::BAUD_RATES`].
    pub baud: u32,
    /// What the pins `led_0`, `led_1` and so on show.
    pub leds: Vec<Led>,
    /// A low level lights them.
    pub leds_active_low: bool,
    /// Where those pins are, and `uart_rx` and `uart_tx`: the text of an `.lpf`, `.pcf` or `.cst` file. It may
    /// also place a `button`, and pins `high_0`, `high_1` and so on that are to be high.
    pub pins: String,
    /// Where the pins of [`troop_spec::wapers::HEADER`] are, if it has them.
    pub header_pins: Option<String>,
    /// Its SDRAM, if a mesh is to use it.
    pub sdram: Option<SdramWiring>,
    /// Its name in openFPGALoader.
    pub loader: String,
    /// What can be built for it: one or more, the default first.
    pub profiles: Vec<Profile>,
    /// The text of its file.
    text: String,
}

/// How an SDRAM is joined to the FPGA.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SdramWiring {
    /// The chip.
    pub chip: sdram::Chip,
    /// Where the pins `sdram_clk`, `sdram_ras_n`, `sdram_cas_n` and `sdram_we_n` are; `sdram_ba_0`, `sdram_a_0`,
    /// `sdram_dq_0` and on; and those of `sdram_cke`, `sdram_cs_n` and `sdram_dqm_0` on that the board does not tie.
    pub pins: String,
}

/// What a status LED shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(try_from = "Spelt")]
pub enum Led {
    /// The clock is steady, and nothing runs.
    Ready,
    /// A program runs, or the SDRAM's start-up does.
    Running,
    /// A program has stopped at a fault, or the SDRAM has failed.
    Fault,
    /// The serial line is in use.
    Traffic,
    /// Some of that traffic came damaged.
    Damage,
    /// Nothing.
    Dark,
}

/// What a profile holds. It is also the profile's name.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantNames, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(try_from = "Spelt")]
pub enum Kind {
    /// One station with a mesh.
    Mesh,
    /// Four stations, each with a small mesh, on a network and a WAPERS wire, and a header.
    Full,
    /// The same without the meshes.
    Cluster,
    /// One such station.
    Link,
    /// Only the serial line and station memory.
    Bridge,
}

/// A design for a board.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Its name on the command line.
    pub name: Kind,
    /// The clock that it meets with these sizes, this seed and the pinned tools. The PLL gives the
    /// nearest that is no faster.
    pub clock_mhz: f64,
    /// One that leaves room for another placement.
    pub cautious_mhz: f64,
    /// nextpnr's seed.
    pub seed: u32,
    /// What it holds.
    pub cluster: ClusterConfig,
}

impl Board {
    /// The boards that come with Troop. The first is the default.
    pub fn shipped() -> impl Iterator<Item = Self> {
        shipped::names().map(|name| Self::named(name).expect("a shipped file is sound"))
    }

    /// The shipped board called `name`, in any letter case; or the board in that `.toml` file.
    pub fn named(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            let beside = |name: &str| read_pins(&path.with_file_name(name));
            return file::parse(path, fs::read_to_string(path).map_err(on(path))?, beside);
        }
        let file = format!("{}.toml", name.to_lowercase());
        let text = shipped::text(&file).map_err(|_| {
            let names = Vec::from_iter(shipped::names()).join(", ");
            Error::Choice(format!(
                "there is no board `{name}`, only {names}; for another, `troop board new` starts a .toml file"
            ))
        })?;
        file::parse(file.as_ref(), text, shipped::text)
    }

    pub(crate) fn profile(&self, name: Option<&str>) -> Result<Profile> {
        let wanted =
            |it: &&Profile| name.is_none_or(|name| name.to_lowercase().parse() == Ok(it.name));
        self.profiles.iter().find(wanted).copied().ok_or_else(|| {
            let names: Vec<&str> = self.profiles.iter().map(|it| it.name.into()).collect();
            let (board, name) = (&self.name, name.unwrap_or_default());
            Error::Choice(format!("{board} has no profile `{name}`, only {}", names.join(", ")))
        })
    }
}

/// The text of a file of pins. Its comments may be in any encoding.
pub fn read_pins(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path).map_err(on(path))?).into())
}
