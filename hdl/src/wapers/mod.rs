//! A PC's parallel port on a WAPERS cable, with an engine that runs the protocol by itself.
//! [`troop_spec::wapers`] describes the wire.
//!
//! ```text
//!  wb ─┬─ registers ─┬─ pulls ──────────── lines
//!      └─ engine ────┴─ driver (guard) ── bus
//! ```
//!
//! The engine has no lines of its own. It turns the same latches as the host does, so a station may
//! change between toggling bits and giving orders at any barrier.

mod bus_driver;
mod engine;

use rust_hdl::prelude::*;
use troop_spec::{map::wapers::*, wapers::INVERTED};

use self::{bus_driver::BusDriver, engine::Engine};
use crate::{
    parts::{Pack, Parameter, Stage, bundle, constants, layout},
    wishbone::Responder,
};

bundle! {
    /// What a port does to the wire.
    pub struct Drive {
        /// A bit for each line that it pulls low: the data line, then the three for barriers.
        pulls: Bits<4>,
        /// It drives the bus with `byte`.
        speaks: Bit,
        /// What it puts on the bus.
        byte: Bits<8>,
    }
}

bundle! {
    /// The levels of the wire.
    pub struct Levels {
        /// The four lines, in the order of `pulls`; high is 1.
        lines: Bits<4>,
        /// The eight wires of the bus.
        bus: Bits<8>,
    }
}

constants! {
    /// The registers' numbers, and what some of them hold.
    struct Map {
        data: Bits<11> = BLOCK.number(DATA),
        status: Bits<11> = BLOCK.number(STATUS),
        control: Bits<11> = BLOCK.number(CONTROL),
        map_hash: Bits<11> = BLOCK.number(MAP_HASH),
        state: Bits<11> = BLOCK.number(STATE),
        result: Bits<11> = BLOCK.number(RESULT),
        settle: Bits<11> = BLOCK.number(SETTLE),
        status_value: Bits<32> = STATUS_VALUE,
        hash: Bits<32> = troop_spec::map::hash(),
        inverted: Bits<4> = INVERTED,
    }
}

// `hdl_gen` takes no named constant for a bit's number.
const _: () = assert!(ORDERS.base - BLOCK.base == 4 << 10 && control::RELEASE.offset == 5);

layout! {
    /// `STATE`.
    struct State {
        busy: Bit = state::BUSY,
        flag: Bit = state::FLAG,
        guarded: Bit = state::GUARDED,
        overrun: Bit = state::OVERRUN,
    }
}

/// The port. Of an address it looks at the low eleven bits, and answers in one clock.
#[derive(LogicBlock, Default)]
pub struct Wapers {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Stops the engine, and lets the lines and the bus go. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The host's bus.
    pub wb: Responder,
    /// To the pads, straight from registers.
    pub drive: Drive<Out>,
    /// From the pads, at any moment. They are seen two clocks later.
    pub sense: Levels<In>,
    /// The engine is at work.
    pub busy: Signal<Out, Bit>,
    map: Map,
    first_settle: Parameter<8>,
    seen: Stage<Levels, 2>,
    engine: Engine,
    driver: BusDriver,
    state: Pack<State>,
    pulls: DFF<Bits<4>>,
    /// How `SETTLE` differs from its value at power-up.
    resettled: DFF<Bits<8>>,
    overrun: DFF<Bit>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
    number: Signal<Local, Bits<11>>,
    writes: Signal<Local, Bit>,
    controls: Signal<Local, Bit>,
    settle: Signal<Local, Bits<8>>,
}

impl Wapers {
    /// One for this clock, or for 0 where there is no real one.
    pub fn new(clock_hz: u32) -> Self {
        Self { first_settle: Parameter::new(settle_value(clock_hz).min(255)), ..Self::default() }
    }
}

impl Logic for Wapers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, seen, engine, driver, word, done);
        dff_setup!(self, clock, pulls, resettled, overrun);
        Levels::join(&mut self.sense, &mut self.seen.d);
        self.settle.next = self.first_settle.val() ^ self.resettled.q.val();
        self.number.next = self.wb.adr.val().get_bits::<11>(0);
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        self.writes.next = self.done.d.val() & self.wb.we.val();
        self.controls.next = self.writes.val() & (self.number.val() == self.map.control.val());

        Levels::join(&mut self.seen.q, &mut self.engine.seen);
        self.engine.start.next = self.writes.val() & self.number.val().get_bit(10);
        self.engine.order.next = bit_cast::<32, 11>(self.number.val());
        self.engine.operand.next = self.wb.dat_w.val();
        self.engine.stop.next = self.reset.val() | self.controls.val();
        self.engine.settle.next = self.settle.val();
        self.engine.pulls.next = self.pulls.q.val();
        self.pulls.d.next = self.engine.next_pulls.val();
        self.busy.next = self.engine.busy.val();
        if self.engine.start.val() & self.engine.busy.val() {
            self.overrun.d.next = true;
        }

        self.driver.bus.next = self.seen.q.bus.val();
        self.driver.settle.next = self.settle.val();
        self.driver.rearm.next = self.reset.val();
        self.driver.load.next = self.engine.says.val();
        self.driver.begin.next = self.engine.says.val();
        self.driver.end.next = self.engine.ends.val();
        self.driver.value.next = self.engine.result.val().get_bits::<8>(24);
        if self.writes.val() & (self.number.val() == self.map.data.val()) {
            self.driver.load.next = true;
            self.driver.value.next = self.wb.dat_w.val().get_bits::<8>(0);
        } else if self.writes.val() & (self.number.val() == self.map.settle.val()) {
            self.resettled.d.next = self.first_settle.val() ^ self.wb.dat_w.val().get_bits::<8>(0);
        } else if self.controls.val() {
            self.pulls.d.next = self.wb.dat_w.val().get_bits::<4>(0) ^ !self.map.inverted.val();
            self.driver.rearm.next = self.wb.dat_w.val().get_bit(5);
            self.driver.begin.next = true;
            self.driver.end.next = false;
            self.overrun.d.next = false;
        }
        if self.reset.val() {
            self.pulls.d.next = 0.into();
            self.driver.rearm.next = true;
        }
        self.drive.pulls.next = self.pulls.q.val();
        self.drive.speaks.next = self.driver.speaks.val();
        self.drive.byte.next = self.driver.byte.val();

        self.state.field.busy.next = self.engine.busy.val();
        self.state.field.flag.next = self.engine.flag.val();
        self.state.field.guarded.next = self.driver.guarded.val();
        self.state.field.overrun.next = self.overrun.q.val();
        self.word.d.next = 0.into();
        if self.number.val() == self.map.data.val() {
            self.word.d.next = bit_cast::<32, 8>(self.seen.q.bus.val());
        } else if self.number.val() == self.map.status.val() {
            self.word.d.next = self.map.status_value.val();
        } else if self.number.val() == self.map.control.val() {
            self.word.d.next = bit_cast::<32, 4>(self.seen.q.lines.val() ^ self.map.inverted.val())
                .replace_bit(5, !self.driver.speaks.val());
        } else if self.number.val() == self.map.map_hash.val() {
            self.word.d.next = self.map.hash.val();
        } else if self.number.val() == self.map.state.val() {
            self.word.d.next = self.state.word.val();
        } else if self.number.val() == self.map.result.val() {
            self.word.d.next = self.engine.result.val();
        } else if self.number.val() == self.map.settle.val() {
            self.word.d.next = bit_cast::<32, 8>(self.settle.val());
        }
        self.wb.dat_r.next = self.word.q.val();
        self.wb.ack.next = self.done.q.val();
    }
}
