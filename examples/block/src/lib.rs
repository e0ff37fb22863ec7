//! A block of your own beside a station: a stopwatch, which counts the clocks for which programs run.

use rust_hdl::prelude::*;
use troop_hdl::{
    Station,
    wishbone::{Fork, Initiator, Responder},
};
use troop_spec::{
    StationConfig,
    map::{Access, Register, USER},
};

/// The stopwatch's one register.
pub const CLOCKS: Register = Register {
    name: "clocks",
    address: USER.base,
    access: Access::ReadWrite,
    fields: &[],
    doc: "It counts up in each clock in which a program runs.",
};

#[derive(LogicBlock, Default)]
struct Stopwatch {
    pub clock: Signal<In, Clock>,
    pub wb: Responder,
    pub counts: Signal<In, Bit>,
    clocks: DFF<Bits<32>>,
    done: DFF<Bit>,
}

impl Logic for Stopwatch {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, clocks, done);
        self.done.d.next = self.wb.cyc.val() & self.wb.stb.val() & !self.done.q.val();
        if self.done.d.val() & self.wb.we.val() {
            self.clocks.d.next = self.wb.dat_w.val();
        } else if self.counts.val() {
            self.clocks.d.next = self.clocks.q.val() + 1;
        }
        self.wb.ack.next = self.done.q.val();
        self.wb.dat_r.next = self.clocks.q.val();
    }
}

/// A station and the stopwatch, on one bus.
#[derive(LogicBlock, Default)]
pub struct TimedStation {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// The bus.
    pub wb: Responder,
    fork: Fork,
    station: Station,
    stopwatch: Stopwatch,
}

impl TimedStation {
    /// One whose station has these sizes.
    pub fn new(config: &StationConfig) -> Self {
        Self {
            fork: Fork::new(CLOCKS.address, 1),
            station: Station::new(config),
            ..Self::default()
        }
    }
}

impl Logic for TimedStation {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, station, stopwatch);
        Responder::link(&mut self.wb, &mut self.fork.wb);
        Initiator::join(&mut self.fork.inside, &mut self.stopwatch.wb);
        Initiator::join(&mut self.fork.outside, &mut self.station.wb);
        self.station.reset.next = false;
        self.stopwatch.counts.next = self.station.running.val();
    }
}
