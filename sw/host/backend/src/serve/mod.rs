//! Boards' tops under Verilator, reached only through their pins, each behind a pseudo-terminal.
//!
//! The simulated clocks bear no relation to the wall's, yet a bridge must see silence just when its
//! host has kept [`SILENCE`](troop_spec::line::SILENCE). So after the line's last bit the clock stops
//! short of the bridge's silence until the wall has had its own. From then on it runs only while a
//! program does. Boards on one cable must run together, so there a glitch keeps a bridge awake instead.

mod adapter;
mod board;
mod terminal;
mod uart;

use std::{
    io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use troop_boards::Plan;
use troop_hdl::Pace;
use troop_sim::{Clash, Clocks, Options, SdramFault, Simulator, Wire, Wiring};

pub use self::{adapter::Adapter, board::Board, terminal::Terminal};
use crate::Error;

/// The line of a served board: as fast as a bridge can go, and soon silent.
pub const PACE: Pace = Pace { bit: 4.0, silence: 8192 };

/// The clock edges between looks at the terminals.
const SLICE: u32 = 256;
/// How often an idle server looks whether it is to stop.
const NAP: Duration = Duration::from_millis(200);
/// How far the boards' oscillators are from true: a hundred times worse than crystals.
const SPREAD: f64 = 0.005;

/// What is round the boards.
#[derive(Clone, Debug, Default)]
pub struct Bench {
    /// The cable between their headers.
    pub wiring: Wiring,
    /// What is wrong with the last board's SDRAM.
    pub sdram_faults: Vec<SdramFault>,
    /// Where to record one waveform of them all.
    pub vcd: Option<PathBuf>,
}

/// Serves each of `plans` at its link, until the flag that `stop` gives is set. That is asked for only once
/// the boards are built, so that a signal can still end a long build.
pub fn serve(
    plans: &[Plan],
    links: &[PathBuf],
    Bench { wiring, sdram_faults, vcd }: &Bench,
    notify: fn(&str),
    stop: impl FnOnce() -> io::Result<Arc<AtomicBool>>,
) -> Result<(), Error> {
    let open = |link: &PathBuf| Terminal::new(link).map_err(|it| Error::Link(link.clone(), it));
    let terminals: Vec<_> = links.iter().map(open).collect::<Result<_, _>>()?;
    let mut options = Options::notifying(notify);
    options.waves = vcd.is_some();
    let power_up = |plan| Board::new(plan, &options);
    let mut boards: Vec<_> = plans.iter().map(power_up).collect::<Result<_, _>>()?;
    if let Some(sdram) = boards.last_mut().and_then(Board::sdram) {
        sdram_faults.iter().try_for_each(|&fault| sdram.plant(fault))?;
    }
    if let Some(path) = vcd {
        let parts = boards
            .iter_mut()
            .zip(0..)
            .map(|(it, at)| (&mut it.simulator, format!("board_{at}"), it.clock_hz));
        Simulator::record_together(parts.collect(), path)?;
    }

    let (stop, mut clashes) = (stop()?, 0);
    for ((plan, link), terminal) in plans.iter().zip(links).zip(&terminals) {
        let device = terminal.publish().map_err(|it| Error::Link(link.clone(), it))?.display();
        let (board, link) = (&plan.board.name, link.display());
        notify(&format!("serving a simulated {board} at {link} ({device})"));
    }
    let clashed = |clash: Clash| {
        clashes += 1;
        notify(&clash.to_string());
    };
    let mut served = Vec::from_iter(boards.iter_mut().zip(&terminals));
    run(&mut served, wiring, &stop, clashed).map_err(Error::Serving)?;
    if clashes == 0 { Ok(()) } else { Err(Error::Clashes(clashes)) }
}

/// Carries each board's line to and from its terminal until `stop` is set, with their headers cabled
/// together, and tells `clashed` of each moment at which two drivers disagree.
fn run(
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
            let idle = boards.iter().filter_map(|(board, _)| board.until_due()).min();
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
