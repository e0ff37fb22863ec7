//! The APE core's side of the bus: when a request acts, how long it waits, and whether it is refused.
//!
//! ```text
//!  clock   0         1        2                       3 …       n      n + 1
//!          stb seen  decoded  request begins to act   waiting   read   ack
//! ```
//!
//! A write is acknowledged in clock 3, while it is still on its way. The station leaves five clocks
//! from one request to the next, which keeps a read behind the write before it. With caches, a request
//! waits between clocks 1 and 2 until they admit it.

use rust_hdl::prelude::*;
use troop_spec::ApeConfig;

use super::{
    effects::{Controls, Effects, Settings},
    faults::{Cause, HostLoss},
    filler::{Fill, Filler},
    petitioner::{Petitioner, Verdict},
    readout::Readout,
    request::{Numbers, Request, RequestDecoder},
};
use crate::{
    cache::Petition,
    mad::Commands,
    mesh::{Answer, HostTransfer, NODE_BITS},
    parts::{Stage, bundle, constants},
    wishbone::Responder,
    zcpu::{Orders, View},
};

constants! {
    /// The clocks that a read waits, from the one after it begins.
    struct Latency {
        /// Exactly from a transfer's clock 1 to its answer in clock 10.
        node_memory: Bits<4> = 10_u8,
        /// Enough for all else, which holds still; a MAD register takes the longest.
        other: Bits<4> = 14_u8,
    }
}

bundle! {
    /// The host's request or the fill's.
    struct Turn {
        stands: Bit,
        fills: Bit,
        write: Bit,
        address: Bits<30>,
        value: Bits<32>,
    }
}

#[derive(LogicBlock, Default)]
pub struct Host {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub wb: Responder,
    pub orders: Orders<Out>,
    pub view: View<In>,
    pub commands: Commands<Out>,
    pub transfer: HostTransfer<Out>,
    pub node: Signal<Out, Bits<NODE_BITS>>,
    pub answer: Answer<In>,
    pub acknowledge: Signal<Out, Bit>,
    pub filling: Signal<Out, Bit>,
    pub loss: HostLoss<Out>,
    pub cause: Cause<In>,
    /// This and the next two are empty without caches.
    pub petition: Vec<Petition<Out>>,
    pub verdict: Vec<Verdict<In>>,
    petitioner: Vec<Petitioner>,
    of: Numbers,
    command: Controls,
    latency: Latency,
    decoder: RequestDecoder,
    effects: Effects,
    filler: Filler,
    readout: Readout,
    turn: Stage<Turn>,
    /// The request is one that a running core takes.
    harmless: Signal<Local, Bit>,
    /// The request is for a memory, a register file or a node.
    distant: Signal<Local, Bit>,
    busy: DFF<Bit>,
    /// The request found the core idle, or is the fill's.
    open: DFF<Bit>,
    begins: DFF<Bit>,
    waiting: DFF<Bit>,
    clocks: DFF<Bits<4>>,
    refused: DFF<Bit>,
    word: DFF<Bits<32>>,
    done: DFF<Bit>,
}

impl Host {
    pub fn new(config: &ApeConfig) -> Self {
        Self { decoder: RequestDecoder::new(config, config), ..Self::default() }
    }

    /// The same, with caches that hold as much as `on_chip` says.
    pub fn cached(config: &ApeConfig, on_chip: &ApeConfig) -> Self {
        Self {
            decoder: RequestDecoder::new(config, on_chip),
            petition: vec![Petition::default()],
            verdict: vec![Verdict::default()],
            petitioner: vec![Petitioner::default()],
            ..Self::default()
        }
    }
}

impl Logic for Host {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, turn, decoder, effects, filler);
        dff_setup!(self, clock, busy, open, begins, waiting, clocks, refused, word, done);
        self.filler.host_asks.next = self.wb.cyc.val() & self.wb.stb.val();
        self.turn.d.fills.next = self.filler.fill.asks.val();
        if self.filler.fill.asks.val() {
            self.turn.d.stands.next = !self.done.q.val();
            self.turn.d.write.next = true;
            self.turn.d.address.next = self.filler.fill.address.val();
            self.turn.d.value.next = self.filler.fill.value.val();
        } else {
            self.turn.d.stands.next = self.wb.cyc.val()
                & self.wb.stb.val()
                & !self.filler.fill.holds_bus.val()
                & !self.done.q.val();
            self.turn.d.write.next = self.wb.we.val();
            self.turn.d.address.next = self.wb.adr.val();
            self.turn.d.value.next = self.wb.dat_w.val();
        }
        self.decoder.fills.next = self.turn.q.fills.val();
        self.decoder.write.next = self.turn.q.write.val();
        self.decoder.address.next = self.turn.q.address.val();
        self.decoder.value.next = self.turn.q.value.val();
        self.begins.d.next = self.turn.q.stands.val() & !self.busy.q.val();
        self.busy.d.next = self.turn.q.stands.val() & !self.done.q.val();
        if !self.busy.q.val() {
            self.open.d.next =
                self.turn.q.fills.val() | (self.view.halted.val() & !self.filler.fill.busy.val());
        }

        self.distant.next = self.decoder.request.z_register.val()
            | self.decoder.request.mad_register.val()
            | self.decoder.request.data.val()
            | self.decoder.request.program.val()
            | self.decoder.request.node_memory.val()
            | self.decoder.request.node_status.val();
        if self.decoder.request.write.val() {
            self.harmless.next = self.decoder.request.register.val()
                & (self.decoder.request.number.val() == self.of.control.val())
                & ((self.decoder.request.value.val() & self.command.when_halted.val()) == 0);
        } else {
            self.harmless.next =
                self.decoder.request.register.val() & !self.decoder.request.node_status.val();
        }
        if self.effects.acknowledge.val() {
            self.refused.d.next = false;
        }

        self.done.d.next = false;
        self.word.d.next = self.readout.word.val();
        if self.distant.val() & !self.open.q.val() {
            self.word.d.next = 0.into();
        }
        self.clocks.d.next = self.clocks.q.val() - 1;
        self.decoder.shrunk.next = false;
        self.readout.stalls.next = 0.into();
        for i in 0..self.verdict.len() {
            self.decoder.shrunk.next = self.verdict[i].failed.val();
            self.readout.stalls.next = self.verdict[i].stalls.val();
            self.petitioner[i].clock.next = self.clock.val();
            self.petitioner[i].arrives.next = self.turn.q.stands.val() & !self.busy.q.val();
            Request::join(&mut self.decoder.request, &mut self.petitioner[i].request);
            self.petitioner[i].open.next = self.open.q.val();
            self.petitioner[i].begins.next = self.begins.q.val();
            Petition::join(&mut self.petitioner[i].petition, &mut self.petition[i]);
            Verdict::join(&mut self.verdict[i], &mut self.petitioner[i].verdict);
            self.begins.d.next = self.verdict[i].admit.val();
            if self.petitioner[i].delayed.val() {
                self.clocks.d.next = self.clocks.q.val();
            }
        }
        if self.begins.q.val() {
            self.clocks.d.next = self.latency.other.val();
            if self.decoder.request.node_memory.val() {
                self.clocks.d.next = self.latency.node_memory.val();
            }
            if !self.open.q.val() & !self.harmless.val() {
                self.refused.d.next = true;
                self.done.d.next = true;
            } else if self.distant.val() & !self.decoder.request.write.val() {
                self.waiting.d.next = true;
            } else {
                self.done.d.next = true;
            }
        } else if self.waiting.q.val() & (self.clocks.q.val() == 1) {
            self.waiting.d.next = false;
            self.done.d.next = true;
        }
        self.wb.dat_r.next = self.word.q.val();
        self.wb.ack.next = self.done.q.val() & !self.filler.fill.asks.val();

        Request::join(&mut self.decoder.request, &mut self.effects.request);
        self.effects.reset.next = self.reset.val();
        self.effects.halted.next = self.view.halted.val();
        self.effects.open.next = self.open.q.val();
        self.effects.begins.next = self.begins.q.val();
        self.effects.waiting.next = self.waiting.q.val();
        Orders::join(&mut self.effects.orders, &mut self.orders);
        Commands::join(&mut self.effects.commands, &mut self.commands);
        HostTransfer::join(&mut self.effects.transfer, &mut self.transfer);
        self.acknowledge.next = self.effects.acknowledge.val();
        self.node.next = self.effects.settings.node.val();

        Request::join(&mut self.decoder.request, &mut self.filler.request);
        self.filler.sets.next = self.effects.sets_register.val();
        self.filler.halt.next = self.effects.halt.val();
        self.filling.next = self.filler.fill.busy.val();
        self.filler.done.next = self.done.q.val();

        Request::join(&mut self.decoder.request, &mut self.readout.request);
        Fill::join(&mut self.filler.fill, &mut self.readout.fill);
        View::join(&mut self.view, &mut self.readout.view);
        Cause::join(&mut self.cause, &mut self.readout.cause);
        Settings::join(&mut self.effects.settings, &mut self.readout.settings);
        self.readout.refused.next = self.refused.q.val();
        self.readout.from_node.next = self.answer.word.val();

        self.loss.lost.next = self.answer.lost.val();
        self.loss.address.next = self.decoder.request.index.val();
        self.loss.node.next = self.effects.settings.node.val();
    }
}
