//! Starting up. A station that has not come pulls no line, so no barrier would wait for it.
//!
//! Call the barrier lines A, B and C. Those who have come wait in the *lobby*, holding A low. The *door*
//! is open while B, C and the data line are all high. A newcomer *knocks* by pulling A too, and looks
//! again: if the door is still open, nobody can pass A without it, so it is in. If not, it lets A go,
//! which has only delayed the others.
//!
//! It then starts a *roll call*, with one turn of the three barriers for each station:
//!
//! ```text
//!  barrier     A                         B    C
//!  data line   low if it is my turn;     kept low, to keep the door shut,
//!              sampled once A has passed       unless this turn is the last
//! ```
//!
//! The first turn that nobody answers sends all back to the lobby. Nothing here depends on timing.
//!
//! Stations that differ in the group's size would end the roll call at different turns. So it opens with two
//! turns for each bit of the size, one answered by those with a 1 there and one by those with a 0. Any
//! difference makes every station hear an answer in a turn that is not its own.

use troop_spec::wapers::{BARRIER_LINES, DATA_LINE, after};

use super::{port::PortDriver, toggle};
use crate::{Error, MAX_PROCESSES, Result, call::processes, variable};

const A: u32 = BARRIER_LINES[0];
const B: u32 = BARRIER_LINES[1];
const C: u32 = BARRIER_LINES[2];
const DOOR: u32 = B | C | DATA_LINE;
const SIZE_TURNS: usize = 2 * MAX_PROCESSES.ilog2() as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stage {
    Outside,
    Knocking,
    /// At this barrier of the turn.
    At(u32),
    Sampling,
    Lobby,
    Joined,
}

/// What a station does after it has set its lines.
enum Look {
    /// Waits until these lines have these levels.
    Until(u32, u32),
    /// Sees whether the door is open.
    Door,
    /// Sees whether the data line is high.
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Rendezvous {
    iproc: usize,
    nproc: usize,
    stage: Stage,
    turn: usize,
    answered: bool,
    /// Another station has another size.
    differs: bool,
}

impl Rendezvous {
    fn new(iproc: usize, nproc: usize) -> Self {
        Self { iproc, nproc, stage: Stage::Outside, turn: 0, answered: false, differs: false }
    }

    fn goes_on(&self) -> bool {
        self.answered && self.turn + 1 < SIZE_TURNS + if self.differs { 0 } else { self.nproc }
    }

    fn answers(&self) -> bool {
        match self.turn.checked_sub(SIZE_TURNS) {
            Some(process) => process == self.iproc,
            None => (self.nproc - 1) >> (self.turn / 2) & 1 == self.turn % 2,
        }
    }

    fn pulls(&self) -> u32 {
        let data = |low: bool| if low { DATA_LINE } else { 0 };
        match self.stage {
            Stage::Outside => 0,
            Stage::Knocking | Stage::Lobby | Stage::Joined => A,
            Stage::At(C) => A | data(self.goes_on()),
            Stage::At(line) => after(line) | data(self.answers()),
            Stage::Sampling => B | data(self.answers()),
        }
    }

    fn look(&self) -> Option<Look> {
        Some(match self.stage {
            Stage::Outside => Look::Until(DOOR, DOOR),
            Stage::Knocking => Look::Door,
            Stage::At(line) => Look::Until(line, line),
            Stage::Sampling => Look::Data,
            Stage::Lobby => Look::Until(B, 0),
            Stage::Joined => return None,
        })
    }

    /// `high` is what the look has found.
    fn advance(&mut self, high: bool) {
        (self.stage, self.turn) = match self.stage {
            Stage::Outside => (Stage::Knocking, 0),
            Stage::Knocking if !high => (Stage::Outside, 0),
            Stage::Knocking | Stage::Lobby => (Stage::At(A), 0),
            Stage::At(A) => (Stage::Sampling, self.turn),
            Stage::Sampling => {
                self.answered = !high || self.turn < SIZE_TURNS;
                self.differs |= !high && self.turn < SIZE_TURNS && !self.answers();
                (Stage::At(B), self.turn)
            }
            Stage::At(B) => (Stage::At(C), self.turn),
            Stage::At(_) if self.goes_on() => (Stage::At(A), self.turn + 1),
            Stage::At(_) if !self.answered => (Stage::Lobby, self.turn),
            Stage::At(_) | Stage::Joined => (Stage::Joined, self.turn),
        };
    }

    fn missing(&self) -> String {
        match self.stage {
            Stage::Lobby => processes([self.turn - SIZE_TURNS]),
            _ => "a line that stays low: is the cable sound, and has every process started?".into(),
        }
    }
}

/// Returns once all have come, with the next barrier's line held.
pub fn join(port: &mut PortDriver, iproc: usize, nproc: usize) -> Result<()> {
    let (mut rendezvous, mut pulled) = (Rendezvous::new(iproc, nproc), None);
    while let Some(look) = rendezvous.look() {
        if pulled.replace(rendezvous.pulls()) != pulled {
            port.pull(rendezvous.pulls(), false)?;
        }
        let high = match look {
            Look::Until(lines, levels) => {
                port.await_lines(lines, levels, || rendezvous.missing()).map(|()| true)?
            }
            // The first reading may have entered the synchronisers before the knock.
            Look::Door => port.lines()? & port.lines()? & DOOR == DOOR,
            Look::Data => toggle::sample(port)?,
        };
        rendezvous.advance(high);
    }
    if rendezvous.differs {
        port.pull(0, false)?;
        let name = variable::NPROC;
        return Err(Error::Fault(format!(
            "process {iproc} had {name}={nproc}, but another on the wire had not"
        )));
    }
    port.held = A;
    Ok(())
}

#[cfg(test)]
mod tests;
