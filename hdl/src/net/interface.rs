//! A station's network interface: net-out and net-in, and the two registers that they share.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::{self, EVENTS, MAP_HASH, events},
    net::PORTS,
};

use super::{Access, LinkEnd, LinkStart, NetIn, NetOut, words::Settings};
use crate::{
    parts::{ADDRESS_BITS, Pack, Parameter, constants, layout},
    wishbone::{Responder, Span},
};

constants! {
    /// The shared registers.
    struct Shared {
        hash: Bits<32> = net::hash(),
        hash_at: Bits<30> = MAP_HASH.address / 4,
        events_at: Bits<30> = EVENTS.address / 4,
    }
}

layout! {
    /// `EVENTS`.
    struct Events {
        ready: Bit = events::READY,
        mail: Bit = events::MAIL,
        either: Bit = events::EITHER,
    }
}

#[derive(LogicBlock, Default)]
pub struct Interface {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub outgoing: [LinkStart; PORTS],
    pub incoming: [LinkEnd; PORTS],
    /// These four are net-out's and net-in's.
    pub error: Signal<Out, Bit>,
    pub busy: Signal<Out, Bit>,
    pub memory: Access<Out>,
    pub memory_answer: Signal<In, Bits<32>>,
    shared: Shared,
    memory_words: Parameter<ADDRESS_BITS>,
    net_out: NetOut,
    net_in: NetIn,
    /// Net-out's registers, net-in's, its mail, and net-out's queue.
    spans: [Span; 4],
    events: Pack<Events>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
    asks: Signal<Local, Bit>,
    for_net_in: Signal<Local, Bit>,
}

impl Interface {
    pub fn new(memory_words: u32) -> Self {
        let spans = [
            Span::new(net::net_out::BLOCK.base, 16),
            Span::new(net::net_in::BLOCK.base, 8),
            Span::new(net::net_in::MAIL.base, net::net_in::MAIL.words),
            Span::new(net::net_out::NO_QUEUE.base, net::net_out::NO_QUEUE.words),
        ];
        Self { memory_words: Parameter::new(memory_words), spans, ..Self::default() }
    }
}

impl Logic for Interface {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, net_out, net_in, word, done);
        self.net_out.reset.next = self.reset.val();
        self.net_in.reset.next = self.reset.val();
        Settings::join(&mut self.net_out.settings, &mut self.net_in.settings);
        self.error.next = self.net_out.error.val();
        self.busy.next = self.net_out.busy.val();
        Access::join(&mut self.net_in.memory, &mut self.memory);
        self.net_in.memory_answer.next = self.memory_answer.val();
        self.net_in.memory_words.next = self.memory_words.val();
        for i in 0..2 {
            LinkStart::link(&mut self.outgoing[i], &mut self.net_out.ports[i]);
            LinkEnd::link(&mut self.incoming[i], &mut self.net_in.ports[i]);
        }

        for i in 0..4 {
            self.spans[i].address.next = self.wb.adr.val();
        }
        self.asks.next = self.wb.cyc.val() & self.wb.stb.val();
        self.for_net_in.next = self.spans[1].hit.val() | self.spans[2].hit.val();
        self.net_out.wb.cyc.next = self.asks.val();
        self.net_out.wb.stb.next = self.spans[0].hit.val() | self.spans[3].hit.val();
        self.net_out.wb.we.next = self.wb.we.val();
        self.net_out.wb.adr.next = self.wb.adr.val();
        self.net_out.wb.dat_w.next = self.wb.dat_w.val();
        self.net_in.wb.cyc.next = self.asks.val();
        self.net_in.wb.stb.next = self.for_net_in.val();
        self.net_in.wb.we.next = self.wb.we.val();
        self.net_in.wb.adr.next = self.wb.adr.val();
        self.net_in.wb.dat_w.next = self.wb.dat_w.val();

        self.events.field.ready.next = !self.net_out.busy.val();
        self.events.field.mail.next = self.net_in.mail.val();
        self.events.field.either.next = !self.net_out.busy.val() | self.net_in.mail.val();
        self.word.d.next = 0.into();
        if self.wb.adr.val() == self.shared.hash_at.val() {
            self.word.d.next = self.shared.hash.val();
        } else if self.wb.adr.val() == self.shared.events_at.val() {
            self.word.d.next = self.events.word.val();
        }

        // All three answer in one clock.
        self.done.d.next = self.asks.val() & !self.done.q.val();
        self.wb.ack.next = self.done.q.val();
        self.wb.dat_r.next = self.word.q.val();
        if self.net_out.wb.ack.val() {
            self.wb.dat_r.next = self.net_out.wb.dat_r.val();
        } else if self.net_in.wb.ack.val() {
            self.wb.dat_r.next = self.net_in.wb.dat_r.val();
        }
    }
}
