//! Reports what the SDRAM's start-up found, and after a failure looks for the line that caused it.
//!
//! Two data lines that are swapped carry every beat there and back unchanged, as do two address lines
//! that play the same parts. No test can see that, and it does no harm.

mod address;
mod data;
mod lab;

use std::fmt;

use anyhow::Result;
use troop_bus::{Bus, await_sdram};
use troop_spec::{
    map::sdram::{BAD_ADDRESS, BAD_BITS, EYE, LEAST_LATENCY, Outcome, eye},
    sdram::{Chip, Line, MAX_BEATS, MODE},
};

use self::lab::Lab;

/// The phases at which the chip's beats can be read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Eye {
    /// How far the chip's clock follows the station's, at their middle.
    pub degrees: f64,
    /// Their width, as a part of the period.
    pub width: f64,
    /// The clocks from a READ to its first beat, at the pads.
    pub latency: u32,
}

/// Why an SDRAM does not work.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Defect {
    /// Nothing that is written comes back.
    Silent,
    /// A line keeps one level. Which, only a data line shows.
    Stuck(Line, Option<bool>),
    /// These lines share a level.
    Shorted(Vec<Line>),
    /// A data line is sometimes wrong.
    Unreliable(Line),
    /// The line has the pin of one of these, and the reverse.
    Swapped(Line, Vec<Line>),
    /// The lines are sound, but the pattern came back at too few phases.
    Narrow,
    /// The lines are sound, but these bits were wrong in the 64 beats from this address.
    Cells(u32, u32),
}

impl fmt::Display for Defect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |lines: &[Line], between| {
            Vec::from_iter(lines.iter().map(Line::to_string)).join(between)
        };
        match self {
            Self::Silent => f.write_str(
                "the chip does not answer: look at its supply, CLK, CKE, CS#, RAS#, CAS#, WE# and \
                 DQM, and at A2 and A5 to A8, which set its mode",
            ),
            Self::Stuck(line, None) => write!(f, "{line} is stuck or cut"),
            Self::Stuck(line, Some(true)) => write!(f, "{line} is stuck high"),
            Self::Stuck(line, Some(false)) => write!(f, "{line} is stuck low"),
            Self::Shorted(lines) => write!(f, "{} are shorted", names(lines, " and ")),
            Self::Unreliable(line) => write!(f, "{line} is cut or unreliable"),
            Self::Swapped(line, with) => {
                write!(f, "{line} is swapped with {}", names(with, " or "))
            }
            Self::Narrow => f.write_str(
                "no line is found at fault, but too few phases work: the clock may be too fast, or \
                 one of the first 16 beats bad",
            ),
            Self::Cells(first, bits) => write!(
                f,
                "no line is found at fault, but bits {bits:#x} were wrong in beats {first} to {}",
                first + MAX_BEATS - 1
            ),
        }
    }
}

/// Waits for start-up, and gives the eye that it found; or what is wrong, if it failed.
pub fn survey(bus: &mut impl Bus, chip: Chip) -> Result<Result<Eye, Vec<Defect>>> {
    let outcome = await_sdram(bus)?;
    let found = bus.get(EYE)?;
    let phases = eye::PHASES.get(found);
    if outcome == Outcome::Passed {
        let part = |field: troop_spec::Field| f64::from(field.get(found)) / f64::from(phases);
        let latency = LEAST_LATENCY + eye::DELAY.get(found);
        return Ok(Ok(Eye { degrees: 360.0 * part(eye::PHASE), width: part(eye::WIDTH), latency }));
    }

    let otherwise = match outcome {
        Outcome::NoEye => Defect::Narrow,
        _ => Defect::Cells(bus.get(BAD_ADDRESS)?, bus.get(BAD_BITS)?),
    };
    let mut lab = Lab::new(bus, chip, phases);
    if !lab.tune(MODE)? && address::wake(&mut lab)?.is_none() {
        return Ok(Err(vec![Defect::Silent]));
    }
    for examine in [data::examine, address::stuck_or_shorted, address::swapped] {
        let defects = examine(&mut lab)?;
        if !defects.is_empty() {
            return Ok(Err(defects));
        }
    }
    Ok(Err(vec![otherwise]))
}
