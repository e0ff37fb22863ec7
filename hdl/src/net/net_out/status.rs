//! Makes an attempt's status word out of the routers' reports.

use rust_hdl::prelude::*;
use troop_spec::net::{MAX_STAGES, Outcome, status_fields};

use crate::{
    net::{Symbol, receive_register::Received, words::Report},
    parts::{Pack, Unpack, constants, layout},
};

layout! {
    /// The status word.
    struct Status {
        outcomes: Bits<10> = status_fields::OUTCOMES,
        source: Bits<8> = status_fields::SOURCE,
        destination: Bits<8> = status_fields::DESTINATION,
        choices: Bits<4> = status_fields::CHOICES,
        port: Bit = status_fields::PORT,
        fail: Bit = status_fields::FAIL,
    }
}

constants! {
    /// The outcomes.
    pub struct Outcomes {
        ok: Bits<2> = Outcome::Ok.code(),
        blocked: Bits<2> = Outcome::Blocked.code(),
        corrupt: Bits<2> = Outcome::Corrupt.code(),
        silent: Bits<2> = Outcome::Silent.code(),
    }
}

const _: () = assert!(MAX_STAGES == 4 && Outcome::Ok.code() == 0);

#[derive(LogicBlock, Default)]
pub struct StatusCollector {
    pub clock: Signal<In, Clock>,
    /// An attempt begins.
    pub clear: Signal<In, Bit>,
    /// It opens a circuit, so its first byte is a route and in no router's checksum.
    pub opening: Signal<In, Bit>,
    /// The route, as it leaves.
    pub route: Signal<In, Bits<8>>,
    pub stages: Signal<In, Bits<3>>,
    pub sent: Signal<In, Symbol>,
    pub listening: Signal<In, Bit>,
    pub received: Received<In>,
    /// Every stage has reported.
    pub complete: Signal<Out, Bit>,
    /// One has said that the circuit goes no further.
    pub blocked: Signal<Out, Bit>,
    /// These four go into `status` as they are.
    pub source: Signal<In, Bits<8>>,
    pub destination: Signal<In, Bits<8>>,
    pub port: Signal<In, Bit>,
    pub net_in: Signal<In, Bits<2>>,
    pub status: Signal<Out, Bits<32>>,
    is: Outcomes,
    report: Unpack<Report>,
    fields: Pack<Status>,
    checksum: DFF<Bits<8>>,
    routing: DFF<Bit>,
    /// The route as the next stage to report has seen it.
    expected: DFF<Bits<8>>,
    /// The bytes of reports so far.
    count: DFF<Bits<4>>,
    /// The outcome that the first byte of a report points to.
    so_far: DFF<Bits<2>>,
    outcomes: [DFF<Bits<2>>; 4],
    choices: DFF<Bits<4>>,
    stopped: DFF<Bit>,
    stage: Signal<Local, Bits<3>>,
    decision: Signal<Local, Bits<2>>,
    outcome: Signal<Local, Bits<2>>,
    all: Signal<Local, Bits<10>>,
}

impl Logic for StatusCollector {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, checksum, routing, expected, count, so_far, choices, stopped);
        self.stage.next = self.count.q.val().get_bits::<3>(1);
        self.complete.next = self.stage.val() == self.stages.val();
        self.blocked.next = self.stopped.q.val();
        self.report.word.next = bit_cast::<32, 8>(self.received.byte.val());

        if self.sent.val().get_bit(8) {
            self.routing.d.next = false;
            if !self.routing.q.val() {
                self.checksum.d.next = ((self.checksum.q.val() << 1)
                    | (self.checksum.q.val() >> 7))
                    ^ self.sent.val().get_bits::<8>(0);
            }
        }

        self.decision.next = self.so_far.q.val();
        if self.received.byte.val() != self.checksum.q.val() {
            self.decision.next = self.is.corrupt.val();
        }
        for i in 0..4 {
            self.outcomes[i].clock.next = self.clock.val();
            self.outcomes[i].d.next = self.outcomes[i].q.val();
        }
        if self.listening.val() & self.received.data.val() & !self.complete.val() {
            self.count.d.next = self.count.q.val() + 1;
            if self.count.q.val().get_bit(0) {
                self.stopped.d.next = self.so_far.q.val() == self.is.blocked.val();
                for i in 0..4 {
                    if self.stage.val().index() == i {
                        self.outcomes[i].d.next = self.decision.val();
                    }
                }
            } else {
                self.expected.d.next = self.expected.q.val() << 2;
                self.choices.d.next = self.choices.q.val()
                    | (bit_cast::<4, 1>(self.report.field.choice.val().into()) << self.stage.val());
                self.so_far.d.next = self.is.ok.val();
                if self.report.field.direction.val() != self.expected.q.val().get_bits::<2>(6) {
                    self.so_far.d.next = self.is.corrupt.val();
                } else if self.report.field.blocked.val() {
                    self.so_far.d.next = self.is.blocked.val();
                }
            }
        }

        if self.clear.val() {
            self.checksum.d.next = 0.into();
            self.routing.d.next = self.opening.val();
            self.expected.d.next = self.route.val();
            self.count.d.next = 0.into();
            self.choices.d.next = 0.into();
            self.stopped.d.next = false;
            for i in 0..4 {
                self.outcomes[i].d.next = self.is.silent.val();
            }
        }

        // An intact reply shows that a bad report was itself what had been damaged.
        self.fields.field.fail.next = self.net_in.val() != self.is.ok.val();
        self.all.next = 0.into();
        for i in 0..4 {
            self.all.next = self.all.val() << 2;
            self.outcome.next = self.outcomes[i].q.val();
            if self.fields.field.fail.val() & (self.stages.val().index() > i) {
                self.all.next = self.all.val() | bit_cast::<10, 2>(self.outcome.val());
            }
        }
        self.all.next = (self.all.val() << 2)
            | ((bit_cast::<10, 2>(self.net_in.val()) << 8)
                >> (bit_cast::<4, 3>(self.stages.val()) << 1));
        self.fields.field.outcomes.next = self.all.val();
        self.fields.field.source.next = self.source.val();
        self.fields.field.destination.next = self.destination.val();
        self.fields.field.choices.next = self.choices.q.val();
        self.fields.field.port.next = self.port.val();
        self.status.next = self.fields.word.val();
    }
}
