//! A station: the devices that one host drives, on one Wishbone bus.
//!
//! ```text
//!  wb ─ decoder ─┬─ APE core ─┐
//!                ├─ SDRAM controller ─── sdram
//!                ├─ network interface ═ net_out, net_in
//!                ├─ station memory ─┘
//!                ├─ WAPERS port ─────── drive, sense
//!                └─ identity block, which also answers whatever no other device claims
//! ```
//!
//! The request and the reply are each registered once here, so no path runs from an initiator into a
//! device.

mod identity;
mod memory;

use rust_hdl::prelude::*;
use troop_spec::{StationConfig, map, net::PORTS};

use self::{identity::Identity, memory::Memory};
use crate::{
    ape::Ape,
    net::{Access, Interface, LinkEnd, LinkStart},
    parts::{RamStyle, Stage, bundle, several},
    sdram::{
        Pins, Sdram,
        port::{Request as SdramRequest, Response},
    },
    wapers::{Drive, Levels, Wapers},
    wishbone::{Decoder, Initiator, Responder, Route},
};

bundle! {
    /// The host's request.
    struct Request {
        stands: Bit,
        we: Bit,
        adr: Bits<30>,
        dat_w: Bits<32>,
    }
}

bundle! {
    /// A device's reply.
    struct Reply {
        ack: Bit,
        dat_r: Bits<32>,
    }
}

/// A station with the devices that a [`StationConfig`] names. A device that it may lack is a list of
/// one or none, and so are that device's ports.
#[derive(LogicBlock, Default)]
pub struct Station {
    /// The clock.
    pub clock: Signal<In, Clock>,
    /// Halts and resets every device, and restores the scratch register. Not needed at power-up.
    pub reset: Signal<In, Bit>,
    /// The bus.
    pub wb: Responder,
    /// A program is running, or SDRAM is being tested.
    pub running: Signal<Out, Bit>,
    /// A fault stands, or SDRAM has failed.
    pub faulted: Signal<Out, Bit>,
    /// The two links into the network.
    pub net_out: Vec<LinkStart>,
    /// The two links out of it.
    pub net_in: Vec<LinkEnd>,
    /// Net-out's error line.
    pub net_error: Vec<Signal<Out, Bit>>,
    /// Net-out is at work.
    pub net_busy: Vec<Signal<Out, Bit>>,
    /// What the WAPERS port does to the wire.
    pub drive: Vec<Drive<Out>>,
    /// The levels of that wire.
    pub sense: Vec<Levels<In>>,
    /// The SDRAM's pads.
    pub sdram: Vec<Pins>,
    request: Stage<Request>,
    /// Its ports are for the next five, in order.
    decoder: Decoder,
    memory: Vec<Memory>,
    ape: Vec<Ape>,
    net: Vec<Interface>,
    wapers_port: Vec<Wapers>,
    sdram_controller: Vec<Sdram>,
    identity: Identity,
    reply: Stage<Reply>,
}

impl Station {
    /// Builds one. The sizes must pass [`StationConfig::check`].
    pub fn new(config: &StationConfig) -> Self {
        Self::with_memory_in(RamStyle::Any, config)
    }

    pub(crate) fn with_memory_in(style: RamStyle, config: &StationConfig) -> Self {
        let &StationConfig { ape, sdram, wapers, memory_words, clock_hz, .. } = config;
        let (memory, net) = (memory_words > 0, config.net.is_some());
        let routes = [
            memory.then(|| Route::new(map::station::MEMORY.base, memory_words)),
            ape.map(|_| Route::new(map::ape::BLOCK.base, map::header::CORE_STRIDE / 4)),
            net.then(|| Route::new(map::net::BLOCK.base, map::net::WORDS)),
            wapers.then(|| Route::new(map::wapers::BLOCK.base, map::wapers::WORDS)),
            sdram.map(|_| Route::new(map::sdram::BLOCK.base, 8)),
        ];
        let core = |sizes| match sdram {
            Some(sdram) => Ape::cached(sizes, &sdram.caches, sdram.chip),
            None => Ape::new(sizes),
        };
        Self {
            net_out: several(PORTS * usize::from(net)),
            net_in: several(PORTS * usize::from(net)),
            net_error: several(net.into()),
            net_busy: several(net.into()),
            drive: several(wapers.into()),
            sense: several(wapers.into()),
            decoder: Decoder::new(&routes.map(Vec::from_iter)),
            memory: Vec::from_iter(memory.then(|| Memory::new(memory_words, style))),
            ape: ape.iter().map(core).collect(),
            net: Vec::from_iter(net.then(|| Interface::new(memory_words))),
            wapers_port: Vec::from_iter(wapers.then(|| Wapers::new(clock_hz))),
            sdram: several(usize::from(sdram.is_some())),
            sdram_controller: sdram.iter().map(|it| Sdram::new(it.chip, clock_hz)).collect(),
            identity: Identity::new(config),
            ..Self::default()
        }
    }
}

impl Logic for Station {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, request, identity, reply);
        self.request.d.stands.next = self.wb.cyc.val()
            & self.wb.stb.val()
            & !self.decoder.wb.ack.val()
            & !self.reply.q.ack.val();
        self.request.d.we.next = self.wb.we.val();
        self.request.d.adr.next = self.wb.adr.val();
        self.request.d.dat_w.next = self.wb.dat_w.val();
        self.decoder.wb.cyc.next = self.request.q.stands.val();
        self.decoder.wb.stb.next = self.request.q.stands.val();
        self.decoder.wb.we.next = self.request.q.we.val();
        self.decoder.wb.adr.next = self.request.q.adr.val();
        self.decoder.wb.dat_w.next = self.request.q.dat_w.val();
        self.reply.d.ack.next = self.decoder.wb.ack.val();
        self.reply.d.dat_r.next = self.decoder.wb.dat_r.val();
        self.wb.ack.next = self.reply.q.ack.val();
        self.wb.dat_r.next = self.reply.q.dat_r.val();

        self.identity.reset.next = self.reset.val();
        Initiator::join(&mut self.decoder.rest, &mut self.identity.wb);
        for i in 0..self.decoder.ports.len() {
            self.decoder.ports[i].ack.next = false;
            self.decoder.ports[i].dat_r.next = 0.into();
        }

        for i in 0..self.memory.len() {
            self.memory[i].clock.next = self.clock.val();
            Initiator::join(&mut self.decoder.ports[0], &mut self.memory[i].wb);
            self.memory[i].direct.read.next = false;
            self.memory[i].direct.write.next = false;
            self.memory[i].direct.address.next = 0.into();
            self.memory[i].direct.word.next = 0.into();
        }

        self.running.next = false;
        self.faulted.next = false;
        for i in 0..self.ape.len() {
            self.ape[i].clock.next = self.clock.val();
            self.ape[i].reset.next = self.reset.val();
            Initiator::join(&mut self.decoder.ports[1], &mut self.ape[i].wb);
            self.running.next = self.ape[i].running.val();
            self.faulted.next = self.ape[i].faulted.val();
        }

        for i in 0..self.sdram.len() {
            self.sdram_controller[i].clock.next = self.clock.val();
            self.sdram_controller[i].reset.next = self.reset.val();
            Initiator::join(&mut self.decoder.ports[4], &mut self.sdram_controller[i].wb);
            Pins::link(&mut self.sdram[i], &mut self.sdram_controller[i].pins);
            SdramRequest::join(&mut self.ape[i].request[0], &mut self.sdram_controller[i].request);
            Response::join(&mut self.sdram_controller[i].response, &mut self.ape[i].response[0]);
            self.running.next = self.ape[i].running.val()
                | !(self.sdram_controller[i].response.ready.val()
                    | self.sdram_controller[i].response.failed.val());
            self.faulted.next =
                self.ape[i].faulted.val() | self.sdram_controller[i].response.failed.val();
        }

        for i in 0..self.net.len() {
            self.net[i].clock.next = self.clock.val();
            self.net[i].reset.next = self.reset.val();
            Initiator::join(&mut self.decoder.ports[2], &mut self.net[i].wb);
            Access::join(&mut self.net[i].memory, &mut self.memory[i].direct);
            self.net[i].memory_answer.next = self.memory[i].wb.dat_r.val();
            self.net_error[i].next = self.net[i].error.val();
            self.net_busy[i].next = self.net[i].busy.val();
            for k in 0..2 {
                LinkStart::link(&mut self.net_out[k], &mut self.net[i].outgoing[k]);
                LinkEnd::link(&mut self.net_in[k], &mut self.net[i].incoming[k]);
            }
        }

        for i in 0..self.wapers_port.len() {
            self.wapers_port[i].clock.next = self.clock.val();
            self.wapers_port[i].reset.next = self.reset.val();
            Initiator::join(&mut self.decoder.ports[3], &mut self.wapers_port[i].wb);
            Drive::join(&mut self.wapers_port[i].drive, &mut self.drive[i]);
            Levels::join(&mut self.sense[i], &mut self.wapers_port[i].sense);
        }
    }
}
