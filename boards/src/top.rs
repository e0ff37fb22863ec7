//! What every board has round its station: a PLL, reset, synchronisers, the bridge and LEDs.

use rust_hdl::prelude::*;
use troop_hdl::{Annex, Bridge, Header, LinkStart, Pace, Station, wishbone::Initiator};
use troop_spec::{StationConfig, net::Topology};

use crate::{Board, Led, pll::Pll};

const LED_BITS: usize = Led::Dark as usize + 1;

/// The vendor's PLL. rust-hdl's own simulator sees one that passes the oscillator on.
#[derive(LogicBlock)]
struct Clocking {
    pub oscillator: Signal<In, Clock>,
    pub clock: Signal<Out, Clock>,
    pub locked: Signal<Out, Bit>,
    _pll: Pll,
}

impl Logic for Clocking {
    fn update(&mut self) {
        self.clock.next = self.oscillator.val();
        self.locked.next = true;
    }

    fn connect(&mut self) {
        self.clock.connect();
        self.locked.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Wrapper(Wrapper { code: self._pll.instance(), cores: String::new() })
    }
}

/// Brings a level from outside into the clock's domain, two clocks late. It is low at power-up.
#[derive(LogicBlock, Default)]
struct Synchroniser {
    pub clock: Signal<In, Clock>,
    pub outside: Signal<In, Bit>,
    pub inside: Signal<Out, Bit>,
    settling: DFF<Bit>,
    settled: DFF<Bit>,
}

impl Logic for Synchroniser {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, settling, settled);
        self.settling.d.next = self.outside.val();
        self.settled.d.next = self.settling.q.val();
        self.inside.next = self.settled.q.val();
    }
}

/// A whole FPGA. Its ports are the names in the board's constraints.
#[derive(LogicBlock)]
pub(crate) struct Top {
    pub oscillator: Signal<In, Clock>,
    /// Low resets the station.
    pub button: Signal<In, Bit>,
    pub uart_rx: Signal<In, Bit>,
    pub uart_tx: Signal<Out, Bit>,
    pub led: Vec<Signal<Out, Bit>>,
    pub high: Vec<Signal<Out, Bit>>,
    /// This and `annex` are lists of one or none.
    pub header: Vec<Header>,
    clocking: Clocking,
    clock: Signal<Local, Clock>,
    locked: Synchroniser,
    released: Synchroniser,
    rx: Synchroniser,
    reset: DFF<Bit>,
    bridge: Bridge,
    station: Station,
    annex: Vec<Annex>,
    /// A bit for each [`Led`].
    states: DFF<Bits<LED_BITS>>,
    lit: Signal<Local, Bits<LED_BITS>>,
    /// The bit of `states` that each LED shows.
    shows: Vec<Constant<Bits<LED_BITS>>>,
    active_low: Constant<Bit>,
}

impl Top {
    pub fn new(
        board: &Board,
        network: Option<Topology>,
        config: &StationConfig,
        pll: Pll,
        pace: Pace,
    ) -> Self {
        let pins = |count| (0..count).map(|_| Signal::default()).collect();
        let (oscillator, clock, locked) = Default::default();
        Self {
            oscillator: Signal::default(),
            button: Signal::default(),
            uart_rx: Signal::default(),
            uart_tx: Signal::default(),
            led: pins(board.leds.len()),
            high: pins(board.high_pins),
            header: network.iter().map(|_| Header::default()).collect(),
            clocking: Clocking { oscillator, clock, locked, _pll: pll },
            clock: Signal::default(),
            locked: Synchroniser::default(),
            released: Synchroniser::default(),
            rx: Synchroniser::default(),
            reset: DFF::default(),
            bridge: Bridge::new(pace),
            station: if network.is_some() {
                Station::networked(config)
            } else {
                Station::new(config)
            },
            annex: network.iter().map(|&topology| Annex::new(topology, config)).collect(),
            states: DFF::default(),
            lit: Signal::default(),
            shows: board.leds.iter().map(|&led| Constant::new(bits(1 << led as u32))).collect(),
            active_low: Constant::new(board.leds_active_low),
        }
    }
}

impl Logic for Top {
    #[hdl_gen]
    fn update(&mut self) {
        self.clocking.oscillator.next = self.oscillator.val();
        self.clock.next = self.clocking.clock.val();
        clock!(self, clock, locked, released, rx, reset, bridge, station, states);

        self.locked.outside.next = self.clocking.locked.val();
        self.released.outside.next = self.button.val();
        self.reset.d.next = !(self.locked.inside.val() & self.released.inside.val());
        self.bridge.reset.next = self.reset.q.val();
        self.station.reset.next = self.reset.q.val();

        self.rx.outside.next = self.uart_rx.val();
        self.bridge.rx.next = self.rx.inside.val();
        self.uart_tx.next = self.bridge.tx.val();
        Initiator::join(&mut self.bridge.wb, &mut self.station.wb);
        for i in 0..self.annex.len() {
            self.annex[i].clock.next = self.clock.val();
            self.annex[i].reset.next = self.reset.q.val();
            Header::link(&mut self.header[i], &mut self.annex[i].header);
            // It comes between the bridge and the station.
            Initiator::join(&mut self.bridge.wb, &mut self.annex[i].wb);
            Initiator::join(&mut self.annex[i].first, &mut self.station.wb);
            for k in 0..2 {
                LinkStart::join(&mut self.station.net_out[k], &mut self.annex[i].first_out[k]);
                LinkStart::join(&mut self.annex[i].first_in[k], &mut self.station.net_in[k]);
            }
        }

        // In the order of `Led`.
        self.lit.next = 0.into();
        self.lit.next =
            self.lit.val().replace_bit(0, !self.reset.q.val() & !self.station.running.val());
        self.lit.next = self.lit.val().replace_bit(1, self.station.running.val());
        self.lit.next = self.lit.val().replace_bit(2, self.station.faulted.val());
        self.lit.next = self.lit.val().replace_bit(3, self.bridge.traffic.val());
        self.lit.next = self.lit.val().replace_bit(4, self.bridge.damage.val());
        self.states.d.next = self.lit.val();
        for i in 0..self.led.len() {
            self.led[i].next =
                (self.states.q.val() & self.shows[i].val()).any() ^ self.active_low.val();
        }
        for i in 0..self.high.len() {
            self.high[i].next = true;
        }
    }
}
