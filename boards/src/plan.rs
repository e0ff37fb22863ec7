//! From a board and the user's choices to a design.

use troop_hdl::{
    Pace, RamStyle,
    emit::{Design, emit},
};
use troop_spec::{
    ClusterConfig, Mesh, StationConfig, ecc,
    isa::{LANE_BITS, LANES},
    line,
};

use crate::{
    Area, Board, Error, Family, Profile, Result,
    memories::memories,
    pads::Pads,
    pll::Pll,
    synth::{Job, Progress, Tools, check_fit},
    top::Top,
};

/// With fewer, the clock's steps would take most of the margin that a receiver has.
const LEAST_CLOCKS_PER_BIT: u32 = 6;

/// The words that an iCE40's four single-port RAMs hold.
const SPRAM_WORDS: u32 = 32_768;
/// The most station memory that a network interface leaves room for in an iCE40's block RAM.
const SPARE_WORDS: u32 = 512;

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
    /// The pins, as the text of an `.lpf` or `.pcf` file.
    pub constraints: Option<String>,
    /// nextpnr's seed.
    pub seed: Option<u32>,
}

/// One design for one board.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    /// The board.
    pub board: &'static Board,
    /// The profile that it started from.
    pub profile: &'static Profile,
    /// What it holds, with the clock that the PLL really gives.
    pub config: ClusterConfig,
    /// The rate of its serial line.
    pub baud: u32,
    pll: Pll,
    choices: Choices,
}

impl Plan {
    /// Refuses at once what cannot be built, or clearly cannot fit.
    pub fn new(board: &'static Board, choices: &Choices) -> Result<Self> {
        let profile = board.profile(choices.profile.as_deref())?;
        let wish_mhz = choices.clock_mhz.unwrap_or(profile.clock_mhz);
        let mut pll = Pll::nearest(board.chip.family, board.oscillator_mhz, wish_mhz)?;
        let usual = profile.cluster.station;
        let (ape, sdram) = memories(profile, choices, pll.hz())?;
        pll.has_late_clock = sdram.is_some();
        let station = StationConfig {
            ape,
            sdram,
            memory_words: choices.station_words.unwrap_or(usual.memory_words),
            clock_hz: pll.hz(),
            ..usual
        };
        let config = ClusterConfig { station, ..profile.cluster };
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
        let plan = Self { board, profile, config, baud, pll, choices: choices.clone() };
        if plan.ram_style() == RamStyle::Huge && station.memory_words > SPRAM_WORDS {
            let why = format!("the chip has room for {SPRAM_WORDS} words of station memory");
            return Err(Error::Design(why));
        }
        check_fit(&plan.least_area(), &board.chip)?;
        Ok(plan)
    }

    /// The same design at the profile's [cautious clock](Profile::cautious_mhz), if no clock was chosen
    /// and `tools` may place it otherwise than when it met the faster one.
    pub fn cautious(&self, tools: &mut Tools, progress: Progress) -> Result<Option<Self>> {
        let &Profile { clock_mhz, cautious_mhz, .. } = self.profile;
        if self.choices.clock_mhz.is_some()
            || cautious_mhz >= clock_mhz
            || self.is_usual() && tools.are_pinned(self.board.chip.family, progress)?
        {
            return Ok(None);
        }
        let slower = Choices { clock_mhz: Some(cautious_mhz), ..self.choices.clone() };
        Self::new(self.board, &slower).map(Some)
    }

    /// Whether it is its profile as that stands, and so has been placed before.
    fn is_usual(&self) -> bool {
        let usual = Choices { profile: Some(self.profile.name.into()), ..Choices::default() };
        let placed = |it: &Self| (it.config, it.baud, it.seed());
        self.choices.constraints.is_none()
            && Self::new(self.board, &usual).is_ok_and(|it| placed(&it) == placed(self))
    }

    fn seed(&self) -> u32 {
        self.choices.seed.unwrap_or(self.profile.seed)
    }

    /// The times of the real serial line.
    pub fn pace(&self) -> Pace {
        let hz = f64::from(self.config.station.clock_hz);
        Pace { bit: hz / f64::from(self.baud), silence: (hz * line::SILENCE.as_secs_f64()) as u32 }
    }

    fn design(&self, style: RamStyle, pace: Pace, top: &str) -> Design {
        emit(Top::new(self.board, &self.config, style, self.pll, pace), top)
    }

    /// The board's top with its line at `pace`, and a stand-in for the PLL. Its clock is `oscillator`.
    /// It has no pads, but the signals of [`troop_hdl::Header`] and [`troop_hdl::sdram::Pins`].
    pub fn simulation(&self, pace: Pace) -> Design {
        let mut design = self.design(RamStyle::Any, pace, TOP);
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
        let design = |top| self.design(self.ram_style(), self.pace(), top);
        let Self { board, profile, config, .. } = self;
        let wiring = config.station.sdram.and(board.sdram);
        let mut usual_pins = board.constraints.to_owned();
        let design = if config.cable || wiring.is_some() {
            let mut pads = Pads::around(design("core"));
            if config.cable {
                pads.add_header();
                usual_pins += board.header_constraints;
            }
            if let Some(wiring) = wiring {
                pads.add_sdram(&wiring, self.pll.phases());
                usual_pins += wiring.constraints;
            }
            pads.finish(TOP)
        } else {
            design(TOP)
        };
        let lacks_sdram = profile.cluster.station.sdram.is_some() && wiring.is_none();
        let lack = if lacks_sdram { ", without SDRAM" } else { "" };
        Job {
            title: format!("Profile {}{mesh} of {}{lack}", profile.name, board.name),
            board: Some(self.board.name),
            chip: self.board.chip,
            design,
            constraints: Some(self.choices.constraints.clone().unwrap_or(usual_pins)),
            nodes: self.config.nodes(),
            clock_mhz: f64::from(self.config.station.clock_hz) / 1e6,
            seed: self.seed(),
        }
    }

    /// The cells of its station memory.
    fn ram_style(&self) -> RamStyle {
        let StationConfig { net, memory_words, .. } = self.config.station;
        let is_crowded = net.is_some() && memory_words > SPARE_WORDS;
        if self.board.chip.family == Family::Ice40 && is_crowded {
            RamStyle::Huge
        } else {
            RamStyle::Any
        }
    }

    /// Less than the design can come to, so that the hopeless are refused before any tool runs.
    fn least_area(&self) -> Area {
        let block = self.board.chip.family.bram_bits();
        // A small memory may go into tables instead.
        let blocks = |words: u32, width: usize| match u64::from(words) * width as u64 {
            bits if bits < block / 2 => 0,
            bits => bits.div_ceil(block),
        };
        let (station, stations) = (self.config.station, u64::from(self.config.stations));
        let (nodes, read_ports) = (u64::from(station.nodes()), 4);
        let memory =
            if self.ram_style() == RamStyle::Any { blocks(station.memory_words, 32) } else { 0 };
        let core = station.ape.map_or(0, |ape| {
            let ape = station.sdram.map_or(ape, |sdram| sdram.caches.on_chip(&ape));
            nodes * (blocks(ape.node_words, 32 + ecc::CHECK_BITS) + read_ports)
                + blocks(ape.program_words, LANES * LANE_BITS)
                + blocks(ape.data_words, 32)
        });
        let nodes = stations * nodes;
        Area {
            bram: stations * (memory + core),
            dsp: 4 * nodes,
            lut4: 2000 * nodes,
            ..Area::default()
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
