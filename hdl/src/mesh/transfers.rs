//! The memory controller that all nodes share: from a transfer and its address to the [`Broadcast`]
//! and [`Routing`] that carry it out. The host's transfers take the same road, from clock 1.

use rust_hdl::prelude::*;
use troop_spec::isa::timing;

use super::{
    commuter::Sources,
    node::{Broadcast, Routing},
    route::{RouteCheck, RouteLayout},
    secded::{Encoder, STORED_BITS},
};
use crate::{
    mad::{REGISTER_BITS, WordBits, WordLayout},
    parts::{ADDRESS_BITS, Parameter, Stage, bundle},
};

// Memory is written in a store's clock 6, and read in a load's clock 2.
const _: () = assert!(timing::STORE_TO_LOAD == 6 - 2 + 1);

bundle! {
    /// The host's way to the nodes, while the core is halted.
    pub struct HostTransfer {
        /// One clock each: a transfer's clock 1.
        read: Bit,
        write: Bit,
        write_all: Bit,
        /// A node cache's: every node writes the word that has come from SDRAM.
        refill: Bit,
        address: Bits<ADDRESS_BITS>,
        data: Bits<32>,
        /// The bits to flip in what the host writes.
        flip: Bits<STORED_BITS>,
        /// Held while the host waits: a MAD word that reads R, and is taken for no transfer. An idle
        /// Commuter loops R back to its own node, where the host sees it.
        word: WordBits,
        show_status: Bit,
    }
}

bundle! {
    /// The transfer that a MAD word asks for.
    struct Kind {
        send: Bit,
        load: Bit,
        store: Bit,
        even_if_disabled: Bit,
    }
}

bundle! {
    /// A transfer in its clock 2.
    struct Accepted {
        reads: Bit,
        even_if_disabled: Bit,
        /// What is broadcast is taken, in place of any link.
        broadcast: Bit,
        /// The low bits of the direction whose link is taken.
        remote: Bit,
        way: Bits<3>,
        all_write: Bit,
        chosen_writes: Bit,
        all_check: Bit,
        chosen_checks: Bit,
        flips: Bit,
        bad: Bit,
        address: Bits<ADDRESS_BITS>,
        data: Bits<32>,
    }
}

bundle! {
    /// What waits from clock 2 to clock 3.
    struct Source {
        source: Bits<8>,
    }
}

bundle! {
    /// What waits from clock 2 to clock 4.
    struct Payload {
        address: Bits<ADDRESS_BITS>,
        data: Bits<32>,
        flips: Bit,
        all_write: Bit,
        chosen_writes: Bit,
    }
}

bundle! {
    /// What waits from clock 2 to clock 6.
    struct Ending {
        all_check: Bit,
        chosen_checks: Bit,
    }
}

#[derive(LogicBlock, Default)]
pub struct Transfers {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    /// The MAD word whose clock 0 comes next.
    pub word: Signal<In, WordBits>,
    /// In clock 1.
    pub address: Signal<In, Bits<32>>,
    /// In clock 2.
    pub bad_address: Signal<Out, Bit>,
    pub host: HostTransfer<In>,
    pub broadcast: Broadcast<Out>,
    pub routing: Routing<Out>,
    words: Parameter<32>,
    route_check: RouteCheck,
    at: WordLayout,
    route_at: RouteLayout,
    from: Sources,
    transfer: Signal<Local, Bits<2>>,
    kind: Stage<Kind, 2>,
    good: Signal<Local, Bit>,
    accepted: Stage<Accepted>,
    source: Stage<Source>,
    payload: Stage<Payload, 2>,
    ending: Stage<Ending, 4>,
    encoder: Encoder,
    encoded: DFF<Bits<STORED_BITS>>,
    route: Stage<Routing>,
}

impl Transfers {
    pub fn new(node_words: u32) -> Self {
        Self { words: Parameter::new(node_words), ..Self::default() }
    }
}

impl Logic for Transfers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, kind, accepted, source, payload, ending, encoded, route);
        self.transfer.next = self.word.val().get_bits::<2>(self.at.transfer.val().index());
        self.kind.d.send.next = (self.transfer.val() == self.at.send.val())
            & (self.word.val().get_bits::<REGISTER_BITS>(self.at.r.val().index()) != 0);
        self.kind.d.load.next = self.transfer.val() == self.at.load.val();
        self.kind.d.store.next = (self.transfer.val() == self.at.store.val())
            | (self.transfer.val() == self.at.store_all.val());
        self.kind.d.even_if_disabled.next = self.transfer.val() == self.at.store_all.val();

        self.route_check.address.next = self.address.val();
        self.good.next = self.route_check.good.val()
            & (bit_cast::<32, ADDRESS_BITS>(self.address.val().get_bits::<ADDRESS_BITS>(0))
                < self.words.val());
        self.accepted.d.bad.next =
            (self.kind.q.load.val() | self.kind.q.store.val()) & !self.good.val();
        self.accepted.d.reads.next =
            self.kind.q.load.val() | self.host.read.val() | self.host.refill.val();
        self.accepted.d.even_if_disabled.next = self.kind.q.even_if_disabled.val();
        self.accepted.d.flips.next = self.host.write.val() | self.host.write_all.val();
        self.accepted.d.broadcast.next =
            self.kind.q.send.val() | self.host.write.val() | self.host.write_all.val();
        self.accepted.d.remote.next = (self.kind.q.load.val() | self.kind.q.store.val())
            & self.address.val().get_bit(self.route_at.remote.val().index());
        // Opposite directions differ in their lowest bit.
        self.accepted.d.way.next =
            self.address.val().get_bits::<3>(self.route_at.way.val().index())
                ^ bit_cast::<3, 1>(self.kind.q.store.val().into());
        self.accepted.d.all_write.next = (self.kind.q.store.val() & self.good.val())
            | self.host.write_all.val()
            | self.host.refill.val();
        self.accepted.d.chosen_writes.next = self.host.write.val();
        self.accepted.d.all_check.next = self.kind.q.load.val() & self.good.val();
        self.accepted.d.chosen_checks.next = self.host.read.val();
        if self.kind.q.send.val() | self.kind.q.load.val() | self.kind.q.store.val() {
            self.accepted.d.address.next = self.address.val().get_bits::<ADDRESS_BITS>(0);
            self.accepted.d.data.next = self.address.val();
        } else {
            self.accepted.d.address.next = self.host.address.val();
            self.accepted.d.data.next = self.host.data.val();
        }

        self.bad_address.next = self.accepted.q.bad.val();
        self.broadcast.read_address.next = self.accepted.q.address.val();
        self.route.d.storing.next = !self.accepted.q.reads.val();
        self.route.d.even_if_disabled.next = self.accepted.q.even_if_disabled.val();

        if self.accepted.q.broadcast.val() {
            self.source.d.source.next = self.from.host.val();
        } else if self.accepted.q.remote.val() {
            self.source.d.source.next = self.from.right.val() << self.accepted.q.way.val();
        } else {
            self.source.d.source.next = self.from.own.val();
        }
        self.route.d.source.next = self.source.q.source.val();

        self.payload.d.address.next = self.accepted.q.address.val();
        self.payload.d.data.next = self.accepted.q.data.val();
        self.payload.d.flips.next = self.accepted.q.flips.val();
        self.payload.d.all_write.next = self.accepted.q.all_write.val();
        self.payload.d.chosen_writes.next = self.accepted.q.chosen_writes.val();
        self.encoder.data.next = self.payload.q.data.val();
        self.encoded.d.next = self.encoder.stored.val();
        if self.payload.q.flips.val() {
            self.encoded.d.next = self.encoder.stored.val() ^ self.host.flip.val();
        }
        self.broadcast.word.next = self.encoded.q.val();
        self.route.d.write_address.next = self.payload.q.address.val();
        self.route.d.all_write.next = self.payload.q.all_write.val();
        self.route.d.chosen_writes.next = self.payload.q.chosen_writes.val();

        self.ending.d.all_check.next = self.accepted.q.all_check.val();
        self.ending.d.chosen_checks.next = self.accepted.q.chosen_checks.val();
        self.route.d.all_check.next = self.ending.q.all_check.val();
        self.route.d.chosen_checks.next = self.ending.q.chosen_checks.val();

        self.route.d.show_status.next = self.host.show_status.val();
        self.route.d.reset.next = self.reset.val();
        Routing::join(&mut self.route.q, &mut self.routing);
    }
}
