//! What there is to know about a board.

use troop_spec::{ClusterConfig, sdram};

use crate::{BOARDS, Chip, Error, Result};

/// An FPGA, and how it is wired.
#[derive(Debug)]
#[non_exhaustive]
pub struct Board {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its FPGA.
    pub chip: Chip,
    /// The frequency at the pin `oscillator`.
    pub oscillator_mhz: f64,
    /// The rate of its serial adapter: one of [`troop_spec::line::BAUD_RATES`].
    pub baud: u32,
    /// What the pins `led_0`, `led_1` and so on show. One of them is [`Led::Ready`].
    pub leds: &'static [Led],
    /// A low level lights them.
    pub leds_active_low: bool,
    /// How many pins `high_0`, `high_1` and so on must be driven high.
    pub high_pins: usize,
    /// Where those pins are, and `button`, `uart_rx` and `uart_tx`: an `.lpf` or `.pcf` file.
    pub constraints: &'static str,
    /// Where the pins of [`troop_spec::wapers::HEADER`] are, for the profiles that have them.
    pub header_constraints: &'static str,
    /// Its SDRAM, for the profiles that use it. The FPGA must be an ECP5.
    pub sdram: Option<SdramWiring>,
    /// Its name in openFPGALoader.
    pub loader: &'static str,
    /// What can be built for it, the default first.
    pub profiles: &'static [Profile],
}

/// How an SDRAM is joined to the FPGA.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SdramWiring {
    /// The chip.
    pub chip: sdram::Chip,
    /// Where the pins `sdram_clk`, `sdram_ras_n`, `sdram_cas_n` and `sdram_we_n` are; and `sdram_ba_0`,
    /// `sdram_a_0`, `sdram_dq_0` and on.
    pub constraints: &'static str,
    /// Its other pins that the board does not tie, and the level that each must keep.
    pub levels: &'static [(&'static str, bool)],
}

/// What a status LED shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A design that meets timing on a board as it stands.
#[derive(Debug)]
#[non_exhaustive]
pub struct Profile {
    /// Its name on the command line.
    pub name: &'static str,
    /// The clock that it has met with these sizes, this seed and the pinned tools. The PLL gives the
    /// nearest that is no faster.
    pub clock_mhz: f64,
    /// One that leaves room for another placement.
    pub cautious_mhz: f64,
    /// nextpnr's seed.
    pub seed: u32,
    /// What it holds. Several stations need a cable.
    pub cluster: ClusterConfig,
}

impl Board {
    /// The board called `name`, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        BOARDS.iter().find(|board| board.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
            Error::Choice(format!("there is no board `{name}`, only {}", names.join(", ")))
        })
    }

    pub(crate) fn profile(&self, name: Option<&str>) -> Result<&'static Profile> {
        let wanted = |it: &&Profile| name.is_none_or(|name| it.name.eq_ignore_ascii_case(name));
        self.profiles.iter().find(wanted).ok_or_else(|| {
            let names: Vec<_> = self.profiles.iter().map(|profile| profile.name).collect();
            let (board, name) = (self.name, name.unwrap_or_default());
            Error::Choice(format!("{board} has no profile `{name}`, only {}", names.join(", ")))
        })
    }
}
