//! The bridge from a serial line to a Wishbone bus. [`troop_spec::line`] describes the protocol.
//!
//! ```text
//!  rx ─ receiver ─ gate ─ queue ─ engine ─ wb
//!                                   │
//!  tx ─────────── transmitter ──────┘
//! ```
//!
//! The *engine* speaks UARTBone. The *gate* lets plain bytes straight through to it, but keeps a
//! frame in the *queue* until it has proved intact, so a damaged request never reaches the bus.

mod crc;
mod engine;
mod gate;
mod queue;

use rust_hdl::prelude::*;

use self::{
    engine::Engine,
    gate::Gate,
    queue::{Filling, Queue},
};
use crate::{
    parts::Parameter,
    uart::{Receiver, Transmitter},
    wishbone::Initiator,
};

/// The timer of silence runs while its top bit is set, and so stops by overflowing.
const TIMER_BITS: usize = 27;
// `hdl_gen` takes no named constant in an expression.
const _: () = assert!(TIMER_BITS - 1 == 26);

/// A serial line's times, counted in clocks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pace {
    /// The length of a bit: 4 or more.
    pub bit: f64,
    /// The length of [`troop_spec::line::SILENCE`]: under 2²⁶.
    pub silence: u32,
}

/// UARTBone with checked frames.
#[derive(LogicBlock, Default)]
pub struct Bridge {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Acts as silence does, and lets a host know by forgetting its claim. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The line from the host, already synchronised to the clock.
    pub rx: Signal<In, Bit>,
    /// The line to the host.
    pub tx: Signal<Out, Bit>,
    /// The bus.
    pub wb: Initiator,
    /// The line is not silent.
    pub traffic: Signal<Out, Bit>,
    /// Something came damaged since it last was.
    pub damage: Signal<Out, Bit>,
    receiver: Receiver,
    gate: Gate,
    queue: Queue,
    engine: Engine,
    transmitter: Transmitter,
    wound: Parameter<TIMER_BITS>,
    stirred: DFF<Bit>,
    timer: DFF<Bits<TIMER_BITS>>,
}

impl Bridge {
    /// Builds one for a line of this pace.
    pub fn new(pace: Pace) -> Self {
        assert!(pace.bit >= 4.0 && (1..1 << (TIMER_BITS - 1)).contains(&pace.silence), "{pace:?}");
        Self {
            receiver: Receiver::new(pace.bit),
            transmitter: Transmitter::new(pace.bit),
            wound: Parameter::new((1 << TIMER_BITS) - pace.silence),
            ..Self::default()
        }
    }
}

impl Logic for Bridge {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, gate, queue, engine, transmitter);
        dff_setup!(self, clock, stirred, timer);
        self.stirred.d.next = self.receiver.busy.val() | self.transmitter.busy.val();
        self.traffic.next = self.timer.q.val().get_bit(26);
        if self.stirred.q.val() {
            self.timer.d.next = self.wound.val();
        } else if self.traffic.val() {
            self.timer.d.next = self.timer.q.val() + 1;
        }

        self.receiver.line.next = self.rx.val();
        self.gate.data.next = self.receiver.data.val();
        self.gate.valid.next = self.receiver.valid.val();
        self.gate.broken.next = self.receiver.broken.val();
        self.gate.silent.next = !self.traffic.val();
        self.gate.reset.next = self.reset.val();
        self.gate.full.next = self.queue.full.val();
        self.gate.lost.next = self.engine.lost.val();
        self.damage.next = self.gate.damage.val();

        Filling::join(&mut self.gate.filling, &mut self.queue.filling);
        self.queue.clear.next = self.gate.restart.val();
        self.queue.take.next = self.engine.take.val();

        self.engine.request.next = self.queue.data.val();
        self.engine.waiting.next = self.queue.valid.val();
        self.engine.restart.next = self.gate.restart.val();
        self.engine.strict.next = self.gate.strict.val();
        self.engine.expected.next = self.gate.expected.val();
        self.engine.taken.next = self.transmitter.taken.val();
        Initiator::link(&mut self.wb, &mut self.engine.wb);

        self.transmitter.data.next = self.engine.reply.val();
        self.transmitter.valid.next = self.engine.replying.val();
        self.tx.next = self.transmitter.line.val();
    }
}
