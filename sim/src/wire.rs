//! The conductors between simulated ports or boards, in time that belongs to no clock.
//!
//! A conductor follows a driver at once. One that is only let go rises after a while.

use std::{fmt, str::FromStr};

use troop_spec::wapers::{FIRST_BUS_PIN, FIRST_RX_PIN, FIRST_TX_PIN, HEADER, mate};

use crate::Error;

/// A bit for each pin of [`HEADER`].
type Pins = u16;
const PINS: usize = HEADER.len();

/// What the conductors are like.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wiring {
    /// The nanoseconds that a conductor takes to rise.
    pub rise_ns: u32,
    /// How many more the data line takes.
    pub lag_ns: u32,
    /// There is no bus: the paper's first design.
    pub five_wires: bool,
    /// What is wrong at the last station's end.
    pub faults: Vec<WireFault>,
}

impl Default for Wiring {
    /// The full cable, which rises in a few clocks.
    fn default() -> Self {
        Self { rise_ns: 25, lag_ns: 0, five_wires: false, faults: Vec::new() }
    }
}

/// A mistake in a cable. It parses from `cut:PIN` or `swap:PIN,PIN`, with names from [`HEADER`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WireFault {
    /// This pin is joined to nothing.
    Cut(usize),
    /// Each of these has the other's conductor.
    Swap(usize, usize),
}

impl FromStr for WireFault {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let pin = |name: &str| HEADER.iter().position(|it| *it == name.trim());
        let parse = || match text.trim().to_lowercase().split_once(':')? {
            ("cut", name) => pin(name).map(Self::Cut),
            ("swap", names) => {
                names.split_once(',').and_then(|(a, b)| Some(Self::Swap(pin(a)?, pin(b)?)))
            }
            _ => None,
        };
        let usage = || {
            format!(
                "a fault is `cut:PIN` or `swap:PIN,PIN`, and the pins are {}",
                HEADER.join(", ")
            )
        };
        parse().ok_or_else(|| Error::Design(usage()))
    }
}

/// A moment at which two drivers began to disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clash {
    /// When, in picoseconds.
    pub time: u64,
    /// The tap whose change began it.
    pub tap: usize,
    /// Those of its pins that are at odds with another's.
    pub pins: u16,
}

impl fmt::Display for Clash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = (0..PINS).filter(|pin| self.pins >> pin & 1 == 1).map(|pin| HEADER[pin]);
        let (Self { time, tap, .. }, names) = (self, Vec::from_iter(names).join(", "));
        write!(f, "at {:.3} ns, driver {tap} disagreed with another on {names}", *time as f64 / 1e3)
    }
}

#[derive(Clone, Default)]
struct Conductor {
    /// How many pins drive it low, and high.
    drivers: [u32; 2],
    /// When it is high from, if nothing pulls it low.
    risen: u64,
    rise: u64,
}

/// One port's or board's pins.
struct Tap {
    conductors: [usize; PINS],
    /// Those that it drives low, and high.
    driven: [Pins; 2],
}

/// A cable with any number of *taps*. The network's wires run between the first two.
pub struct Wire {
    conductors: Vec<Conductor>,
    taps: Vec<Tap>,
    clashes: Vec<Clash>,
}

impl Wire {
    /// One that nothing drives, and that has risen.
    pub fn new(taps: usize, wiring: &Wiring) -> Self {
        let own = |tap: usize, pin: usize| PINS * (tap + 1) + pin;
        let tap = |tap| {
            let mut conductors = std::array::from_fn(|pin| match (pin, tap) {
                (FIRST_BUS_PIN..FIRST_TX_PIN, _) if wiring.five_wires => own(tap, pin),
                (..FIRST_TX_PIN, _) | (_, 0) => pin,
                (_, 1) => mate(pin),
                _ => own(tap, pin),
            });
            for &fault in wiring.faults.iter().filter(|_| tap + 1 == taps) {
                match fault {
                    WireFault::Cut(pin) => conductors[pin] = own(tap, pin),
                    WireFault::Swap(a, b) => conductors.swap(a, b),
                }
            }
            Tap { conductors, driven: [0; 2] }
        };
        let rise = 1000 * u64::from(wiring.rise_ns);
        let mut conductors = vec![Conductor { rise, ..Conductor::default() }; own(taps, 0)];
        conductors[0].rise += 1000 * u64::from(wiring.lag_ns);
        Self { conductors, taps: (0..taps).map(tap).collect(), clashes: Vec::new() }
    }

    /// From `time`, a tap pulls these lines low, and perhaps drives the bus and the network's outputs.
    pub fn drive(&mut self, time: u64, tap: usize, pulls: u64, byte: Option<u64>, tx: Option<u64>) {
        let field = |value: Option<u64>, first: usize, end: usize, high: bool| {
            let bits = value.map_or(0, |value| if high { value } else { !value });
            (bits << first & ((1 << end) - 1)) as Pins
        };
        let pins = |high| {
            field(byte, FIRST_BUS_PIN, FIRST_TX_PIN, high)
                | field(tx, FIRST_TX_PIN, FIRST_RX_PIN, high)
        };
        let driven = [pins(false) | pulls as Pins, pins(true)];
        let Tap { conductors, driven: before } = &mut self.taps[tap];
        let (changed, mut at_odds) = ((driven[0] ^ before[0]) | (driven[1] ^ before[1]), 0);
        for pin in (0..PINS).filter(|pin| changed >> pin & 1 == 1) {
            let conductor = &mut self.conductors[conductors[pin]];
            let was_low = conductor.drivers[0] > 0;
            for (level, count) in conductor.drivers.iter_mut().enumerate() {
                *count = *count + u32::from(driven[level] >> pin & 1)
                    - u32::from(before[level] >> pin & 1);
            }
            match conductor.drivers {
                [0, 0] if was_low => conductor.risen = time + conductor.rise,
                [_, 0] => {}
                [0, _] => conductor.risen = time,
                _ => at_odds |= 1 << pin,
            }
        }
        *before = driven;
        self.clashes.extend((at_odds != 0).then_some(Clash { time, tap, pins: at_odds }));
    }

    /// The levels at a tap: of the lines, the bus, and the network's inputs. In a clash, low wins.
    pub fn sense(&self, time: u64, tap: usize) -> [u64; 3] {
        let levels = self.taps[tap].conductors.iter().rev().fold(0, |levels, &at| {
            let Conductor { drivers: [low, _], risen, .. } = self.conductors[at];
            levels << 1 | u64::from(low == 0 && time >= risen)
        });
        [levels & 0x0f, levels >> FIRST_BUS_PIN & 0xff, levels >> FIRST_RX_PIN]
    }

    /// The clashes since the last call.
    pub fn take_clashes(&mut self) -> Vec<Clash> {
        std::mem::take(&mut self.clashes)
    }
}
