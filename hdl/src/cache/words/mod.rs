//! The caches of program and data memory: direct-mapped and write-back. A miss stops the Z-CPU between
//! two words, and is served once the node cache has finished with SDRAM.

mod directory;
mod replay;
mod server;
mod swap;

use rust_hdl::prelude::*;
use troop_spec::{
    ApeConfig, Caches,
    cache::Layout,
    isa::{LANE_BITS, LANES},
};

pub use self::server::Need;
use self::{
    directory::{Directory, Found},
    replay::Replay,
    server::Server,
    swap::Swap,
};
use super::channel::{Beat, Piece};
use crate::{
    parts::Stage,
    zcpu::{DataAccess, Fetch, Orders, View},
};

#[derive(LogicBlock, Default)]
pub struct Words {
    pub clock: Signal<In, Clock>,
    pub failed: Signal<In, Bit>,
    /// The node cache is idle.
    pub quiet: Signal<In, Bit>,
    pub fetch: Fetch<In>,
    pub access: DataAccess<In>,
    pub view: View<In>,
    /// At once: the next word must not begin. It must not while `busy` either.
    pub stall: Signal<Out, Bit>,
    /// The load or store in its clock 3 is to do nothing.
    pub missed: Signal<Out, Bit>,
    /// A load or store is still to be repeated.
    pub owing: Signal<Out, Bit>,
    /// These caches have the Z-CPU's orders, and the channel.
    pub busy: Signal<Out, Bit>,
    pub need: Need<In>,
    pub served: Signal<Out, Bit>,
    pub host: Orders<In>,
    pub orders: Orders<Out>,
    pub crowded: Signal<In, Bit>,
    pub piece: Piece<Out>,
    pub leaving: Beat<Out>,
    pub arriving: Beat<In>,
    /// In lanes.
    program: Directory,
    data: Directory,
    fetch_missed: DFF<Bit>,
    found: Stage<Found>,
    replay: Replay,
    server: Server,
    swap: Swap,
}

impl Words {
    pub fn new(caches: &Caches, core: &ApeConfig, layout: &Layout) -> Self {
        let [lanes, cached, line] = [core.program_words, caches.program_words, caches.program_line]
            .map(|words| words * LANES as u32);
        Self {
            program: Directory::new(lanes, cached, line),
            data: Directory::new(core.data_words, caches.data_words, caches.data_line),
            swap: Swap::new(caches, layout),
            ..Self::default()
        }
    }
}

impl Logic for Words {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, program, data, fetch_missed, found, replay, server, swap);
        self.program.failed.next = self.failed.val();
        self.program.address.next = self.fetch.word.val() << 3;
        self.program.mark.next = self.server.mark.val() & self.server.program.val();
        self.program.dirties.next = self.server.dirties.val();
        self.fetch_missed.d.next = self.fetch.waiting.val() & !self.program.found.present.val();

        self.data.failed.next = self.failed.val();
        self.data.address.next = self.access.address.val();
        self.data.mark.next =
            self.replay.stored.val() | (self.server.mark.val() & !self.server.program.val());
        self.data.dirties.next = !self.server.busy.val() | self.server.dirties.val();
        DataAccess::join(&mut self.access, &mut self.replay.access);
        self.replay.hit.next = self.data.hit.val();
        self.replay.pop.next = self.server.repeated.val();

        self.stall.next = !self.program.found.present.val() | self.replay.oldest.accesses.val();
        self.missed.next = self.replay.missed.val();
        self.owing.next = self.replay.oldest.accesses.val();
        self.busy.next = self.server.busy.val();

        Found::join(&mut self.data.found, &mut self.found.d);
        self.swap.read.next = self.view.data.val();
        if self.server.program.val() {
            Found::join(&mut self.program.found, &mut self.found.d);
            self.swap.read.next = bit_cast::<32, LANE_BITS>(self.view.lane.val());
        }

        self.server.quiet.next = self.quiet.val();
        DataAccess::join(&mut self.replay.oldest, &mut self.server.kept);
        self.server.fetch_missed.next = self.fetch_missed.q.val();
        self.server.pc.next = self.view.pc.val();
        Need::join(&mut self.need, &mut self.server.need);
        self.served.next = self.server.served.val();
        Orders::join(&mut self.host, &mut self.server.host);
        Orders::join(&mut self.server.orders, &mut self.orders);
        self.server.data.next = self.view.data.val();
        Found::join(&mut self.found.q, &mut self.server.found);
        self.server.swapped.next = self.swap.done.val();
        self.server.swap_index.next = self.swap.index.val();
        self.server.swap_write.next = self.swap.write.val();
        self.server.swap_value.next = self.swap.value.val();

        self.swap.start.next = self.server.swap.val();
        self.swap.program.next = self.server.program.val();
        Found::join(&mut self.found.q, &mut self.swap.found);
        self.swap.crowded.next = self.crowded.val();
        Piece::join(&mut self.swap.piece, &mut self.piece);
        Beat::join(&mut self.swap.leaving, &mut self.leaving);
        self.swap.arriving.valid.next = self.arriving.valid.val() & self.server.busy.val();
        self.swap.arriving.data.next = self.arriving.data.val();
    }
}
