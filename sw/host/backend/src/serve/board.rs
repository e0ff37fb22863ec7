//! One simulated board, with a serial adapter on its pins.

use std::{
    collections::VecDeque,
    io,
    sync::atomic::AtomicBool,
    time::{Duration, Instant},
};

use troop_boards::Plan;
use troop_hdl::{Pace, emit::Design};
use troop_sim::{Options, Pads, Pin, Sdram, Simulator, Wire, Wiring};
use troop_spec::line::SILENCE;

use super::{Adapter, PACE, SLICE, Terminal, uart::Uart};

/// The most bytes that wait here. More must wait in the terminal, and hold up their writer.
const BACKLOG: usize = 1 << 16;

/// What the host has done.
#[derive(Clone, Copy, PartialEq)]
enum Event {
    Byte(u8),
    Silence,
}

/// A simulated board.
pub struct Board {
    pub(super) clock_hz: u32,
    pub(super) simulator: Simulator,
    rx: Pin,
    tx: Pin,
    button: Option<Pin>,
    /// The LED of [`Led::Ready`](troop_boards::Led::Ready), and the level that lights it.
    ready: (Pin, u64),
    header: Option<Pads>,
    uart: Uart,
    waiting: VecDeque<Event>,
    adapter: Adapter,
    /// When the host last wrote or was written to, unless it has been silent since.
    stirred: Option<Instant>,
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
        let led = plan.ready_led();
        let margin = SLICE + (20.0 * pace.bit) as u32;
        let mut board = Self {
            clock_hz: plan.config.station.clock_hz,
            rx: simulator.pin("uart_rx")?,
            tx: simulator.pin("uart_tx")?,
            button: simulator.pin("button").ok(),
            ready: (simulator.pin(&format!("led_{led}"))?, (!plan.board.leds_active_low).into()),
            header: Pads::of(&simulator, "header_0", "header_0").ok(),
            simulator,
            uart: Uart::new(pace.bit),
            waiting: VecDeque::new(),
            adapter: Adapter::default(),
            stirred: None,
            quiet: u32::MAX,
            silence: [pace.silence.saturating_sub(margin), pace.silence + margin],
        };
        let unplugged = Wire::new(1, &Wiring::default());
        board.header.iter().for_each(|pads| pads.sense(&mut board.simulator, &unplugged, 0, 0));
        board.simulator.poke(board.rx, 1);
        board.press_button();
        Ok(board)
    }

    /// Its SDRAM, if it has one.
    pub fn sdram(&mut self) -> Option<&mut Sdram> {
        self.simulator.sdrams().first_mut()
    }

    /// Presses the reset button and lets it go.
    pub fn press_button(&mut self) {
        for level in [0, 1] {
            self.button.inspect(|&pin| self.simulator.poke(pin, level));
            self.simulator.tick(SLICE.into());
        }
    }

    /// Carries its line to and from `terminal` until `stop` is set.
    pub fn serve(&mut self, terminal: &Terminal, stop: &AtomicBool) -> io::Result<()> {
        super::run(&mut [(self, terminal)], &Wiring::default(), stop, drop)
    }

    /// How long it may be left alone, if the host writes nothing.
    pub(super) fn until_due(&self) -> Option<Duration> {
        self.adapter.until_due().or(self.until_silence())
    }

    /// How long until the host will have been silent, unless it has been.
    fn until_silence(&self) -> Option<Duration> {
        self.stirred.map(|at| SILENCE.saturating_sub(at.elapsed()))
    }

    /// Takes note of what the host has written, or of its silence.
    pub(super) fn listen(&mut self, terminal: &Terminal) -> io::Result<()> {
        if self.waiting.len() < BACKLOG {
            let (mut buffer, overdue) = ([0; 4096], self.until_silence() == Some(Duration::ZERO));
            let bytes = terminal.receive(&mut buffer, Duration::ZERO)?;
            self.waiting.extend(bytes.iter().map(|&byte| Event::Byte(byte)));
            if !bytes.is_empty() {
                self.stirred = Some(Instant::now());
            } else if overdue {
                // At a real line's pace a silence would take minutes, and a host is often kept
                // waiting this long by the simulation itself.
                let is_brief = self.silence[0] < PACE.silence;
                self.waiting.extend(is_brief.then_some(Event::Silence));
                self.stirred = None;
            }
        }
        Ok(())
    }

    pub(super) fn reply(&mut self, terminal: &Terminal) -> io::Result<()> {
        self.simulator.check().map_err(io::Error::other)?;
        if self.adapter.deliver(terminal)? {
            self.stirred = Some(Instant::now());
        }
        Ok(())
    }

    pub(super) fn has_work(&self) -> bool {
        let ([short, past], (led, lit)) = (self.silence, self.ready);
        let running = self.quiet >= past && self.simulator.peek(led) != lit;
        !self.waiting.is_empty() || self.quiet < short || running
    }

    /// One clock, with the header at `tap` of the wire.
    pub(super) fn tick(&mut self, wire: &mut Wire, time: u64, tap: usize, in_company: bool) {
        if in_company
            && self.quiet == self.silence[0]
            && self.stirred.is_some()
            && self.waiting.is_empty()
        {
            self.uart.glitch();
        }
        let (waiting, silent) = (&mut self.waiting, self.quiet >= self.silence[1]);
        let level = self.uart.drive(|| match *waiting.front()? {
            Event::Byte(byte) => waiting.pop_front().and(Some(byte)),
            Event::Silence if silent => waiting.pop_front().and(None),
            Event::Silence => None,
        });
        let simulator = &mut self.simulator;
        simulator.poke(self.rx, level.into());
        self.header.iter().for_each(|pads| pads.sense(simulator, wire, time, tap));
        simulator.tick(1);
        self.header.iter().for_each(|pads| pads.drive(simulator, wire, time, tap));
        if let Some(byte) = self.uart.sense(simulator.peek(self.tx) != 0) {
            self.adapter.receive(byte);
        }
        self.quiet = if self.uart.is_idle() { self.quiet.saturating_add(1) } else { 0 };
    }
}
