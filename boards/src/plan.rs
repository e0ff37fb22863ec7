//! From a board and the user's choices to a design.

use troop_hdl::{
    Pace, RamStyle,
    emit::{Design, emit},
};
use troop_spec::{ClusterConfig, Mesh, line};

use crate::{
    Board, Error, Kind, Led, Profile, Result, fit, memories,
    pads::Pads,
    pll::Pll,
    synth::{Job, Progress, Tools, is_placed},
    top::{Fittings, Top},
};

/// With fewer, the clock's steps would take most of the margin that a receiver has.
const LEAST_CLOCKS_PER_BIT: u32 = 6;

/// The name of the top module.
const TOP: &str = "troop";

/// What to change of a board's profile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
    /// The profile, if not the board's first.
    pub profile: Option<String>,
    /// The nodes.
    pub mesh: Option<Mesh>,
    /// The words of memory on each node.
    pub node_words: Option<u32>,
    /// The words of program memory.
    pub program_words: Option<u32>,
    /// The words of the Z-CPU's data memory.
    pub data_words: Option<u32>,
    /// The words of station memory.
    pub station_words: Option<u32>,
    /// Keeps every memory on the chip, though the profile has SDRAM.
    pub no_sdram: bool,
    /// The clock.
    pub clock_mhz: Option<f64>,
    /// The rate of the serial line.
    pub baud: Option<u32>,
    /// The pins, as the text of an `.lpf`, `.pcf` or `.cst` file.
    pub constraints: Option<String>,
    /// nextpnr's seed.
    pub seed: Option<u32>,
}

impl Choices {
    pub(crate) fn expect_no_core(&self, profile: Kind) -> Result<()> {
        if self.mesh.is_none()
            && self.node_words.or(self.program_words).or(self.data_words).is_none()
        {
            return Ok(());
        }
        Err(Error::Choice(format!("the profile `{profile}` has no APE core to size")))
    }
}

/// One design for one board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The board.
    pub board: Board,
    /// The profile that it started from.
    pub profile: Profile,
    /// What it holds, with the clock that the PLL really gives.
    pub config: ClusterConfig,
    /// The rate of its serial line.
    pub baud: u32,
    pll: Pll,
    choices: Choices,
}

impl Plan {
    /// Refuses at once what cannot be built, or clearly cannot fit.
    pub fn new(board: Board, choices: &Choices) -> Result<Self> {
        let profile = board.profile(choices.profile.as_deref())?;
        let wish_mhz = choices.clock_mhz.unwrap_or(profile.clock_mhz);
        let mut pll = Pll::nearest(&board.chip, board.oscillator_mhz, wish_mhz)?;
        let config = memories::sized(&profile, choices, &board.chip, pll.hz())?;
        pll.has_late_clock = config.station.sdram.is_some();
        if let Some(why) = fit::misfit(&config, &board.chip) {
            return Err(Error::Design(format!(
                "{why}; {}",
                fit::advice(&board, profile.name, &config)
            )));
        }
        config.check().map_err(|cause| Error::Choice(cause.to_string()))?;

        let baud = choices.baud.unwrap_or(board.baud);
        if !line::BAUD_RATES.contains(&baud) {
            let rates = line::BAUD_RATES.map(|rate| rate.to_string()).join(", ");
            return Err(Error::Choice(format!("the baud rate must be one of {rates}, not {baud}")));
        }
        if pll.hz() < LEAST_CLOCKS_PER_BIT * baud {
            let least = f64::from(LEAST_CLOCKS_PER_BIT * baud) / 1e6;
            return Err(Error::Choice(format!("{baud} baud needs a clock of {least} MHz or more")));
        }
        Ok(Self { board, profile, config, baud, pll, choices: choices.clone() })
    }

    /// The same design at the profile's [cautious clock](Profile::cautious_mhz), if no clock was chosen
    /// and `tools` may place it otherwise than when it met the faster one.
    pub fn cautious(&self, tools: &mut Tools, progress: Progress) -> Result<Option<Self>> {
        let Profile { clock_mhz, cautious_mhz, .. } = self.profile;
        if self.choices.clock_mhz.is_some()
            || cautious_mhz >= clock_mhz
            || self.is_usual() && tools.are_pinned(self.board.chip.family, progress)?
        {
            return Ok(None);
        }
        let slower = Choices { clock_mhz: Some(cautious_mhz), ..self.choices.clone() };
        Self::new(self.board.clone(), &slower).map(Some)
    }

    /// Whether it is its profile as that stands, and so has been placed before.
    fn is_usual(&self) -> bool {
        let usual = Choices { profile: Some(self.profile.name.to_string()), ..Choices::default() };
        let placed = |it: &Self| (it.config, it.baud, it.seed());
        self.choices.constraints.is_none()
            && Self::new(self.board.clone(), &usual).is_ok_and(|it| placed(&it) == placed(self))
    }

    fn seed(&self) -> u32 {
        self.choices.seed.unwrap_or(self.profile.seed)
    }

    /// The times of the real serial line.
    pub fn pace(&self) -> Pace {
        let hz = f64::from(self.config.station.clock_hz);
        Pace { bit: hz / f64::from(self.baud), silence: (hz * line::SILENCE.as_secs_f64()) as u32 }
    }

    /// The pins of what it has.
    fn pins(&self) -> String {
        let header = self.board.header_pins.as_ref().filter(|_| self.config.cable);
        let sdram = self.config.station.sdram.and(self.board.sdram.as_ref()).map(|it| &it.pins);
        let files = [Some(&self.board.pins), header, sdram].into_iter().flatten();
        let usual = Vec::from_iter(files.map(|it| it.trim_start_matches('\u{feff}'))).join("\n");
        self.choices.constraints.clone().unwrap_or(usual)
    }

    fn design(&self, leds: &[Led], style: RamStyle, pace: Pace, top: &str) -> Design {
        let pins = self.pins();
        let high_pins = (0..).take_while(|at| is_placed(&format!("high_{at}"), &pins)).count();
        let fittings = Fittings { leds, leds_active_low: self.board.leds_active_low, high_pins };
        emit(Top::new(&fittings, &self.config, style, self.pll, pace), top)
    }

    /// The number of the LED that shows [`Led::Ready`]. A simulation has one, even if the board has none.
    pub fn ready_led(&self) -> usize {
        self.board.leds.iter().take_while(|&&led| led != Led::Ready).count()
    }

    /// The board's top with its line at `pace`, and a stand-in for the PLL. Its clock is `oscillator`.
    /// It has no pads, but the signals of [`troop_hdl::Header`] and [`troop_hdl::sdram::Pins`].
    pub fn simulation(&self, pace: Pace) -> Design {
        let mut leds = self.board.leds.clone();
        leds.extend((self.ready_led() == leds.len()).then_some(Led::Ready));
        let mut design = self.design(&leds, RamStyle::Any, pace, TOP);
        design.verilog += &self.pll_stand_in();
        design
    }

    /// A Verilog module that passes the oscillator on, to simulate in the PLL's place.
    pub fn pll_stand_in(&self) -> String {
        self.pll.stand_in()
    }

    /// The board's top, ready for synthesis.
    pub fn job(&self) -> Job {
        let mesh = self.config.station.ape.map(|ape| format!(" {}", ape.mesh)).unwrap_or_default();
        let Self { board, profile, config, .. } = self;
        let is_huge = fit::uses_spram(&config.station, board.chip.family);
        let style = if is_huge { RamStyle::Huge } else { RamStyle::Any };
        let (mut pads, pins) =
            (Pads::around(self.design(&board.leds, style, self.pace(), "core")), self.pins());
        if !is_placed("button", &pins) {
            pads.release_button();
        }
        if config.cable {
            pads.add_header();
        }
        if let Some(sdram) = config.station.sdram {
            pads.add_sdram(sdram.chip, &pins, self.pll.phases());
        }
        let lacks_sdram = profile.cluster.station.sdram.is_some() && config.station.sdram.is_none();
        let lack = if lacks_sdram { ", without SDRAM" } else { "" };
        Job {
            title: format!("Profile {}{mesh} of {}{lack}", profile.name, board.name),
            board: Some(board.name.clone()),
            loader: Some(board.loader.clone()),
            chip: board.chip.clone(),
            design: pads.finish(TOP),
            constraints: Some(pins),
            nodes: self.config.nodes(),
            clock_mhz: f64::from(self.config.station.clock_hz) / 1e6,
            seed: self.seed(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_may_be_placed_otherwise_gets_the_cautious_clock() {
        let usual = Choices::default;
        for (board, choices, expected) in [
            ("ulx3s-85f", Choices { seed: Some(2), ..usual() }, Some(90)),
            ("ulx3s-85f", Choices { mesh: Some(Mesh::SINGLE), ..usual() }, Some(90)),
            ("ulx3s-85f", Choices { constraints: Some(String::new()), ..usual() }, Some(90)),
            ("ulx3s-85f", Choices { seed: Some(2), clock_mhz: Some(100.0), ..usual() }, None),
            ("icebreaker", Choices { seed: Some(2), ..usual() }, None),
        ] {
            let plan = Plan::new(Board::named(board).unwrap(), &choices).unwrap();
            let slower = plan.cautious(&mut Tools::new(""), &mut |_, _| panic!("no tool matters"));
            let hz = slower.unwrap().map(|it| it.config.station.clock_hz);
            assert_eq!(hz, expected.map(|mhz| mhz * 1_000_000), "{choices:?}");
        }
    }
}
