//! The caches that put an APE core's three memories in SDRAM.
//!
//! They change no result and no count of cycles: the Z-CPU only stalls between words, and the mesh only
//! sees more idle MAD words. Until SDRAM is first used they hold the first words of each memory, so a
//! core whose SDRAM has failed is a core of their sizes.

mod admission;
mod channel;
mod faults;
mod queue;
mod rows;
mod votes;
mod words;

use rust_hdl::prelude::*;
use troop_spec::{ApeConfig, Caches, cache::Layout, sdram::Chip};

pub use self::admission::Petition;
use self::{
    admission::Admission,
    channel::{Beat, Channel, Piece},
    faults::FaultGuard,
    rows::{Fields, Move, Rows, SLOT_BITS},
    votes::VoteGuard,
    words::{Need, Words},
};
use crate::{
    mad::WordBits,
    mesh::{HostTransfer, RowTraffic},
    parts::{ADDRESS_BITS, INDEX_BITS},
    sdram::port::{Request, Response},
    zcpu::{DataAccess, Fetch, Orders, PC_BITS, Restraint, View},
};

type Address = Bits<ADDRESS_BITS>;
/// A place in a ring or a queue. It counts on past the end.
type Index = Bits<INDEX_BITS>;

/// The moves that a queue of them holds, and how many make it ask the look-up to pause.
const MOVES: u32 = 32;
const MOVES_CROWD: u32 = MOVES - 14;

#[derive(LogicBlock, Default)]
pub struct Cache {
    pub clock: Signal<In, Clock>,
    /// From the host's side.
    pub petition: Petition<In>,
    pub host_orders: Orders<In>,
    pub host_transfer: HostTransfer<In>,
    /// Some exception is to be a fault.
    pub traps: Signal<In, Bit>,
    /// To it.
    pub admit: Signal<Out, Bit>,
    pub failed: Signal<Out, Bit>,
    /// The core has not halted, or a request of the host's is not finished.
    pub at_work: Signal<Out, Bit>,
    pub stalls: Signal<Out, Bits<64>>,
    /// From the Z-CPU.
    pub view: View<In>,
    pub fetch: Fetch<In>,
    pub access: DataAccess<In>,
    pub issued_word: Signal<In, WordBits>,
    pub issued_address: Signal<In, Bits<32>>,
    /// To it.
    pub orders: Orders<Out>,
    pub restraint: Restraint<Out>,
    /// To the mesh, and from it.
    pub word: Signal<Out, WordBits>,
    pub address: Signal<Out, Bits<32>>,
    pub transfer: HostTransfer<Out>,
    pub traffic: RowTraffic<Out>,
    pub from_nodes: Signal<In, Bits<32>>,
    /// Beside `address`: what a fault is to name.
    pub given_address: Signal<Out, Bits<32>>,
    pub pc: Signal<Out, Bits<PC_BITS>>,
    /// A late fault stands.
    pub late: Signal<In, Bit>,
    pub request: Request<Out>,
    pub response: Response<In>,
    admission: Admission,
    rows: Rows,
    words: Words,
    channel: Channel,
    votes: VoteGuard,
    faults: FaultGuard,
    has_failed: DFF<Bit>,
    /// A bit for each clock since start-up ended, until a request has been decoded afresh.
    settling: DFF<Bits<4>>,
    holding: DFF<Bit>,
    backlog: DFF<Bit>,
    stalled: DFF<Bit>,
    stall_count: DFF<Bits<64>>,
}

impl Cache {
    pub fn new(core: &ApeConfig, caches: &Caches, layout: &Layout, chip: Chip) -> Self {
        Self {
            rows: Rows::new(caches, core.node_words, layout),
            words: Words::new(caches, core, layout),
            channel: Channel::new(Fields::new(caches, core.node_words), layout, chip),
            ..Self::default()
        }
    }
}

impl Logic for Cache {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, admission, rows, words, channel, votes, faults);
        dff_setup!(self, clock, has_failed, settling, holding, backlog, stalled, stall_count);
        self.has_failed.d.next = self.response.failed.val();
        self.failed.next = self.has_failed.q.val();
        if self.response.ready.val() | self.response.failed.val() {
            self.settling.d.next = (self.settling.q.val() << 1) | 1;
        }
        Petition::join(&mut self.petition, &mut self.admission.petition);
        self.admission.settled.next = self.settling.q.val().get_bit(3);
        self.admission.crowded.next = self.rows.crowded.val();
        self.admission.quiet.next = self.rows.quiet.val();
        self.admission.served.next = self.words.served.val();
        self.admit.next = self.admission.admit.val();

        self.rows.reset.next = self.host_orders.reset.val();
        self.rows.failed.next = self.has_failed.q.val();
        self.rows.issue.running.next = self.view.running.val();
        self.rows.issue.pc.next = self.view.pc.val();
        self.rows.issue.word.next = self.issued_word.val();
        self.rows.issue.address.next = self.issued_address.val();
        HostTransfer::join(&mut self.host_transfer, &mut self.rows.host);
        self.word.next = self.rows.word.val();
        self.address.next = self.rows.dispatched.address.val();
        self.given_address.next = self.rows.dispatched.given.val();
        self.pc.next = self.rows.dispatched.pc.val();
        HostTransfer::join(&mut self.host_transfer, &mut self.transfer);
        self.transfer.read.next = self.rows.dispatched.read.val();
        self.transfer.write.next = self.rows.dispatched.write.val();
        self.transfer.write_all.next = self.rows.dispatched.write_all.val();
        self.transfer.refill.next = self.rows.dispatched.refill.val();
        self.transfer.address.next =
            bit_cast::<ADDRESS_BITS, SLOT_BITS>(self.rows.dispatched.row.val());
        self.transfer.data.next = self.rows.dispatched.given.val();
        RowTraffic::join(&mut self.rows.traffic, &mut self.traffic);
        self.rows.from_nodes.next = self.from_nodes.val();

        self.words.failed.next = self.has_failed.q.val();
        self.words.quiet.next = self.rows.quiet.val();
        Fetch::join(&mut self.fetch, &mut self.words.fetch);
        DataAccess::join(&mut self.access, &mut self.words.access);
        View::join(&mut self.view, &mut self.words.view);
        Need::join(&mut self.admission.need, &mut self.words.need);
        Orders::join(&mut self.host_orders, &mut self.words.host);
        Orders::join(&mut self.words.orders, &mut self.orders);

        Move::join(&mut self.rows.moves, &mut self.channel.moves);
        Beat::join(&mut self.rows.leaving, &mut self.channel.row_beat);
        self.channel.row_leaves.next = self.rows.leaves.val();
        Piece::join(&mut self.words.piece, &mut self.channel.piece);
        Beat::join(&mut self.words.leaving, &mut self.channel.piece_beat);
        self.rows.commands_crowded.next = self.channel.commands_crowded.val();
        self.rows.beats_crowded.next = self.channel.beats_crowded.val();
        self.words.crowded.next =
            self.channel.commands_crowded.val() | self.channel.beats_crowded.val();
        Beat::join(&mut self.channel.arriving, &mut self.words.arriving);
        self.rows.arriving.valid.next = self.channel.arriving.valid.val() & !self.words.busy.val();
        self.rows.arriving.data.next = self.channel.arriving.data.val();
        Request::join(&mut self.channel.request, &mut self.request);
        Response::join(&mut self.response, &mut self.channel.response);

        self.votes.issued.next = self.issued_word.val();
        self.votes.dispatched.next = self.rows.word.val();
        self.faults.running.next = self.view.running.val();
        self.faults.halted.next = self.view.halted.val();
        self.faults.traps.next = self.traps.val();
        self.faults.strays.next = self.rows.strays.val();
        self.faults.dispatched.next = self.rows.dispatched.issued.val();
        self.faults.late.next = self.late.val();
        self.restraint.abandon.next = self.faults.abandons.val();
        self.holding.d.next = self.rows.crowded.val()
            | self.votes.awaited.val()
            | self.faults.holds.val()
            | self.words.busy.val();
        self.backlog.d.next =
            self.rows.backlog.val() | self.words.owing.val() | self.words.busy.val();
        self.restraint.stall.next = self.holding.q.val() | self.words.stall.val();
        self.restraint.backlog.next = self.backlog.q.val();
        self.restraint.missed.next = self.words.missed.val();

        self.at_work.next =
            !self.view.halted.val() | self.backlog.q.val() | self.petition.stands.val();
        self.stalled.d.next = !self.view.halted.val()
            & !self.view.running.val()
            & (self.fetch.waiting.val() | self.backlog.q.val());
        self.stall_count.d.next =
            self.stall_count.q.val() + bit_cast::<64, 1>(self.stalled.q.val().into());
        if self.host_orders.reset.val() {
            self.stall_count.d.next = 0.into();
        }
        self.stalls.next = self.stall_count.q.val();
    }
}
