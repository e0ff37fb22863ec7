//! Boards' tops under Verilator, reached only through their pins, each behind a pseudo-terminal.
//!
//! The simulated clocks bear no relation to the wall's, yet a bridge must see silence just when its
//! host has kept [`SILENCE`](troop_spec::line::SILENCE). So after the line's last bit the clock stops
//! short of the bridge's silence until the wall has had its own. From then on it runs only while a
//! program does. Boards on one cable must run together, so there a glitch keeps a bridge awake instead.

mod board;
mod terminal;
mod uart;

use std::{
    io,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use troop_hdl::Pace;
use troop_sim::{Clash, Clocks, Wire, Wiring};

pub use self::{board::Board, terminal::Terminal};

/// The line of a served board: as fast as a bridge can go, and soon silent.
pub const PACE: Pace = Pace { bit: 4.0, silence: 8192 };

/// The clock edges between looks at the terminals.
const SLICE: u32 = 256;
/// How often an idle server looks whether it is to stop.
const NAP: Duration = Duration::from_millis(200);
/// How far the boards' oscillators are from true: a hundred times worse than crystals.
const SPREAD: f64 = 0.005;

/// Carries each board's line to and from its terminal until `stop` is set, with their headers cabled
/// together, and tells `clashed` of each moment at which two drivers disagree.
pub fn serve(
    boards: &mut [(&mut Board, &Terminal)],
    wiring: &Wiring,
    stop: &AtomicBool,
    mut clashed: impl FnMut(Clash),
) -> io::Result<()> {
    let mut clocks = Clocks::new(boards.iter().map(|(board, _)| board.clock_hz.into()), SPREAD);
    let (mut wire, in_company) = (Wire::new(boards.len(), wiring), boards.len() > 1);
    let has_work = |boards: &[(&mut Board, _)]| boards.iter().any(|(board, _)| board.has_work());
    while !stop.load(Ordering::Relaxed) {
        if !has_work(boards) {
            let idle = boards.iter().filter_map(|(board, _)| board.until_silence()).min();
            Terminal::await_any(boards.iter().map(|(_, terminal)| *terminal), idle.unwrap_or(NAP))?;
        }
        boards.iter_mut().try_for_each(|(board, terminal)| board.listen(terminal))?;
        for _ in 0..if has_work(boards) { SLICE } else { 0 } {
            let (time, at) = clocks.edge();
            boards[at].0.tick(&mut wire, time, at, in_company);
        }
        boards.iter_mut().try_for_each(|(board, terminal)| board.reply(terminal))?;
        wire.take_clashes().into_iter().for_each(&mut clashed);
    }
    Ok(())
}
