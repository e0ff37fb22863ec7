//! Carries one leg through as many attempts as it takes.
//!
//! ```text
//!  idle ─┬─ launching ─ sending ─ listening ─ receiving ─┬─ idle
//!  open ─┘      │                     │           │      ├─ open, if the answer turns again
//!               └────── resting ──────┴───────────┘      └─ closing ─ idle, if it is the last
//! ```
//!
//! Every attempt at a leg bears the same sequence number, by which net-in knows a repeat. A later leg
//! of a dialogue is first tried on the circuit that is open, and after that on new ones.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::net_out::{Phase, state},
    net::{Kind, PORTS},
};

use super::{
    back_off::BackOff,
    queue::Arrivals,
    status::{Outcomes, StatusCollector},
};
use crate::{
    net::{
        LinkStart, Symbol,
        link::Marks,
        receive_register::{ReceiveRegister, Received},
        receiver::Receiver,
        sender::Sender,
        timeout::Timeout,
        watchdog::{Quiet, Watchdog},
        words::{Count, Header, KindCode, Settings},
    },
    parts::{ADDRESS_BITS, Pack, Ram, Stage, bundle, code},
};

code! {
    /// A signal that can be compared with a [`Phase`].
    PhaseCode: Phase in state::PHASE
}

bundle! {
    /// What the host asks for.
    pub struct Leg {
        /// One clock each.
        start: Bit,
        abort: Bit,
        kind: KindCode,
        /// The words to take from the FIFO.
        words: Count,
        /// These three count only in a launch.
        destination: Bits<8>,
        len: Bits<8>,
        with_status: Bit,
    }
}

bundle! {
    /// What the host can learn.
    pub struct Progress {
        phase: PhaseCode,
        busy: Bit,
        attempts: Bits<9>,
        status: Bits<32>,
        ack: Bit,
        clocks: Bits<32>,
        /// One clock each.
        unreachable: Bit,
        timed_out: Bit,
    }
}

bundle! {
    /// The last attempt. `troop wave` finds these in a waveform by their names.
    pub struct Attempt {
        /// It has just ended; high for one clock. The rest hold until the next does.
        ended: Bit,
        /// Its status word.
        status: Bits<32>,
        /// The kind of its frame.
        kind: KindCode,
        /// The stages that net-out was set for.
        stages: Bits<3>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Attempts {
    pub clock: Signal<In, Clock>,
    pub settings: Settings<In>,
    pub stages: Signal<In, Bits<3>>,
    pub retries: Signal<In, Bits<8>>,
    pub leg: Leg<In>,
    pub progress: Progress<Out>,
    /// These three are the FIFO's `read_data`, `read` and `retransmit`.
    pub word: Signal<In, Bits<32>>,
    pub take: Signal<Out, Bit>,
    pub rewind: Signal<Out, Bit>,
    pub arrivals: Arrivals<Out>,
    pub latest: Attempt<Out>,
    pub ports: [LinkStart; PORTS],
    marks: Marks,
    is: Outcomes,
    header: Pack<Header>,
    sender: Sender,
    rx: ReceiveRegister,
    receiver: Receiver,
    collector: StatusCollector,
    back_off: BackOff,
    host_timeout: Timeout,
    /// The number of the leg in hand, or of the next, for each destination.
    sequences: Ram<Bits<4>, 256>,
    phase: DFF<PhaseCode>,
    current: Stage<Leg>,
    port: DFF<Bit>,
    /// There is no circuit yet.
    opening: DFF<Bit>,
    tried: DFF<Bits<9>>,
    /// The clocks since a sign of life; or while closing, since that began.
    quiet: DFF<Quiet>,
    watchdog: Watchdog,
    ack: DFF<Bit>,
    clocks: DFF<Bits<32>>,
    attempt: Stage<Attempt>,
    spoken: [DFF<Symbol>; PORTS],
    speech: Signal<Local, Symbol>,
    route: Signal<Local, Bits<8>>,
    /// The reply is intact, and to this very leg.
    fitting: Signal<Local, Bit>,
    ends: Signal<Local, Bit>,
    succeeds: Signal<Local, Bit>,
    net_in: Signal<Local, Bits<2>>,
}

impl Logic for Attempts {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, sender, rx, receiver, collector, back_off, host_timeout, sequences);
        clock!(self, clock, current, attempt);
        dff_setup!(self, clock, phase, port, opening, tried, quiet, ack, clocks);
        Leg::join(&mut self.current.q, &mut self.current.d);
        if self.leg.start.val() {
            self.current.d.kind.next = self.leg.kind.val();
            self.current.d.words.next = self.leg.words.val();
            if self.phase.q.val() == Phase::Idle {
                self.current.d.destination.next = self.leg.destination.val();
                self.current.d.len.next = self.leg.len.val();
                self.current.d.with_status.next = self.leg.with_status.val();
            }
        }

        // Out. Each stage rotates a route two bits to the left.
        self.sequences.read_address.next =
            bit_cast::<ADDRESS_BITS, 8>(self.current.d.destination.val());
        self.header.field.destination.next = self.current.q.destination.val();
        self.header.field.source.next = self.settings.number.val();
        self.header.field.kind.next = self.current.q.kind.val();
        self.header.field.sequence.next = self.sequences.read_data.val();
        self.header.field.len.next = self.current.q.len.val();
        self.route.next = (((bit_cast::<16, 8>(self.current.q.destination.val()) << 8)
            | bit_cast::<16, 8>(self.current.q.destination.val()))
            >> (bit_cast::<4, 3>(self.stages.val()) << 1))
            .get_bits::<8>(0);
        self.sender.frame.start.next = self.phase.q.val() == Phase::Launching;
        self.sender.frame.header.next = self.header.word.val();
        self.sender.frame.route.next = self.current.q.destination.val();
        if self.opening.q.val() {
            self.sender.frame.route.next = self.route.val();
        }
        self.sender.frame.words.next = self.current.q.words.val();
        self.sender.frame.turns.next = self.current.q.kind.val() != Kind::Post;
        self.sender.cancel.next = self.leg.abort.val();
        self.sender.dummy_cycles.next = self.settings.dummy_cycles.val();
        self.sender.word.next = self.word.val();
        self.take.next = self.sender.take.val();
        self.rewind.next = self.phase.q.val() != Phase::Sending;

        self.speech.next = self.sender.symbol.val();
        if self.opening.q.val() {
            self.speech.next = self.marks.idle.val();
        } else if self.phase.q.val() == Phase::Launching {
            self.speech.next = self.marks.start.val();
        } else if self.phase.q.val() == Phase::Closing {
            self.speech.next = self.marks.done.val();
        }
        self.rx.symbol.next = self.marks.idle.val();
        for i in 0..2 {
            self.spoken[i].clock.next = self.clock.val();
            self.spoken[i].d.next = self.marks.idle.val();
            if self.port.q.val() == (i == 1) {
                self.spoken[i].d.next = self.speech.val();
                self.rx.symbol.next = self.ports[i].backward.val();
            }
            self.ports[i].forward.next = self.spoken[i].q.val();
        }

        // Back.
        Received::join(&mut self.rx.received, &mut self.receiver.received);
        Received::join(&mut self.rx.received, &mut self.collector.received);
        self.receiver.listen.next = self.phase.q.val() == Phase::Receiving;
        self.receiver.dummy_cycles.next = self.settings.dummy_cycles.val();
        self.watchdog.dummy_cycles.next = self.settings.dummy_cycles.val();
        self.watchdog.clocks.next = self.quiet.q.val();
        self.collector.clear.next = self.phase.q.val() == Phase::Launching;
        self.collector.listening.next = self.phase.q.val() == Phase::Listening;
        self.collector.opening.next = self.opening.q.val();
        self.collector.route.next = self.route.val();
        self.collector.stages.next = self.stages.val();
        self.collector.sent.next = self.sender.symbol.val();
        self.host_timeout.waiting.next =
            (self.phase.q.val() == Phase::Listening) | (self.phase.q.val() == Phase::Open);
        self.host_timeout.power.next = self.settings.patience.val();
        self.fitting.next = self.receiver.intact.val()
            & (self.receiver.header.destination.val() == self.settings.number.val())
            & (self.receiver.header.source.val() == self.current.q.destination.val())
            & (self.receiver.header.sequence.val() == self.sequences.read_data.val());

        // How the attempt ends.
        self.ends.next = false;
        self.net_in.next = self.is.silent.val();
        if self.phase.q.val() == Phase::Listening {
            if self.collector.complete.val() & self.rx.received.busy.val() {
                self.net_in.next = self.is.blocked.val();
            } else if self.collector.complete.val() & self.rx.received.corrupt.val() {
                self.net_in.next = self.is.corrupt.val();
            }
            self.ends.next = (self.net_in.val() != self.is.silent.val())
                | self.collector.blocked.val()
                | self.watchdog.expired.val()
                | self.host_timeout.expired.val();
        } else if self.phase.q.val() == Phase::Receiving {
            self.ends.next = self.receiver.ended.val();
            self.net_in.next = self.is.corrupt.val();
            if self.fitting.val() {
                self.net_in.next = self.is.ok.val();
            }
        }
        self.succeeds.next = self.ends.val() & (self.net_in.val() == self.is.ok.val());
        self.progress.timed_out.next = self.host_timeout.expired.val()
            & self.host_timeout.waiting.val()
            & !self.leg.start.val();
        self.progress.unreachable.next = self.ends.val()
            & !self.succeeds.val()
            & !self.progress.timed_out.val()
            & (self.tried.q.val() == bit_cast::<9, 8>(self.retries.val()));
        self.collector.source.next = self.settings.number.val();
        self.collector.destination.next = self.current.q.destination.val();
        self.collector.port.next = self.port.q.val();
        self.collector.net_in.next = self.net_in.val();
        self.back_off.seed.next = self.settings.number.val();
        self.back_off.clear.next = self.leg.start.val();
        self.back_off.failed.next = self.ends.val();
        self.back_off.crowded.next =
            self.collector.blocked.val() | (self.net_in.val() == self.is.blocked.val());

        // The next phase.
        self.quiet.d.next = self.quiet.q.val() + 1;
        if self.rx.received.hold.val() & (self.phase.q.val() != Phase::Closing) {
            self.quiet.d.next = 0.into();
        }
        if self.leg.abort.val() | self.progress.timed_out.val() {
            if self.phase.q.val() != Phase::Idle {
                self.phase.d.next = Phase::Closing.into();
            }
        } else if self.leg.start.val() {
            self.phase.d.next = Phase::Launching.into();
        } else if self.succeeds.val() & (self.receiver.header.kind.val() == Kind::Answer) {
            self.phase.d.next = Phase::Open.into();
        } else if self.succeeds.val() & (self.receiver.header.kind.val() == Kind::LastAnswer) {
            self.phase.d.next = Phase::Closing.into();
        } else if self.succeeds.val() | self.progress.unreachable.val() {
            self.phase.d.next = Phase::Idle.into();
        } else if self.ends.val() {
            self.phase.d.next = Phase::Resting.into();
        } else if self.phase.q.val() == Phase::Launching {
            self.phase.d.next = Phase::Sending.into();
        } else if self.sender.finished.val() & (self.current.q.kind.val() == Kind::Post) {
            self.phase.d.next = Phase::Idle.into();
        } else if self.sender.finished.val() {
            self.phase.d.next = Phase::Listening.into();
        } else if (self.phase.q.val() == Phase::Listening) & self.rx.received.start.val() {
            self.phase.d.next = Phase::Receiving.into();
        } else if (self.phase.q.val() == Phase::Resting) & self.back_off.rested.val() {
            self.phase.d.next = Phase::Launching.into();
        } else if (self.phase.q.val() == Phase::Closing) & (self.quiet.q.val() == 3) {
            self.phase.d.next = Phase::Idle.into();
        }
        if self.phase.d.val() != self.phase.q.val() {
            self.quiet.d.next = 0.into();
        }
        if (self.phase.d.val() == Phase::Idle) | (self.phase.d.val() == Phase::Resting) {
            self.opening.d.next = true;
        } else if self.phase.d.val() == Phase::Sending {
            self.opening.d.next = false;
        }
        if self.phase.q.val() == Phase::Idle {
            self.opening.d.next = true;
            self.port.d.next = self.back_off.coin.val();
        } else if (self.phase.q.val() == Phase::Resting) & self.back_off.rested.val() {
            self.port.d.next = !self.port.q.val();
        }

        // What is left of it.
        self.progress.busy.next =
            (self.phase.q.val() != Phase::Idle) & (self.phase.q.val() != Phase::Open);
        self.sequences.write.next = self.progress.busy.val()
            & ((self.phase.d.val() == Phase::Idle) | (self.phase.d.val() == Phase::Open))
            & (self.current.q.kind.val() != Kind::Post);
        self.sequences.write_address.next =
            bit_cast::<ADDRESS_BITS, 8>(self.current.q.destination.val());
        self.sequences.write_data.next = self.sequences.read_data.val() + 1;

        Attempt::join(&mut self.attempt.q, &mut self.attempt.d);
        self.attempt.d.ended.next = self.ends.val();
        if self.progress.busy.val() {
            self.clocks.d.next = self.clocks.q.val() + 1;
        }
        if self.ends.val() {
            self.attempt.d.status.next = self.collector.status.val();
            self.attempt.d.kind.next = self.current.q.kind.val();
            self.attempt.d.stages.next = self.stages.val();
            self.tried.d.next = self.tried.q.val() + 1;
            self.ack.d.next =
                self.succeeds.val() & (self.receiver.header.kind.val() != Kind::Refused);
        }
        if self.leg.start.val() {
            self.tried.d.next = 0.into();
            self.clocks.d.next = 0.into();
            self.ack.d.next = false;
        }
        Attempt::join(&mut self.attempt.q, &mut self.latest);
        self.progress.phase.next = self.phase.q.val();
        self.progress.attempts.next = self.tried.q.val();
        self.progress.status.next = self.attempt.q.status.val();
        self.progress.ack.next = self.ack.q.val();
        self.progress.clocks.next = self.clocks.q.val();

        self.arrivals.clear.next = self.leg.start.val() | self.leg.abort.val();
        self.arrivals.with_status.next = self.current.q.with_status.val();
        self.arrivals.of_reply.next = self.receiver.body.valid.val();
        self.arrivals.ends.next = self.ends.val();
        self.arrivals.word.next = self.receiver.body.word.val();
        self.arrivals.place.next = self.receiver.body.length.val();
        if self.ends.val() {
            self.arrivals.word.next = self.collector.status.val();
            if !self.succeeds.val() {
                self.arrivals.place.next = 0.into();
            }
        }
    }
}
