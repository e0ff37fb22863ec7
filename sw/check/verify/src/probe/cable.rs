//! Tests a cable, by taking each pin low in turn and seeing which others follow.

use std::fmt;

use troop_bus::{Burst, Bus, Step};
use troop_spec::{
    map::{header::PINS, wapers::*},
    wapers::{FIRST_BUS_PIN, FIRST_RX_PIN, FIRST_TX_PIN, HEADER, mate},
};

use super::Error;

/// Time for the slowest wire to rise: 80 µs at least.
const RISE_CLOCKS: u64 = 8192;

/// What a sound cable has. It prints in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CableReport {
    /// The four WAPERS lines.
    pub lines: bool,
    /// The WAPERS bus.
    pub bus: bool,
    /// The network's four wires.
    pub network: bool,
}

impl fmt::Display for CableReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.lines, "the WAPERS lines"),
            (self.bus, "the bus"),
            (self.network, "the network"),
        ];
        match Vec::from_iter(parts.iter().filter(|it| it.0).map(|it| it.1)) {
            found if found.is_empty() => f.write_str("none: no wire joins them"),
            found => f.write_str(&found.join(", ")),
        }
    }
}

/// Takes one output low, or none. Only for the bus does that drive other pins high.
fn lower(board: &mut dyn Bus, pin: Option<usize>) -> troop_bus::Result<()> {
    let low = pin.map_or(0, |pin| 1_u32 << pin);
    let on_bus = low >> FIRST_BUS_PIN & 0xff;
    board.transfer(&mut [
        Burst::Write(CONTROL.address, Step::Next, &[pulling(low, false)]),
        Burst::Write(DATA.address, Step::Next, &[!on_bus]),
        Burst::Write(CONTROL.address, Step::Next, &[pulling(low, on_bus != 0)]),
        Burst::Write(PINS.address, Step::Next, &[low >> FIRST_TX_PIN]),
    ])?;
    board.wait(STATUS.address, 0, 1, RISE_CLOCKS).map(drop)
}

/// The inputs that are low.
fn low_pins(board: &mut dyn Bus) -> troop_bus::Result<Vec<usize>> {
    let (lines, bus, rx) = (levels(board.get(CONTROL)?), board.get(DATA)?, board.get(PINS)?);
    let high = lines | bus << FIRST_BUS_PIN | 3 << FIRST_TX_PIN | rx << FIRST_RX_PIN;
    Ok((0..HEADER.len()).filter(|pin| high >> pin & 1 == 0).collect())
}

fn names(pins: &[usize]) -> String {
    Vec::from_iter(pins.iter().map(|&pin| HEADER[pin])).join(" and ")
}

/// Lets all of a board's pins go, as they must be on every board of a cable before any is tested.
pub fn quieten(stations: &mut [impl Bus]) -> troop_bus::Result<()> {
    stations.iter_mut().try_for_each(|station| lower(station, None))
}

/// Tests a header by itself, for pins that are stuck or joined.
pub fn test_header(board: &mut dyn Bus) -> Result<(), Error> {
    let mut faults = Vec::new();
    for pin in [None].into_iter().chain((0..FIRST_TX_PIN).map(Some)) {
        lower(board, pin)?;
        let (mut low, own) = (low_pins(board)?, pin.map(|pin| HEADER[pin]));
        let follows = low.extract_if(.., |it| Some(*it) == pin).count() > 0;
        match own {
            None if !low.is_empty() => {
                return Err(Error::Faulty(format!(
                    "{} stays low: it is shorted, or has no pull-up",
                    names(&low)
                )));
            }
            Some(own) if !follows => faults.push(format!("{own} cannot be taken low")),
            Some(own) if !low.is_empty() => {
                faults.push(format!("{own} is joined to {}", names(&low)))
            }
            _ => {}
        }
    }
    lower(board, None)?;
    if faults.is_empty() { Ok(()) } else { Err(Error::Faulty(faults.join("; "))) }
}

/// Tests the cable between two boards, and names each wire that is missing or misplaced.
pub fn test_cable(
    [(first, a), (second, b)]: [(&str, &mut dyn Bus); 2],
) -> Result<CableReport, Error> {
    // Each output, with its board's name, the other's, and the pins that follow it there.
    let mut traces = Vec::new();
    let mut trace = |pins, from: &mut dyn Bus, to: &mut dyn Bus, names: [_; 2]| {
        for pin in pins {
            lower(from, Some(pin))?;
            traces.push((pin, names, low_pins(to)?));
        }
        lower(from, None)
    };
    trace(0..FIRST_RX_PIN, a, b, [first, second])?;
    trace(FIRST_TX_PIN..FIRST_RX_PIN, b, a, [second, first])?;

    let parts = [0..FIRST_BUS_PIN, FIRST_BUS_PIN..FIRST_TX_PIN, FIRST_TX_PIN..FIRST_RX_PIN];
    let [lines, bus, network] = parts
        .clone()
        .map(|part| traces.iter().any(|(pin, _, low)| part.contains(pin) && !low.is_empty()));
    let wanted = |pin| {
        parts
            .iter()
            .zip([lines || bus, bus, network])
            .any(|(part, there)| there && part.contains(pin))
    };
    let faults = traces.iter().filter(|(pin, _, low)| wanted(pin) && *low != [mate(*pin)]).map(
        |(pin, [from, to], low)| {
            let (own, due) = (HEADER[*pin], HEADER[mate(*pin)]);
            match &low[..] {
                [] => format!("the wire from {own} of {from} to {due} of {to} is missing"),
                _ => format!("{own} of {from} leads to {} of {to}, not to {due}", names(low)),
            }
        },
    );
    match Vec::from_iter(faults) {
        faults if faults.is_empty() => Ok(CableReport { lines, bus, network }),
        faults => Err(Error::Faulty(faults.join("; "))),
    }
}
