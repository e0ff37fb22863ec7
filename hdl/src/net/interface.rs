//! A station's network interface: net-out with its log, net-in, and the two registers that they share.

use rust_hdl::prelude::*;
use troop_spec::{
    map::net::{self, EVENTS, MAP_HASH, events},
    net::PORTS,
};

use super::{
    Access, LinkEnd, LinkStart, NetIn, NetOut, log::Log, net_out::Attempt, words::Settings,
};
use crate::{
    parts::{ADDRESS_BITS, Pack, Parameter, constants, layout},
    wishbone::{Decoder, Initiator, Responder, Route},
};

constants! {
    /// The shared registers.
    struct Shared {
        hash: Bits<32> = troop_spec::map::hash(),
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
    log: Log,
    decoder: Decoder,
    events: Pack<Events>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
}

impl Interface {
    pub fn new(memory_words: u32) -> Self {
        let (queue, mail) = (net::net_out::NO_QUEUE, net::net_in::MAIL);
        let log = net::log::BLOCK.windows.iter().map(|it| Route::new(it.base, it.words));
        let decoder = Decoder::new(&[
            vec![Route::new(net::net_out::BLOCK.base, 16), Route::new(queue.base, queue.words)],
            vec![Route::new(net::net_in::BLOCK.base, 8), Route::new(mail.base, mail.words)],
            log.chain([Route::new(net::log::BLOCK.base, 4)]).collect(),
        ]);
        Self { memory_words: Parameter::new(memory_words), decoder, ..Self::default() }
    }
}

impl Logic for Interface {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, net_out, net_in, log, word, done);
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

        Responder::link(&mut self.wb, &mut self.decoder.wb);
        Initiator::join(&mut self.decoder.ports[0], &mut self.net_out.wb);
        Initiator::join(&mut self.decoder.ports[1], &mut self.net_in.wb);
        Initiator::join(&mut self.decoder.ports[2], &mut self.log.wb);
        Attempt::join(&mut self.net_out.latest, &mut self.log.latest);

        self.events.field.ready.next = !self.net_out.busy.val();
        self.events.field.mail.next = self.net_in.mail.val();
        self.events.field.either.next = !self.net_out.busy.val() | self.net_in.mail.val();
        self.word.d.next = 0.into();
        if self.decoder.rest.adr.val() == self.shared.hash_at.val() {
            self.word.d.next = self.shared.hash.val();
        } else if self.decoder.rest.adr.val() == self.shared.events_at.val() {
            self.word.d.next = self.events.word.val();
        }
        self.done.d.next =
            self.decoder.rest.cyc.val() & self.decoder.rest.stb.val() & !self.done.q.val();
        self.decoder.rest.ack.next = self.done.q.val();
        self.decoder.rest.dat_r.next = self.word.q.val();
    }
}
