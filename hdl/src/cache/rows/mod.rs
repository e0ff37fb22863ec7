//! The node cache, which stands between the Z-CPU and the mesh as a memory management unit would.
//!
//! Each MAD word becomes an *entry* of a ring, which three stages go round one after the other:
//!
//! ```text
//!  intake ── lookup ── presence ─────────────── dispatch ── mesh
//!                          └── moves ── ferry ──┘
//! ```
//!
//! The look-up runs ahead and orders rows to move, so SDRAM works while the mesh does. An entry goes to
//! the mesh when the rows that it set moving have moved. Idle MAD words change no result, so nothing
//! else need be known about the program.

mod allocator;
mod dispatch;
mod ferry;
mod intake;
mod key;
mod lookup;
mod pending;
mod presence;
mod way;

use rust_hdl::prelude::*;
use troop_spec::{Caches, cache::Layout};

pub use self::{
    dispatch::Dispatched,
    intake::Issue,
    key::{Fields, Fold},
    presence::Move,
};
use self::{
    dispatch::{Dispatch, Steal},
    ferry::Ferry,
    intake::{Intake, Origin, Wish, Work},
    lookup::Lookup,
    presence::{Presence, Visit},
};
use super::{Index, channel::Beat};
use crate::{
    mad::WordBits,
    mesh::{HostTransfer, RowTraffic},
    parts::Parameter,
};

/// The width of a row's number in the cache.
pub const SLOT_BITS: usize = 16;
/// A row of the cache.
type Row = Bits<SLOT_BITS>;

/// More entries than can come once the ring has grown crowded.
const SLACK: u32 = 8;

#[derive(LogicBlock, Default)]
pub struct Rows {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    pub failed: Signal<In, Bit>,
    pub issue: Issue<In>,
    pub host: HostTransfer<In>,
    /// The Z-CPU and the host must stop adding entries.
    pub crowded: Signal<Out, Bit>,
    /// A clock ago, entries were waiting or coming.
    pub backlog: Signal<Out, Bit>,
    /// The last entry has passed through the mesh's transfers, and no row is moving.
    pub quiet: Signal<Out, Bit>,
    /// An entry with a bad address is new.
    pub strays: Signal<Out, Bit>,
    pub word: Signal<Out, WordBits>,
    pub dispatched: Dispatched<Out>,
    pub traffic: RowTraffic<Out>,
    pub from_nodes: Signal<In, Bits<32>>,
    /// These six lead to the [`Channel`](super::channel::Channel).
    pub moves: Move<Out>,
    pub commands_crowded: Signal<In, Bit>,
    pub beats_crowded: Signal<In, Bit>,
    pub arriving: Beat<In>,
    pub leaving: Beat<Out>,
    pub leaves: Signal<Out, Bit>,
    crowd: Parameter<8>,
    intake: Intake,
    lookup: Lookup,
    presence: Presence,
    ferry: Ferry,
    dispatch: Dispatch,
    tail: DFF<Index>,
    coming: Signal<Local, Bit>,
    /// The tail as it will be once the intake is empty.
    promised: DFF<Index>,
    used: DFF<Index>,
    many: DFF<Bit>,
    any: DFF<Bit>,
    /// One bit for each clock, up to six, since anything happened.
    calm: DFF<Bits<6>>,
}

impl Rows {
    pub fn new(caches: &Caches, node_words: u32, layout: &Layout) -> Self {
        let rows = caches.node_words();
        Self {
            crowd: Parameter::new(caches.queue - SLACK),
            intake: Intake::new(caches, node_words),
            lookup: Lookup::new(caches, Fields::new(caches, node_words)),
            presence: Presence::new(rows),
            ferry: Ferry::new(rows, layout.row_beats),
            dispatch: Dispatch::new(caches.queue, rows),
            ..Self::default()
        }
    }
}

impl Logic for Rows {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, intake, lookup, presence, ferry, dispatch);
        dff_setup!(self, clock, tail, promised, used, many, any, calm);
        self.intake.reset.next = self.reset.val();
        self.intake.failed.next = self.failed.val();
        Issue::join(&mut self.issue, &mut self.intake.issue);
        HostTransfer::join(&mut self.host, &mut self.intake.host);
        if self.intake.valid.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        self.strays.next = self.intake.origin.bad.val();

        self.lookup.enters.next = self.intake.valid.val();
        self.lookup.tail.next = self.tail.q.val();
        Wish::join(&mut self.intake.wish, &mut self.lookup.wish);
        self.lookup.issued.next = self.dispatch.issued.val();
        self.lookup.crowded.next = self.ferry.crowded.val() | self.commands_crowded.val();
        Visit::join(&mut self.lookup.visit, &mut self.presence.visit);

        Move::join(&mut self.presence.moves, &mut self.moves);
        Move::join(&mut self.presence.moves, &mut self.ferry.moves);
        self.ferry.looked_up.next = self.presence.looked_up.val();
        RowTraffic::join(&mut self.ferry.traffic, &mut self.traffic);
        self.ferry.from_nodes.next = self.from_nodes.val();
        Beat::join(&mut self.arriving, &mut self.ferry.arriving);
        self.ferry.room.next = !self.beats_crowded.val();
        Beat::join(&mut self.ferry.leaving, &mut self.leaving);
        self.leaves.next = self.ferry.leaves.val();

        self.dispatch.enters.next = self.intake.valid.val();
        self.dispatch.tail.next = self.tail.q.val();
        Work::join(&mut self.intake.work, &mut self.dispatch.work);
        Origin::join(&mut self.intake.origin, &mut self.dispatch.origin);
        Visit::join(&mut self.lookup.visit, &mut self.dispatch.visit);
        self.dispatch.fill_limit.next = self.ferry.fill_limit.val();
        self.dispatch.spill_limit.next = self.ferry.spill_limit.val();
        Steal::join(&mut self.ferry.steal, &mut self.dispatch.steal);
        self.word.next = self.dispatch.word.val();
        Dispatched::join(&mut self.dispatch.dispatched, &mut self.dispatched);

        self.coming.next = self.issue.running.val()
            | self.host.read.val()
            | self.host.write.val()
            | self.host.write_all.val();
        if self.coming.val() {
            self.promised.d.next = self.promised.q.val() + 1;
        }
        self.used.d.next = self.promised.q.val() - self.dispatch.issued.val();
        self.many.d.next = self.used.q.val() >= self.crowd.val();
        self.any.d.next = self.coming.val() | (self.promised.q.val() != self.dispatch.issued.val());
        self.calm.d.next = (self.calm.q.val() << 1) | 1;
        if self.any.q.val() | self.ferry.busy.val() {
            self.calm.d.next = 0.into();
        }
        self.crowded.next = self.many.q.val();
        self.backlog.next = self.any.q.val();
        self.quiet.next = self.calm.q.val().get_bit(5);
    }
}
