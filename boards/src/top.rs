//! What every board has round its cluster: a PLL, reset, synchronisers, the bridge and LEDs.

use rust_hdl::prelude::*;
use troop_hdl::{
    Bridge, Cluster, Header, Pace, RamStyle,
    sdram::Pins,
    wishbone::{Decoder, Initiator, Route},
};
use troop_spec::{ClusterConfig, map::header};

use crate::{Led, pll::Pll};

const LED_BITS: usize = Led::Dark as usize + 1;

/// The vendor's PLL. rust-hdl's own simulator sees one that passes the oscillator on.
#[derive(LogicBlock)]
struct Clocking {
    pub oscillator: Signal<In, Clock>,
    pub clock: Signal<Out, Clock>,
    pub locked: Signal<Out, Bit>,
    /// Lists of one, if the PLL has a late clock.
    pub step: Vec<Signal<In, Bit>>,
    pub late: Vec<Signal<Out, Clock>>,
    _pll: Pll,
}

impl Logic for Clocking {
    fn update(&mut self) {
        self.clock.next = self.oscillator.val();
        self.locked.next = true;
        self.late.iter_mut().for_each(|late| late.next = self.oscillator.val());
    }

    fn connect(&mut self) {
        self.clock.connect();
        self.locked.connect();
        self.late.iter_mut().for_each(|late| late.connect());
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

/// The pins of a board that only show or hold a level.
pub(crate) struct Fittings<'a> {
    pub leds: &'a [Led],
    pub leds_active_low: bool,
    pub high_pins: usize,
}

/// A whole FPGA. Its ports are the names in the board's constraints.
#[derive(LogicBlock)]
pub(crate) struct Top {
    pub oscillator: Signal<In, Clock>,
    /// Low resets the stations.
    pub button: Signal<In, Bit>,
    pub uart_rx: Signal<In, Bit>,
    pub uart_tx: Signal<Out, Bit>,
    pub led: Vec<Signal<Out, Bit>>,
    pub high: Vec<Signal<Out, Bit>>,
    /// These four are lists of one or none.
    pub header: Vec<Header>,
    pub sdram: Vec<Pins>,
    /// The clock of the SDRAM's pads, and the one that they send it.
    pub pad_clock: Vec<Signal<Out, Clock>>,
    pub late_clock: Vec<Signal<Out, Clock>>,
    clocking: Clocking,
    clock: Signal<Local, Clock>,
    locked: Synchroniser,
    released: Synchroniser,
    rx: Synchroniser,
    reset: DFF<Bit>,
    bridge: Bridge,
    decoder: Decoder,
    cluster: Cluster,
    /// A bit for each [`Led`].
    signs: DFF<Bits<LED_BITS>>,
    lit: Signal<Local, Bits<LED_BITS>>,
    /// The bit of `signs` that each LED shows.
    shows: Vec<Constant<Bits<LED_BITS>>>,
    active_low: Constant<Bit>,
}

/// The decoder's ports: the header's registers if there is one, and each station after the first.
/// The first answers for whatever else is asked.
fn routes(config: &ClusterConfig) -> Vec<Vec<Route>> {
    let route = |number, to| Route {
        base: header::on_board(number, to),
        words: header::stride(to) / 4,
        to,
    };
    let shared = (0..config.stations).map(|number| route(number, header::BLOCK.base));
    let shared = shared.map(|route| Route { words: header::WORDS, ..route }).collect();
    let stations = (1..config.stations).map(|number| header::DEVICES.map(|to| route(number, to)));
    config.cable.then_some(shared).into_iter().chain(stations.map(Vec::from)).collect()
}

fn optional<T: Default>(is_there: bool) -> Vec<T> {
    Vec::from_iter(is_there.then(T::default))
}

impl Top {
    pub fn new(
        board: &Fittings,
        config: &ClusterConfig,
        style: RamStyle,
        pll: Pll,
        pace: Pace,
    ) -> Self {
        let pins = |count| (0..count).map(|_| Signal::default()).collect();
        let (oscillator, clock, locked) = Default::default();
        let has_sdram = config.station.sdram.is_some();
        let (step, late) = (optional(has_sdram), optional(has_sdram));
        Self {
            oscillator: Signal::default(),
            button: Signal::default(),
            uart_rx: Signal::default(),
            uart_tx: Signal::default(),
            led: pins(board.leds.len()),
            high: pins(board.high_pins),
            header: optional(config.cable),
            sdram: optional(has_sdram),
            pad_clock: optional(has_sdram),
            late_clock: optional(has_sdram),
            clocking: Clocking { oscillator, clock, locked, step, late, _pll: pll },
            clock: Signal::default(),
            locked: Synchroniser::default(),
            released: Synchroniser::default(),
            rx: Synchroniser::default(),
            reset: DFF::default(),
            bridge: Bridge::new(pace),
            decoder: Decoder::new(&routes(config)),
            cluster: Cluster::on_board(config, style),
            signs: DFF::default(),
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
        clock!(self, clock, locked, released, rx, reset, bridge, cluster, signs);

        self.locked.outside.next = self.clocking.locked.val();
        self.released.outside.next = self.button.val();
        self.reset.d.next = !(self.locked.inside.val() & self.released.inside.val());
        self.bridge.reset.next = self.reset.q.val();
        self.cluster.panel[0].reset.next = self.reset.q.val();
        self.cluster.faults.dead.next = 0.into();
        self.cluster.faults.noise.next = 0.into();
        self.cluster.faults.seed.next = 0.into();

        self.rx.outside.next = self.uart_rx.val();
        self.bridge.rx.next = self.rx.inside.val();
        self.uart_tx.next = self.bridge.tx.val();
        Initiator::join(&mut self.bridge.wb, &mut self.decoder.wb);
        Initiator::join(&mut self.decoder.rest, &mut self.cluster.wb[0]);
        for h in 0..self.header.len() {
            Header::link(&mut self.header[h], &mut self.cluster.header[h]);
            Initiator::join(&mut self.decoder.ports[0], &mut self.cluster.header_wb[h]);
            for i in 1..self.cluster.wb.len() {
                Initiator::join(&mut self.decoder.ports[i], &mut self.cluster.wb[i]);
            }
        }

        for s in 0..self.sdram.len() {
            Pins::link(&mut self.sdram[s], &mut self.cluster.sdram[s]);
            self.clocking.step[s].next = self.sdram[s].step.val();
            self.pad_clock[s].next = self.clock.val();
            self.late_clock[s].next = self.clocking.late[s].val();
        }

        // In the order of `Led`.
        self.lit.next = 0.into();
        self.lit.next = self
            .lit
            .val()
            .replace_bit(0, !self.reset.q.val() & !self.cluster.panel[0].running.val());
        self.lit.next = self.lit.val().replace_bit(1, self.cluster.panel[0].running.val());
        self.lit.next = self.lit.val().replace_bit(2, self.cluster.panel[0].faulted.val());
        self.lit.next = self.lit.val().replace_bit(3, self.bridge.traffic.val());
        self.lit.next = self.lit.val().replace_bit(4, self.bridge.damage.val());
        self.signs.d.next = self.lit.val();
        for i in 0..self.led.len() {
            self.led[i].next =
                (self.signs.q.val() & self.shows[i].val()).any() ^ self.active_low.val();
        }
        for i in 0..self.high.len() {
            self.high[i].next = true;
        }
    }
}
