//! A board's top under Verilator, reached only through its pins, behind a pseudo-terminal.
//!
//! The simulated clock bears no relation to the wall's, yet a bridge must see silence just when its
//! host has kept [`SILENCE`]. So after the line's last bit the clock stops short of the bridge's
//! silence until the wall has had its own. From then on it runs only while a program does.

mod terminal;
mod uart;

use std::{
    collections::VecDeque,
    io,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use troop_boards::{Lamp, Plan};
use troop_hdl::{Pace, emit::Design};
use troop_sim::{Options, Pin, Simulator};
use troop_spec::line::SILENCE;

pub use self::terminal::Terminal;
use self::uart::Uart;

/// The line of a served board: as fast as a bridge can go, and soon silent.
pub const PACE: Pace = Pace { bit: 4.0, silence: 8192 };

/// The clocks between looks at the terminal.
const SLICE: u32 = 256;
/// How often an idle server looks whether it is to stop.
const NAP: Duration = Duration::from_millis(200);
/// The most bytes that wait here. More must wait in the terminal, and hold up their writer.
const BACKLOG: usize = 1 << 16;

/// What the host has done.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Byte(u8),
    Silence,
}

/// A simulated board with a serial adapter on its pins.
pub struct Board {
    simulator: Simulator,
    rx: Pin,
    tx: Pin,
    button: Pin,
    /// The LED of [`Lamp::Ready`], and the level that lights it.
    ready: (Pin, u64),
    uart: Uart,
    waiting: VecDeque<Event>,
    /// The clocks since the line's last bit.
    quiet: u32,
    /// The clocks that are safely short of the bridge's silence, and safely past it.
    silence: [u32; 2],
}

impl Board {
    /// Powers up the top of `plan`, with its line at [`PACE`].
    pub fn new(plan: &Plan, options: &Options) -> troop_sim::Result<Self> {
        Self::of_design(&plan.simulation(PACE), plan, PACE, options)
    }

    /// Powers up another form of that top, such as its netlist, with an adapter that keeps `pace`.
    pub fn of_design(
        design: &Design,
        plan: &Plan,
        pace: Pace,
        options: &Options,
    ) -> troop_sim::Result<Self> {
        let mut simulator = Simulator::new(design, options)?;
        simulator.use_clock("oscillator")?;
        let led = plan.board.leds.iter().position(|&lamp| lamp == Lamp::Ready).unwrap_or(0);
        let margin = SLICE + (20.0 * pace.bit) as u32;
        let mut board = Self {
            rx: simulator.pin("uart_rx")?,
            tx: simulator.pin("uart_tx")?,
            button: simulator.pin("button")?,
            ready: (simulator.pin(&format!("led_{led}"))?, (!plan.board.leds_active_low).into()),
            simulator,
            uart: Uart::new(pace.bit),
            waiting: VecDeque::new(),
            quiet: u32::MAX,
            silence: [pace.silence.saturating_sub(margin), pace.silence + margin],
        };
        board.simulator.poke(board.rx, 1);
        board.press_button();
        Ok(board)
    }

    /// Presses the reset button and lets it go.
    pub fn press_button(&mut self) {
        for level in [0, 1] {
            self.simulator.poke(self.button, level);
            self.simulator.tick(SLICE.into());
        }
    }

    /// Carries the line to and from `terminal` until `stop` is set.
    pub fn serve(&mut self, terminal: &Terminal, stop: &AtomicBool) -> io::Result<()> {
        let (mut buffer, mut replies) = ([0; 4096], Vec::new());
        // When the host last wrote or was written to, unless it has been silent since.
        let mut stirred: Option<Instant> = None;
        while !stop.load(Ordering::Relaxed) {
            let (now, due) = (Instant::now(), stirred.map(|at| at + SILENCE));
            let idle = due.map_or(NAP, |due| due.saturating_duration_since(now));
            if self.waiting.len() < BACKLOG {
                let patience = if self.has_work() { Duration::ZERO } else { idle };
                let bytes = terminal.receive(&mut buffer, patience)?;
                self.waiting.extend(bytes.iter().map(|&byte| Event::Byte(byte)));
                if !bytes.is_empty() {
                    stirred = Some(Instant::now());
                } else if due.is_some_and(|due| now >= due) {
                    self.waiting.push_back(Event::Silence);
                    stirred = None;
                }
            }
            if self.has_work() {
                self.run_slice(&mut replies);
            }
            if !replies.is_empty() {
                terminal.send(&replies)?;
                replies.clear();
                stirred = Some(Instant::now());
            }
        }
        Ok(())
    }

    fn has_work(&self) -> bool {
        let ([short, past], (led, lit)) = (self.silence, self.ready);
        let running = self.quiet >= past && self.simulator.peek(led) != lit;
        !self.waiting.is_empty() || self.quiet < short || running
    }

    fn run_slice(&mut self, replies: &mut Vec<u8>) {
        for _ in 0..SLICE {
            let (waiting, silent) = (&mut self.waiting, self.quiet >= self.silence[1]);
            let level = self.uart.drive(|| match *waiting.front()? {
                Event::Byte(byte) => waiting.pop_front().and(Some(byte)),
                Event::Silence if silent => waiting.pop_front().and(None),
                Event::Silence => None,
            });
            self.simulator.poke(self.rx, level.into());
            self.simulator.tick(1);
            replies.extend(self.uart.sense(self.simulator.peek(self.tx) != 0));
            self.quiet = if self.uart.is_idle() { self.quiet.saturating_add(1) } else { 0 };
        }
    }
}
