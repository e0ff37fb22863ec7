//! A station: the devices that one host drives, on one Wishbone bus.
//!
//! The request and the reply are each registered once here, so no path runs from an initiator into a
//! device. The identity block answers whatever no other device claims.

mod identity;
mod memory;

use rust_hdl::prelude::*;
use troop_spec::{StationConfig, map, net::PORTS};

use self::{identity::Identity, memory::Memory};
use crate::{
    ape::Ape,
    net::{Access, Interface, LinkEnd, LinkStart},
    parts::{Stage, bundle},
    wishbone::{Responder, Span},
};

/// The words of address space that belong to the APE core.
const APE_WORDS: u32 =
    (map::ape::BROADCAST.at(map::ape::BROADCAST.words) - map::ape::BLOCK.base) / 4;

bundle! {
    /// A request, and the device that it stands for.
    struct Routed {
        we: Bit,
        adr: Bits<30>,
        dat_w: Bits<32>,
        to_identity: Bit,
        to_memory: Bit,
        to_ape: Bit,
        to_net: Bit,
    }
}

bundle! {
    /// A device's reply.
    struct Reply {
        ack: Bit,
        dat_r: Bits<32>,
    }
}

/// A station with the devices that a [`StationConfig`] names.
#[derive(LogicBlock, Default)]
pub struct Station {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Halts and resets the APE core, and restores the scratch register. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The bus.
    pub wb: Responder,
    /// A program is running.
    pub running: Signal<Out, Bit>,
    /// A fault stands.
    pub faulted: Signal<Out, Bit>,
    /// The links into the network. This and the next three are empty without one.
    pub net_out: Vec<LinkStart>,
    /// The links out of it.
    pub net_in: Vec<LinkEnd>,
    /// Net-out's error line.
    pub net_error: Vec<Signal<Out, Bit>>,
    /// Net-out is at work.
    pub net_busy: Vec<Signal<Out, Bit>>,
    identity: Identity,
    /// A device that may be absent is a list of one or none, as is its span of addresses.
    memory: Vec<Memory>,
    memory_span: Vec<Span>,
    ape: Vec<Ape>,
    ape_span: Vec<Span>,
    net: Vec<Interface>,
    net_span: Vec<Span>,
    for_memory: Signal<Local, Bit>,
    for_ape: Signal<Local, Bit>,
    for_net: Signal<Local, Bit>,
    answered: Signal<Local, Bit>,
    stands: Signal<Local, Bit>,
    routed: Stage<Routed>,
    reply: Stage<Reply>,
}

impl Station {
    /// Builds one. The sizes must pass [`StationConfig::check`].
    pub fn new(config: &StationConfig) -> Self {
        let memory = Some(config.memory_words).filter(|&words| words > 0);
        Self {
            identity: Identity::new(config),
            memory: memory.map(Memory::new).into_iter().collect(),
            memory_span: Vec::from_iter(
                memory.map(|words| Span::new(map::station::MEMORY.base, words)),
            ),
            ape: config.ape.iter().map(Ape::new).collect(),
            ape_span: config
                .ape
                .iter()
                .map(|_| Span::new(map::ape::BLOCK.base, APE_WORDS))
                .collect(),
            ..Self::default()
        }
    }

    /// The same, with net-out and net-in. The sizes must pass [`StationConfig::check_networked`].
    pub fn networked(config: &StationConfig) -> Self {
        assert!(config.memory_words > 0, "net-in needs station memory");
        Self {
            net_out: vec![LinkStart::default(); PORTS],
            net_in: vec![LinkEnd::default(); PORTS],
            net_error: vec![Signal::default()],
            net_busy: vec![Signal::default()],
            net: vec![Interface::new(config.memory_words)],
            net_span: vec![Span::new(map::net::BLOCK.base, map::net::WORDS)],
            ..Self::new(config)
        }
    }
}

impl Logic for Station {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, identity, routed, reply);
        self.identity.reset.next = self.reset.val();
        self.identity.wb.cyc.next = self.routed.q.to_identity.val();
        self.identity.wb.stb.next = self.routed.q.to_identity.val();
        self.identity.wb.we.next = self.routed.q.we.val();
        self.identity.wb.adr.next = self.routed.q.adr.val();
        self.identity.wb.dat_w.next = self.routed.q.dat_w.val();
        self.answered.next = self.identity.wb.ack.val();
        self.reply.d.dat_r.next = self.identity.wb.dat_r.val();

        self.for_memory.next = false;
        for i in 0..self.memory.len() {
            self.memory_span[i].address.next = self.wb.adr.val();
            self.for_memory.next = self.memory_span[i].hit.val();
            self.memory[i].clock.next = self.clock.val();
            self.memory[i].wb.cyc.next = self.routed.q.to_memory.val();
            self.memory[i].wb.stb.next = self.routed.q.to_memory.val();
            self.memory[i].wb.we.next = self.routed.q.we.val();
            self.memory[i].wb.adr.next = self.routed.q.adr.val();
            self.memory[i].wb.dat_w.next = self.routed.q.dat_w.val();
            self.memory[i].direct.read.next = false;
            self.memory[i].direct.write.next = false;
            self.memory[i].direct.address.next = 0.into();
            self.memory[i].direct.word.next = 0.into();
            if self.memory[i].wb.ack.val() {
                self.answered.next = true;
                self.reply.d.dat_r.next = self.memory[i].wb.dat_r.val();
            }
        }

        self.for_ape.next = false;
        self.running.next = false;
        self.faulted.next = false;
        for i in 0..self.ape.len() {
            self.ape_span[i].address.next = self.wb.adr.val();
            self.for_ape.next = self.ape_span[i].hit.val();
            self.ape[i].clock.next = self.clock.val();
            self.ape[i].reset.next = self.reset.val();
            self.ape[i].wb.cyc.next = self.routed.q.to_ape.val();
            self.ape[i].wb.stb.next = self.routed.q.to_ape.val();
            self.ape[i].wb.we.next = self.routed.q.we.val();
            self.ape[i].wb.adr.next = self.routed.q.adr.val();
            self.ape[i].wb.dat_w.next = self.routed.q.dat_w.val();
            if self.ape[i].wb.ack.val() {
                self.answered.next = true;
                self.reply.d.dat_r.next = self.ape[i].wb.dat_r.val();
            }
            self.running.next = self.ape[i].running.val();
            self.faulted.next = self.ape[i].faulted.val();
        }

        self.for_net.next = false;
        for i in 0..self.net.len() {
            self.net_span[i].address.next = self.wb.adr.val();
            self.for_net.next = self.net_span[i].hit.val();
            self.net[i].clock.next = self.clock.val();
            self.net[i].reset.next = self.reset.val();
            self.net[i].wb.cyc.next = self.routed.q.to_net.val();
            self.net[i].wb.stb.next = self.routed.q.to_net.val();
            self.net[i].wb.we.next = self.routed.q.we.val();
            self.net[i].wb.adr.next = self.routed.q.adr.val();
            self.net[i].wb.dat_w.next = self.routed.q.dat_w.val();
            if self.net[i].wb.ack.val() {
                self.answered.next = true;
                self.reply.d.dat_r.next = self.net[i].wb.dat_r.val();
            }
            Access::join(&mut self.net[i].memory, &mut self.memory[i].direct);
            self.net[i].memory_answer.next = self.memory[i].wb.dat_r.val();
            self.net_error[i].next = self.net[i].error.val();
            self.net_busy[i].next = self.net[i].busy.val();
            for k in 0..2 {
                LinkStart::link(&mut self.net_out[k], &mut self.net[i].outgoing[k]);
                LinkEnd::link(&mut self.net_in[k], &mut self.net[i].incoming[k]);
            }
        }

        self.stands.next =
            self.wb.cyc.val() & self.wb.stb.val() & !self.answered.val() & !self.reply.q.ack.val();
        self.routed.d.we.next = self.wb.we.val();
        self.routed.d.adr.next = self.wb.adr.val();
        self.routed.d.dat_w.next = self.wb.dat_w.val();
        self.routed.d.to_memory.next = self.stands.val() & self.for_memory.val();
        self.routed.d.to_ape.next = self.stands.val() & self.for_ape.val();
        self.routed.d.to_net.next = self.stands.val() & self.for_net.val();
        self.routed.d.to_identity.next =
            self.stands.val() & !self.for_memory.val() & !self.for_ape.val() & !self.for_net.val();
        self.reply.d.ack.next = self.answered.val();
        self.wb.ack.next = self.reply.q.ack.val();
        self.wb.dat_r.next = self.reply.q.dat_r.val();
    }
}
