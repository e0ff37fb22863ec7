//! An SDRAM on a simulated design's pins: the pads' registers, the PLL's phase, the board's delays and
//! faults, and the chip.

mod cells;
mod chip;
mod faults;
mod rules;

use troop_hdl::emit::Port;
use troop_spec::sdram::{ALL_BANKS, Chip, Command, MAX_BEATS};

pub use self::{
    chip::{SdramChip, SdramInputs},
    faults::SdramFault,
    rules::Violation,
};
use crate::{Result, library::Instance};

/// The data sheets' worst, in nanoseconds: tIS and tIH, about an edge that takes a command; tAC and
/// tOH, from one edge to its beat and from the next to that beat's end.
const SETUP: f64 = 1.5;
const HOLD: f64 = 1.0;
const ACCESS: f64 = 5.4;
const OUTPUT_HOLD: f64 = 2.5;
/// How long a pad's register needs a steady level, on each side of its edge.
const APERTURE: f64 = 0.25;

/// The members of `troop_hdl::sdram::Pins`, in the order in which [`Sdram`] takes them apart.
const PINS: [&str; 9] =
    ["command", "bank", "address", "drive", "written", "sampled", "step", "phases", "brief"];
const BUILT_FOR: [&str; 4] = ["data_bits", "row_bits", "column_bits", "hertz"];

/// One chip and its wiring, which a [`Simulator`](crate::Simulator) has found pins for. Set it up
/// before the first clock.
///
/// Start-up's test is brief unless [`test_whole`](Self::test_whole) is called: the beats that it
/// visits hold noise at power-up, and the others the zeros that the whole test would leave.
pub struct Sdram {
    pins: [usize; PINS.len()],
    shape: Chip,
    chip: SdramChip,
    period: f64,
    round_trip: f64,
    skew: f64,
    brief: bool,
    faults: Vec<SdramFault>,
    phases: u32,
    phase: u32,
    stepping: bool,
    /// The chip's edge comes as the commands change.
    blurred: bool,
    /// The edges from the one that sends a beat to the one that samples it, if any does so cleanly.
    lag: Option<usize>,
    before: SdramInputs,
    /// What the chip has sent at its last edges, and the pads' input registers.
    sent: [Option<u32>; 8],
    sampled: u32,
    edges: usize,
}

impl Sdram {
    /// One for each set of pins among `ports`.
    pub(crate) fn attach(ports: &[Port], instance: &mut Instance) -> Vec<Self> {
        let stems = ports.iter().filter_map(|port| port.name.strip_suffix(BUILT_FOR[2]));
        let found = stems.filter_map(|stem| {
            let find = |name| ports.iter().position(|it| it.name.strip_prefix(stem) == Some(name));
            let pins: Vec<_> = PINS.into_iter().map(find).collect::<Option<_>>()?;
            let [data, row, column, hertz] =
                BUILT_FOR.map(|name| find(name).map(|port| instance.get(port, 0) as u32));
            let shape = Chip { data_bits: data?, row_bits: row?, column_bits: column? };
            Some(Self::new(pins.try_into().ok()?, shape, hertz?))
        });
        found.collect()
    }

    fn new(pins: [usize; PINS.len()], shape: Chip, hertz: u32) -> Self {
        Self {
            pins,
            shape,
            chip: SdramChip::new(shape, hertz),
            period: 1e9 / f64::from(hertz),
            round_trip: 4.0,
            skew: 0.0,
            brief: true,
            faults: Vec::new(),
            // An ECP5 steps by an eighth of the period of its VCO, at about 600 MHz.
            phases: 8 * (600e6 / f64::from(hertz)).round() as u32,
            phase: 0,
            stepping: false,
            blurred: false,
            lag: None,
            before: SdramInputs::NOP,
            sent: [None; 8],
            sampled: 0,
            edges: 0,
        }
    }

    /// Sets the nanoseconds from the pads' registers to the chip and back, which are 4 at first, and
    /// those by which the chip's clock is slower on its way than the commands. It may be called at any time.
    pub fn set_delays(&mut self, round_trip_ns: f64, skew_ns: f64) {
        (self.round_trip, self.skew) = (round_trip_ns, skew_ns);
        self.align();
    }

    /// Has start-up test and clear every beat, as on a board. That takes six clocks a beat, and all
    /// of them hold noise at power-up.
    pub fn test_whole(&mut self) {
        self.brief = false;
    }

    /// Plants a fault, at any time. The design is no longer blamed for the rules that it breaks.
    pub fn plant(&mut self, fault: SdramFault) -> Result<()> {
        fault.check(self.shape)?;
        self.faults.push(fault);
        Ok(())
    }

    /// The chip's shape.
    pub fn shape(&self) -> Chip {
        self.shape
    }

    /// The beat with this address, to look at or to flip bits of.
    pub fn beat(&mut self, address: u32) -> &mut u32 {
        self.chip.cells.beat(self.shape.place(address), self.chip.rules.now)
    }

    /// The first rule that the design broke.
    pub fn violation(&self) -> Option<&Violation> {
        self.chip.violation().filter(|_| self.faults.is_empty())
    }

    fn power_up(&mut self, design: &mut Instance) {
        let [.., phases, brief] = self.pins;
        design.set(phases, 0, self.phases.into());
        design.set(brief, 0, self.brief.into());
        self.phase = self.phases / 2;
        self.align();
        if self.brief {
            self.chip.cells.cleared = true;
            let powers = (MAX_BEATS.ilog2()..self.shape.address_bits()).map(|bit| 1 << bit);
            for address in powers.chain([0]).flat_map(|first| first..first + MAX_BEATS) {
                *self.beat(address) = self.chip.cells.noise.beat() & self.shape.data_mask();
            }
        }
    }

    /// Works out what the phase means for commands and for beats.
    fn align(&mut self) {
        let Self { period, round_trip, skew, .. } = *self;
        let edge = f64::from(self.phase) / f64::from(self.phases) * period;
        let edge = (edge + skew).rem_euclid(period);
        self.blurred = edge < SETUP || edge > period - HOLD;
        let back = edge + round_trip;
        let eye = back + ACCESS + APERTURE..=back + period + OUTPUT_HOLD - APERTURE;
        self.lag = (1..self.sent.len()).find(|&lag| eye.contains(&(lag as f64 * period)));
    }

    /// Does what the pads and the chip do at the design's next edge.
    #[inline]
    pub(crate) fn before_edge(&mut self, design: &mut Instance) {
        if self.edges == 0 {
            self.power_up(design);
        }
        let [command, bank, address, drive, written, sampled, step, ..] = self.pins;
        design.set(sampled, 0, self.sampled.into());
        let get = |pin| design.get(pin, 0) as u32;
        if std::mem::replace(&mut self.stepping, get(step) == 1) && !self.stepping {
            self.phase = (self.phase + 1) % self.phases;
            self.align();
        }

        let mut inputs = SdramInputs {
            command: Command::from_code(get(command)).unwrap_or(Command::Nop),
            bank: get(bank),
            address: get(address),
            data: (get(drive) == 1).then(|| get(written)),
        };
        let before = std::mem::replace(&mut self.before, inputs);
        if self.blurred {
            self.check_blur(before, inputs);
        }
        for &fault in &self.faults {
            inputs = fault.outward(inputs);
            if let SdramFault::Cell(address, bit) = fault {
                *self.chip.cells.beat(self.shape.place(address), self.chip.rules.now) |= 1 << bit;
            }
        }
        self.sent[self.edges % 8] = self.chip.edge(inputs).filter(|_| !self.blurred);

        let arrived = self.lag.and_then(|lag| self.sent[self.edges.wrapping_sub(lag) % 8]);
        let beat = arrived.unwrap_or_else(|| self.chip.cells.noise.beat());
        self.sampled = self.faults.iter().rev().fold(beat, |beat, fault| fault.inward(beat));
        self.edges += 1;
    }

    /// Each line may be taken from either of two clocks. That is harmless only if every mixture is
    /// NOP, or a READ that leaves the row open; and what it reads is anyone's guess.
    fn check_blur(&mut self, before: SdramInputs, after: SdramInputs) {
        let is_quiet = |it: SdramInputs| it.command == Command::Nop && it.data.is_none();
        let is_safe = |it: SdramInputs| {
            (is_quiet(it) || it.command == Command::Read) && it.address & ALL_BANKS == 0
        };
        let is_harmless = (is_quiet(before) && is_quiet(after))
            || (is_safe(before) && is_safe(after) && before.bank == after.bank);
        if !is_harmless {
            let [before, after] = [before, after].map(|it| it.command.name());
            let deed = format_args!("the clock rose as {before} changed to {after}");
            self.chip.rules.broken("tIS or tIH", deed);
        }
    }
}
