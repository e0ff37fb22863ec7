//! Net-out: takes an operation word from the host, and tries until it has been carried out.

mod attempts;
mod back_off;
mod orders;
mod queue;
mod registers;
mod status;

use rust_hdl::prelude::*;
use troop_spec::net::PORTS;

pub(super) use self::attempts::Attempt;
use self::{
    attempts::{Attempts, Leg, Progress},
    queue::{Arrivals, Queue},
    registers::Registers,
};
use super::{Fifo, LinkStart, words::Settings};
use crate::wishbone::Responder;

/// Net-out with its FIFO. Of an address it looks at the low ten bits, and answers in one clock.
#[derive(LogicBlock, Default)]
pub struct NetOut {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Acts as ABORT does. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The host's bus.
    pub wb: Responder,
    /// The links into the network.
    pub ports: [LinkStart; PORTS],
    /// The error line.
    pub error: Signal<Out, Bit>,
    /// It takes no order but ABORT.
    pub busy: Signal<Out, Bit>,
    /// For net-in.
    pub settings: Settings<Out>,
    /// The last attempt, for a log.
    pub latest: Attempt<Out>,
    registers: Registers,
    fifo: Fifo,
    attempts: Attempts,
    queue: Queue,
}

impl Logic for NetOut {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, registers, fifo, attempts, queue);
        Responder::link(&mut self.wb, &mut self.registers.wb);
        self.registers.reset.next = self.reset.val();
        Progress::join(&mut self.attempts.progress, &mut self.registers.progress);
        Leg::join(&mut self.registers.leg, &mut self.attempts.leg);
        Settings::join(&mut self.registers.settings, &mut self.attempts.settings);
        Settings::join(&mut self.registers.settings, &mut self.settings);
        self.attempts.stages.next = self.registers.stages.val();
        self.attempts.retries.next = self.registers.retries.val();
        Attempt::join(&mut self.attempts.latest, &mut self.latest);
        self.error.next = self.registers.error.val();
        self.busy.next = self.attempts.progress.busy.val();
        for i in 0..2 {
            LinkStart::link(&mut self.ports[i], &mut self.attempts.ports[i]);
        }

        self.fifo.reset.next = self.registers.empty_fifo.val();
        self.fifo.write.next = self.registers.push.val();
        self.fifo.write_data.next = self.wb.dat_w.val();
        self.fifo.read.next = self.attempts.take.val();
        self.fifo.retransmit.next = self.attempts.rewind.val();
        self.attempts.word.next = self.fifo.read_data.val();
        self.registers.fifo_count.next = self.fifo.count.val();
        self.registers.fifo_half_full.next = self.fifo.half_full.val();
        self.registers.fifo_full.next = self.fifo.full.val();

        Arrivals::join(&mut self.attempts.arrivals, &mut self.queue.arrivals);
        self.queue.pop.next = self.registers.pop.val();
        self.queue.peek.next = self.registers.peek.val();
        self.queue.index.next = self.wb.adr.val().get_bits::<9>(0);
        self.registers.queued.next = self.queue.word.val();
        self.registers.waiting.next = self.queue.waiting.val();
    }
}
